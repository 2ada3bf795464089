package workloads

import (
	"cmp"
	"regexp"
	"slices"
)

// Cloud is whose machines the pods run on, as far as their nodes and images show.
type Cloud int

// The clouds.
const (
	NoKnownCloud Cloud = iota
	AWS
	OtherCloud // Google's or Azure, whose clusters send logs to their own platforms
)

var (
	awsSign   = regexp.MustCompile(`\.dkr\.ecr\.|^(?:fargate-)?ip-\d+-\d+-\d+-\d+\b|^i-[\da-f]{17}\b`)
	otherSign = regexp.MustCompile(`^(?:gke|gk3|aks)-|\.azurecr\.io/|-docker\.pkg\.dev/`)
)

// Site says where the group's pods are.
type Site struct {
	Workloads []string
	Namespace string // empty if it is unknown, or there are several
	Cloud     Cloud
}

// Site has no workloads if Kubernetes shows nothing of the group.
func (h *History) Site() Site {
	var site Site
	var namespaces []string
	var byNode, byImage Cloud
	for _, c := range h.containers {
		site.Workloads, namespaces = append(site.Workloads, c.Workload), append(namespaces, c.Namespace)
		if byNode = cmp.Or(byNode, cloudOf(c.Node)); !c.Sidecar {
			byImage = cmp.Or(byImage, cloudOf(c.Image.Repository))
		}
	}
	for _, e := range h.Events {
		site.Workloads, namespaces = append(site.Workloads, e.Workload), append(namespaces, e.Namespace)
	}
	site.Workloads, site.Cloud = named(site.Workloads), cmp.Or(byNode, byImage)
	if namespaces = named(namespaces); len(namespaces) == 1 {
		site.Namespace = namespaces[0]
	}
	return site
}

func cloudOf(name string) Cloud {
	switch {
	case awsSign.MatchString(name):
		return AWS
	case otherSign.MatchString(name):
		return OtherCloud
	}
	return NoKnownCloud
}

func named(names []string) []string {
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}
