package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/lagmortem/lagmortem/ingest"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/nearest"
)

func addGroupFlag(flags *pflag.FlagSet, group *string) {
	flags.StringVar(group, "group", "", "explain only this consumer `GROUP`")
}

// pickGroup narrows the analysis to one group, unless name is empty. It fails if the evidence does not have that group.
func pickGroup(observed ingest.Evidence, name string) error {
	if name == "" {
		return nil
	}
	set := evidence.Open(observed)
	groups := set.Groups()
	switch {
	case slices.Contains(groups, name):
		set.Hints.Group = name
		return nil
	case len(groups) == 0:
		return fmt.Errorf("--group %s: the evidence names no group; leave --group out", name)
	}
	const mostListed = 20
	listed := strings.Join(groups, ", ")
	if more := len(groups) - mostListed; more > 0 {
		listed = fmt.Sprintf("%s and %d more", strings.Join(nearest.Ranked(name, groups)[:mostListed], ", "), more)
	}
	return fmt.Errorf("--group %s: the evidence has no such group. It has %s.%s", name, listed, didYouMean(name, groups))
}
