package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"

	"github.com/lagmortem/lagmortem/analyze"
	"github.com/lagmortem/lagmortem/ingest"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/plaintext"
	"github.com/lagmortem/lagmortem/internal/replay"
)

func replayCommand() command {
	return command{
		name: "replay", operands: "PATH... [--update | --consumer-config FILE | --set KEY=VALUE]",
		summary: "Check past incidents against their expected verdicts, or against new settings",
		about: "An incident is NAME.zip with NAME.expected.json beside it. A PATH is one of them, or a folder of them.\n" +
			"With --consumer-config or --set, replay asks whether those settings would have survived each incident, " +
			"and needs no expectation file. The exit code is 1 unless every incident passes.",
		examples: []example{
			{"Keep an incident: write its expectation", "replay incidents/INC-123.zip --update"},
			{"Check them all", "replay incidents/"},
			{"In CI: fail if someone undoes the fix", "replay incidents/INC-123.zip --consumer-config application.yml"},
			{"Try one setting", "replay incidents/INC-123.zip --set max.poll.records=50"},
		},
		define: func(flags *pflag.FlagSet) action {
			var job replayJob
			flags.BoolVar(&job.update, "update", false, "write each incident's verdict as its expectation")
			flags.StringVar(&job.config, "consumer-config", "", "try the settings in this properties or Spring YAML `FILE`")
			flags.StringArrayVar(&job.set, "set", nil, "try one setting, as `KEY=VALUE`; repeatable")
			return job.run
		},
	}
}

type replayJob struct {
	update bool
	config string
	set    []string
}

// A trial returns an error only for settings that can't be used.
type trial func(replay.Incident) (replay.Result, error)

func (j *replayJob) run(ctx context.Context, streams Streams, paths []string) error {
	if len(paths) == 0 {
		return usagef("give at least one PATH: a bundle, or a folder of them")
	}
	try, err := j.trial(ctx, streams)
	if err != nil {
		return err
	}
	incidents, err := replay.Find(paths...)
	if err != nil {
		return err
	}
	failed := 0
	for _, incident := range incidents {
		status := startProgress(streams.Err)
		status.step("Replaying " + incident.Name)
		result, err := try(incident)
		status.stop()
		if err != nil {
			return usageError{err}
		}
		printResult(streams.Out, incident, result)
		if !result.Holds {
			failed++
		}
	}
	if failed > 0 {
		return fmt.Errorf("%s of %s failed", human.Number(failed), human.Count(len(incidents), "incident"))
	}
	_, err = fmt.Fprintf(streams.Out, "%s passed.\n", human.Count(len(incidents), "incident"))
	return err
}

func (j *replayJob) trial(ctx context.Context, streams Streams) (trial, error) {
	switch rehearses := j.config != "" || len(j.set) > 0; {
	case j.update && rehearses:
		return nil, usagef("--update can't be combined with --consumer-config or --set")
	case j.update:
		return func(incident replay.Incident) (replay.Result, error) { return incident.Update(), nil }, nil
	case !rehearses:
		return func(incident replay.Incident) (replay.Result, error) { return incident.Check(), nil }, nil
	}
	proposal, err := j.proposal(ctx, streams)
	return func(incident replay.Incident) (replay.Result, error) { return incident.Rehearse(proposal) }, err
}

func (j *replayJob) proposal(ctx context.Context, streams Streams) (proposal analyze.Proposal, err error) {
	proposal.Set = map[string]string{}
	for _, pair := range j.set {
		key, value, ok := strings.Cut(pair, "=")
		if !ok || strings.TrimSpace(key) == "" {
			return proposal, usagef("--set %q is not KEY=VALUE, such as max.poll.records=50", pair)
		}
		proposal.Set[strings.TrimSpace(key)] = strings.TrimSpace(value)
	}
	if j.config == "" {
		return proposal, nil
	}
	var warnings []string
	proposal.File, warnings, err = replay.ReadSettings(ctx, ingest.Options{ConsumerConfig: j.config, Stdin: streams.In})
	for _, warning := range warnings {
		warn(streams.Err, warning)
	}
	return proposal, err
}

func printResult(out io.Writer, incident replay.Incident, result replay.Result) {
	word := "FAIL"
	if result.Holds {
		word = "ok"
	}
	summary := strings.TrimPrefix(result.Summary, incident.Evidence+": ")
	fmt.Fprintf(out, "%-5s %s: %s\n", word, plaintext.Line(incident.Evidence), plaintext.Line(summary))
	for _, detail := range result.Details {
		fmt.Fprintf(out, "        %s\n", plaintext.Line(detail))
	}
}
