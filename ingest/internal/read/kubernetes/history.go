package kubernetes

import (
	"regexp"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// History reads `kubectl rollout history`, for the images that its change causes name.
var History = format.Format{
	Name: "rollout history", Kind: evidence.KindKubernetes, Detect: detectHistory, Sift: siftHistory, Parse: parseHistory,
}

var (
	historyTitle  = regexp.MustCompile(`^\s*(?:deployment|statefulset)\.\w+/(\S+)\s*$`)
	historyHeader = regexp.MustCompile(`(?m)^\s*REVISION\s+CHANGE-CAUSE\s*$`)
	historyRow    = regexp.MustCompile(`^\s*(\d+)(?:\s+(.*))?$`)
	// A change cause is often a whole command, which may set a secret. Only one about an image is looked into.
	changedImage = regexp.MustCompile(`\bimage\b.*?[ =]([a-z][\w./:-]*[:@][\w][\w.:-]*)(?:\s|$)`)
)

func detectHistory(text string) bool {
	return strings.Contains(text, "CHANGE-CAUSE") && historyHeader.MatchString(text)
}

func siftHistory(text string) (kept, foreign string) {
	others := strings.Split(text, "\n")
	own := make([]string, len(others))
	for i, line := range others {
		if revision := historyRow.FindStringSubmatch(line); revision != nil {
			own[i], others[i] = revision[1], ""
			if image := changedImage.FindStringSubmatch(revision[2]); image != nil {
				own[i] += "  image " + image[1]
			}
		} else if historyTitle.MatchString(line) || historyHeader.MatchString(line) {
			own[i], others[i] = line, ""
		}
	}
	return strings.Join(own, "\n"), strings.Join(others, "\n")
}

func parseHistory(part format.Part, into *evidence.Set) (format.Result, error) {
	r := newReader(part, into)
	var workload string
	for index, line := range strings.Split(part.Text, "\n") {
		if title := historyTitle.FindStringSubmatch(line); title != nil {
			workload = title[1]
		}
		if revision := historyRow.FindStringSubmatch(line); revision != nil && workload != "" {
			common := r.template(&object{Kind: kindDeployment, Metadata: metadata{Name: workload}, index: index}, workload)
			common.Number = number(revision[1])
			var changed container
			if image := changedImage.FindStringSubmatch(revision[2]); image != nil {
				changed.Image = image[1]
			}
			r.addContainers([]container{changed}, common, false)
			r.result.Records++
		}
	}
	return r.finish()
}
