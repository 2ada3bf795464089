// Package cli is the lagmortem command. It wires ingest, analyze and report
// together, prints an error once, and chooses the exit code.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/lagmortem/lagmortem/internal/plaintext"
)

// Streams are a process's standard input, output and error.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// The exit codes.
const (
	exitRan    = 0 // whatever the verdict
	exitFailed = 1
	exitUsage  = 2
)

// command is one of lagmortem's commands.
type command struct {
	name     string
	operands string // as in its usage line
	summary  string
	about    string
	examples []example
	// define declares the command's flags, and returns what runs once they are parsed.
	define func(flags *pflag.FlagSet) action
}

type action func(ctx context.Context, streams Streams, operands []string) error

type example struct{ purpose, line string }

func commands() []command {
	return []command{
		ingestCommand(), analyzeCommand(), reportCommand(), watchCommand(), replayCommand(), demoCommand(),
		alertsCommand(), checkCommand(), inspectCommand(), explainCommand(), versionCommand(),
	}
}

// usageError is a mistake in the command line.
type usageError struct{ error }

func usagef(format string, values ...any) error { return usageError{fmt.Errorf(format, values...)} }

// Run runs the command that args name, and returns the exit code.
func Run(ctx context.Context, args []string, streams Streams) int {
	if len(args) == 0 {
		printOverview(streams.Err)
		return exitUsage
	}
	name, args := alias(args)
	if name == "help" {
		printOverview(streams.Out)
		return exitRan
	}
	at := slices.IndexFunc(commands(), func(c command) bool { return c.name == name })
	if at < 0 {
		return exitCode(unknownCommand(name), "lagmortem", streams.Err)
	}
	return exitCode(commands()[at].run(ctx, args, streams), "lagmortem "+name, streams.Err)
}

// alias turns the other ways of asking for help or the version into a command.
func alias(args []string) (name string, rest []string) {
	switch args[0] {
	case "help", "-h", "--help", "-help":
		if len(args) > 1 {
			return args[1], []string{"--help"}
		}
		return "help", nil
	case "--version", "-version", "-v", "-V":
		return "version", args[1:]
	}
	return args[0], args[1:]
}

func (c command) flagSet() (*pflag.FlagSet, action) {
	flags := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SortFlags = false
	return flags, c.define(flags)
}

func (c command) run(ctx context.Context, args []string, streams Streams) error {
	flags, act := c.flagSet()
	switch err := flags.Parse(args); {
	case errors.Is(err, pflag.ErrHelp):
		c.printHelp(streams.Out, flags)
		return nil
	case err != nil:
		return flagError(err, flags)
	}
	if err := refuseEmptyValues(flags); err != nil {
		return err
	}
	return act(ctx, streams, flags.Args())
}

// refuseEmptyValues catches an unset shell variable, as in --baseline "$BEFORE", which would pass for no flag at all.
func refuseEmptyValues(flags *pflag.FlagSet) (err error) {
	flags.Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if list, repeats := flag.Value.(pflag.SliceValue); repeats {
			values = list.GetSlice()
		}
		if len(values) == 0 || slices.Contains(values, "") {
			err = usagef("--%s is empty", flag.Name)
		}
	})
	return err
}

func exitCode(err error, invocation string, stderr io.Writer) int {
	if err == nil {
		return exitRan
	}
	fmt.Fprintln(stderr, "lagmortem:", plaintext.Line(strings.ReplaceAll(err.Error(), "\n", "; ")))
	if _, isUsage := errors.AsType[usageError](err); isUsage {
		fmt.Fprintf(stderr, "Run '%s --help' for usage.\n", invocation)
		return exitUsage
	}
	return exitFailed
}
