package rules

import (
	"strings"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
)

// Stopgap is a mitigation that suits every case of a cause.
type Stopgap struct {
	Text string
	// AfterDumps marks a restart, which destroys the stacks that would show the cause.
	AfterDumps bool
}

// StopgapIn words the rule's stopgap for one group. It has no text if the rule has none.
func (r *Rule) StopgapIn(g *episode.Episode) diagnosis.Action {
	action := diagnosis.Action{Kind: diagnosis.Mitigate, Text: r.Stopgap.Text}
	if r.Stopgap.AfterDumps && needDumps.Wanted(g) {
		action.Text = "First get " + needDumps.Evidence(g) + ". Then " + strings.ToLower(action.Text[:1]) + action.Text[1:]
		action.Command = needDumps.Command(g)
	}
	return action
}
