package cli

import (
	"errors"
	"os"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/pflag"

	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/nearest"
)

// didYouMean is a sentence that names the nearest of the names, or "" if none is near.
func didYouMean(typed string, names []string) string {
	if name, ok := nearest.Name(typed, names); ok {
		return " Did you mean " + name + "?"
	}
	return ""
}

func unknownCommand(typed string) error {
	var names []string
	for _, c := range commands() {
		names = append(names, c.name)
	}
	suggestion := didYouMean(typed, names)
	if _, err := os.Stat(typed); err == nil && suggestion == "" {
		suggestion = " Did you mean 'lagmortem analyze " + shellescape.Quote(typed) + "'?"
	}
	return usagef("unknown command %q.%s", typed, suggestion)
}

func flagError(err error, flags *pflag.FlagSet) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return usageError{err}
	}
	name, dashes := unknown.GetSpecifiedName(), "--"
	// "-json" is read as the shorthands -j, -s, -o and -n.
	if letters := unknown.GetSpecifiedShortnames(); letters != "" {
		name, _, _ = strings.Cut(letters, "=")
		dashes = "-"
	}
	if owners := commandsWith(name); owners != nil && !hasFlag(flags, name) {
		return usagef("unknown flag %s. It belongs to %s.", dashes+name, human.List(owners))
	}
	var names []string
	flags.VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
	return usagef("unknown flag %s.%s", dashes+name, didYouMean(name, names))
}

func commandsWith(flag string) (invocations []string) {
	for _, c := range commands() {
		if flags, _ := c.flagSet(); hasFlag(flags, flag) {
			invocations = append(invocations, "'lagmortem "+c.name+"'")
		}
	}
	return invocations
}

func hasFlag(flags *pflag.FlagSet, name string) bool {
	return flags.Lookup(name) != nil || len(name) == 1 && flags.ShorthandLookup(name) != nil
}
