package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/lagmortem/lagmortem/ingest"
	"github.com/lagmortem/lagmortem/internal/plaintext"
)

// anonymizer holds --anonymize and --key-file.
type anonymizer struct {
	wanted  bool
	keyFile string // empty, once it is settled, unless names are to be replaced

	keyError error // why the key file could not be added to
}

func addAnonymizeFlags(flags *pflag.FlagSet) *anonymizer {
	a := &anonymizer{}
	flags.BoolVar(&a.wanted, "anonymize", false, "replace hosts, pods, groups, topics and other names with stand-ins")
	flags.StringVar(&a.keyFile, "key-file", "", "the `FILE` that the stand-ins come from; it stays with you "+
		"(default lagmortem/anonymize.key in your configuration folder)")
	return a
}

// settle checks the flags, and chooses the key file.
func (a *anonymizer) settle() error {
	if !a.wanted && a.keyFile != "" {
		return usagef("--key-file is for --anonymize")
	}
	if !a.wanted || a.keyFile != "" {
		return nil
	}
	folder, err := os.UserConfigDir()
	if err != nil {
		return fmt.Errorf("there is no place for the key (%w); give --key-file", err)
	}
	a.keyFile = filepath.Join(folder, "lagmortem", "anonymize.key")
	return nil
}

// load also returns the name that a group has in the evidence: its stand-in, if names are replaced.
func (a *anonymizer) load(ctx context.Context, status *progress, options ingest.Options, paths []string, group string) (
	ingest.Evidence, string, error,
) {
	if !a.wanted {
		observed, err := load(ctx, status, options, paths)
		return observed, group, err
	}
	collected, err := collect(ctx, status, options, paths)
	if err != nil {
		return ingest.Evidence{}, "", err
	}
	// A misspelt group is best answered with the real names.
	if err := pickGroupIfNamed(status.parse(collected), group); err != nil {
		return ingest.Evidence{}, "", err
	}
	status.step("Anonymizing")
	hidden, err := collected.Anonymize(a.keyFile)
	if err != nil {
		return ingest.Evidence{}, "", err
	}
	status.step("Analyzing")
	a.keyError = cmp.Or(hidden.KeyError, a.keyError)
	return hidden.Evidence, hidden.Replace(group), nil
}

func printKeyNote(out, stderr io.Writer, keyFile string, keyError error) {
	if keyError != nil {
		warn(stderr, keyError.Error())
		fmt.Fprintf(out, "Names were replaced. Keep %s to yourself.\n", plaintext.Line(keyFile))
		return
	}
	fmt.Fprintf(out, "Names were replaced. Keep %s to yourself: it lists the real ones.\n", plaintext.Line(keyFile))
}
