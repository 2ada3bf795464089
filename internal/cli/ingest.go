package cli

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/lagmortem/lagmortem/ingest"
	"github.com/lagmortem/lagmortem/internal/safefile"
)

func ingestCommand() command {
	return command{
		name: "ingest", operands: "[PATH...] [flags] -o incident.zip",
		summary: "Gather evidence into one redacted zip file, from files and live sources",
		about: aboutPaths + " Several bundles merge into one.\n" +
			"Live sources are only read. Ctrl-C ends a capture early and keeps what it has.",
		examples: []example{
			{"Sample the group and a JVM for a minute, then read its logs",
				"ingest --bootstrap-server kafka:9092 --group orders --pid 4242 /var/log/app -o INC-123.zip"},
			{"The morning after, on Kubernetes",
				"ingest --kube deployment/orders -n shop --prometheus http://prometheus:9090 --group orders -o INC-123.zip"},
			{"Merge what was gathered on several hosts", "ingest app-1.zip app-2.zip describe.txt -o INC-123.zip"},
			{"Make a copy for a public issue", "ingest INC-123.zip --anonymize -o public.zip"},
		},
		define: defineIngest,
	}
}

type ingestJob struct {
	paths       []string
	options     ingest.Options
	captures    bool // there is a live source
	output      string
	credentials []string // files that are read, and must not be overwritten
	write       ingest.WriteOptions
}

func defineIngest(flags *pflag.FlagSet) action {
	var job ingestJob
	flags.StringVarP(&job.output, "output", "o", "", "the `FILE` to write, or - for standard output (default incident-TIME.zip)")
	live := addLiveFlags(flags)
	fetch := addFetchFlags(flags)
	hints := addHintFlags(flags)
	anonymize := addAnonymizeFlags(flags)
	maxSize := flags.String("max-size", "10MB", "thin repeats until the bundle is no larger than `SIZE`; 0 thins nothing")
	return func(ctx context.Context, streams Streams, paths []string) (err error) {
		job.paths = paths
		if job.options, err = hints.parse(streams); err != nil {
			return err
		}
		if err := fetch.addTo(&job.options, &live.live); err != nil {
			return err
		}
		job.credentials = []string{fetch.tokenFile, fetch.headersFile}
		if !live.given() && (flags.Changed("duration") || flags.Changed("interval")) {
			return usagef("--duration and --interval need --bootstrap-server, --zookeeper, --pid or --pprof")
		}
		if job.options.Live, err = live.options(); err != nil {
			return usageError{err}
		}
		job.captures = live.given() || fetch.given()
		if len(paths) == 0 && !job.captures {
			return usagef("give a PATH, or a live source: --bootstrap-server, --zookeeper, --pid, --pprof, --kube or --prometheus")
		}
		size, err := humanize.ParseBytes(*maxSize)
		if err != nil || int64(size) < 0 {
			return usagef("--max-size: %q is not a size such as 10MB or 500kB", *maxSize)
		}
		job.write.MaxSize = int64(size)
		if err := anonymize.settle(); err != nil {
			return err
		}
		job.write.KeyFile = anonymize.keyFile
		if job.output == "" {
			job.output = time.Now().UTC().Format("incident-20060102-150405.zip")
		}
		return job.run(ctx, streams)
	}
}

// check finds what would fail at the end, before a capture has taken its time.
func (j ingestJob) check(streams Streams) error {
	if err := j.write.Prepare(); err != nil {
		return err
	}
	if j.output != standardOutput {
		settings := []string{j.options.ConsumerConfig, j.options.Live.CommandConfig, j.write.KeyFile}
		read := inputs{slices.Concat(j.paths, j.credentials, settings), streams.In}
		if err := read.protect(j.output, false); err != nil {
			return err
		}
		return safefile.Check(j.output)
	}
	if isTerminal(streams.Out) {
		return usagef("-o - would print a zip file on the terminal; redirect it, and run ssh or kubectl exec without -t")
	}
	return nil
}

func (j ingestJob) run(ctx context.Context, streams Streams) error {
	if err := j.check(streams); err != nil {
		return err
	}
	status := startProgress(streams.Err)
	defer status.stop()
	if j.captures {
		status.step("Connecting")
		j.options.Live.Progress = status.capturing
		var release context.CancelFunc
		ctx, release = safefile.UntilSignal(ctx)
		defer release()
	}
	collected, err := collect(ctx, status, j.options, j.paths)
	if err != nil {
		return err
	}
	status.step("Writing the bundle")
	var written ingest.Written
	content := func(w io.Writer) (err error) {
		written, err = collected.Write(w, j.write)
		return err
	}
	if j.output == standardOutput {
		err = content(streams.Out)
	} else {
		err = safefile.Write(safefile.Output{Path: j.output, Content: content})
	}
	if err != nil {
		return err
	}
	observed := status.parse(collected)
	status.stop()
	j.summarize(streams, observed, written)
	return nil
}
