package kubernetes

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// addContainers returns what it added. Settings are taken only from what is current.
func (r *reader) addContainers(containers []container, common evidence.Container, current bool) []evidence.Container {
	if len(containers) == 0 {
		containers = []container{{}} // a table names none
	}
	start, application := len(r.set.Containers), applicationAmong(containers, common.Workload)
	for i, c := range containers {
		read := common
		read.Container, read.Image, read.Sidecar = c.Name, imageOf(c.Image), i != application
		read.Liveness, read.Startup = c.Liveness.timing(), c.Startup.timing()
		if limit := string(c.Resources.Limits.Memory); quantity.MatchString(limit) {
			read.MemoryLimit = limit
			read.Text += ", container " + c.Name + ": memory limit " + limit
		}
		if current {
			found, exist := r.readSettings(c.Env, read.Origin)
			read.HasSettings, read.Group = exist, found.Group()
			r.addSettings(found)
		}
		r.set.Containers = append(r.set.Containers, read)
	}
	return r.set.Containers[start:]
}

var (
	quantity     = regexp.MustCompile(`^[\d.]+(?:[A-Za-z]i?|e\d+)?$`)
	usualSidecar = regexp.MustCompile(`proxy|envoy|istio|linkerd|sidecar|agent|exporter|fluent|filebeat|promtail|otel`)
)

// IsUsualSidecar reports whether a container is named like those that run beside an application.
func IsUsualSidecar(container string) bool { return usualSidecar.MatchString(container) }

// applicationAmong picks the container that most likely runs the consumer.
func applicationAmong(containers []container, workload string) int {
	for _, fits := range []func(container) bool{
		func(c container) bool { return len(c.Env) > 0 },
		func(c container) bool { return c.Name == workload },
		func(c container) bool { return !IsUsualSidecar(c.Name) },
	} {
		if i := slices.IndexFunc(containers, fits); i >= 0 {
			return i
		}
	}
	return 0
}

func imageOf(reference string) evidence.Image {
	name := strings.LastIndexByte(reference, '/') + 1 // a registry may have a port
	if sign := strings.IndexAny(reference[name:], ":@"); sign >= 0 {
		return evidence.Image{Repository: reference[:name+sign], Version: reference[name+sign:]}
	}
	return evidence.Image{Repository: reference}
}

// timing fills in the API's defaults.
func (p *probe) timing() string {
	if p == nil {
		return ""
	}
	return fmt.Sprintf("delay=%ds timeout=%ds period=%ds #failure=%d", p.Delay, cmp.Or(p.Timeout, 1), cmp.Or(p.Period, 10), cmp.Or(p.Failures, 3))
}
