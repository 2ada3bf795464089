package cli

import (
	"errors"
	"os"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/agnivade/levenshtein"
	"github.com/spf13/pflag"
)

// didYouMean is a sentence that names the nearest of the names, or "" if none is near.
func didYouMean(typed string, names []string) string {
	typed = strings.ToLower(typed)
	bare := strings.TrimLeft(typed, "-")
	nearest, least := "", max(2, len(bare)/3)+1
	for _, name := range names {
		distance := levenshtein.ComputeDistance(typed, name)
		if len(bare) > 2 && strings.Contains(name, bare) {
			distance = min(distance, 2)
		}
		if distance < least {
			nearest, least = name, distance
		}
	}
	if nearest == "" {
		return ""
	}
	return " Did you mean " + nearest + "?"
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
	typed, shown := "--"+unknown.GetSpecifiedName(), "--"+unknown.GetSpecifiedName()
	// "-json" is read as the shorthands -j, -s, -o and -n.
	if letters := unknown.GetSpecifiedShortnames(); letters != "" {
		name, _, _ := strings.Cut(letters, "=")
		typed, shown = "--"+name, "-"+name
	}
	if owners := commandsWith(typed[2:]); flags.Lookup(typed[2:]) == nil && owners != nil {
		return usagef("unknown flag %s. It belongs to 'lagmortem %s'.", shown, owners[0])
	}
	var names []string
	flags.VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
	return usagef("unknown flag %s.%s", shown, didYouMean(typed, names))
}

func commandsWith(flag string) (names []string) {
	for _, c := range commands() {
		flags := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
		c.define(flags)
		if flags.Lookup(flag) != nil {
			names = append(names, c.name)
		}
	}
	return names
}
