package cli

import (
	"cmp"
	"context"
	"math"
	"os"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/lagmortem/lagmortem/ingest"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/recording"
	"github.com/lagmortem/lagmortem/internal/safefile"
	"github.com/lagmortem/lagmortem/internal/watch"
)

const (
	watchInterval = 5 * time.Second
	// Fewer samples don't show how often the group commits, and more don't fit in the recorder's memory.
	fewestSamples, mostSamples = 10, 10_000
	// watchGCPercent trades a little CPU for memory, as a watcher sits beside a consumer for months.
	watchGCPercent = 50
)

// notWatched are the flags of ingest that choose a stretch of time or read an export, which a watcher never does.
var notWatched = []string{"duration", "since", "until", "message-column"}

func watchCommand() command {
	return command{
		name: "watch", operands: "[PATH...] [flags] --dir FOLDER",
		summary: "Record all the time, and write a bundle and its report when a group gets into trouble",
		about: "A PATH is a log, or a folder of logs. They are followed through rotation. HOST=PATH says which machine it is from.\n" +
			"A bundle is written when the analysis finds an incident, when a process exits abnormally, and on SIGUSR1. " +
			"Thread dumps are taken as soon as commits or record lines stop. SIGTERM finishes the bundle that is open.",
		examples: []example{
			{"Beside a consumer",
				"watch --bootstrap-server kafka:9092 --group orders --process 'orders.jar' /var/log/orders --dir /var/lib/lagmortem"},
			{"One watcher for a whole cluster", "watch --bootstrap-server kafka:9092 --all-groups --dir bundles --exec ./upload.sh"},
		},
		define: defineWatch,
	}
}

type watchJob struct {
	options ingest.Options
	paths   []string
	process *regexp.Regexp
	dir     string
	limits  watch.Limits
	watch.Options
}

func defineWatch(flags *pflag.FlagSet) action {
	job := watchJob{Options: watch.Options{Before: 15 * time.Minute, After: 2 * time.Minute, Cooldown: 5 * time.Minute}}
	flags.StringVar(&job.dir, "dir", "", "the `FOLDER` for bundles and reports; it is created if need be")
	process := flags.String("process", "", "follow the processes whose command lines match `REGEX`, across restarts")
	flags.Var((*seconds)(&job.Before), "before", "keep this much `TIME` from before the trigger")
	flags.Var((*seconds)(&job.After), "after", "record for this `TIME` after it, or longer to tell slow from stuck")
	flags.StringVar(&job.Exec, "exec", "", "a shell `COMMAND` to run for each bundle; see $LAGMORTEM_BUNDLE, _REPORT and _CAUSE")
	flags.Var((*seconds)(&job.Cooldown), "cooldown", "the least `TIME` from one bundle to the next")
	flags.IntVar(&job.MaxDumps, "max-dumps", 20, "take at most `N` thread dumps for a bundle, and N an hour on suspicion")
	keep := flags.StringSlice("keep", []string{"20", "500MB"}, "delete the oldest bundles beyond a `COUNT,SIZE`, or either")
	minFree := flags.String("min-free", "100MB", "write nothing that would leave less than `SIZE` free on the disk")

	shared := pflag.NewFlagSet("", pflag.ContinueOnError)
	shared.SortFlags = false
	live, hints := addLiveFlags(shared), addHintFlags(shared)
	shared.Lookup("interval").Usage = "the `TIME` between samples (default 5s)"
	shared.VisitAll(func(flag *pflag.Flag) {
		if !slices.Contains(notWatched, flag.Name) {
			flags.AddFlag(flag)
		}
	})
	return func(ctx context.Context, streams Streams, paths []string) (err error) {
		if job.options, err = hints.parse(streams); err != nil {
			return err
		}
		job.paths, job.Interval = paths, cmp.Or(live.live.Interval, watchInterval)
		if job.options.Live, err = live.options(); err != nil {
			return usageError{err}
		}
		if len(paths) == 0 && !live.given() && *process == "" {
			return usagef("give something to watch: --bootstrap-server, --zookeeper, --process, --pid, or a log's PATH")
		}
		if err := cmp.Or(job.parseProcess(*process), job.parseLimits(*keep, *minFree), job.check()); err != nil {
			return err
		}
		return job.run(ctx, streams)
	}
}

func (j *watchJob) parseProcess(pattern string) (err error) {
	if pattern == "" {
		return nil
	}
	if runtime.GOOS != "linux" {
		return usagef("--process works only on Linux")
	}
	if j.process, err = regexp.Compile(pattern); err != nil {
		return usagef("--process: %v", err)
	}
	return nil
}

// parseLimits takes a bare number for a count, and leaves unlimited what --keep does not name.
func (j *watchJob) parseLimits(keep []string, minFree string) error {
	j.limits = watch.Limits{Count: math.MaxInt, Size: math.MaxInt64}
	for _, limit := range keep {
		count, notCount := strconv.Atoi(limit)
		size, notSize := humanize.ParseBytes(limit)
		switch {
		case notCount == nil && count > 0:
			j.limits.Count = count
		case notCount != nil && notSize == nil && int64(size) > 0 && strings.ContainsFunc(limit, unicode.IsLetter):
			j.limits.Size = int64(size)
		default:
			return usagef("--keep: %q is neither a count such as 20 nor a size such as 500MB", limit)
		}
	}
	size, err := humanize.ParseBytes(minFree)
	if j.limits.MinFree = int64(size); err != nil || j.limits.MinFree < 0 {
		return usagef("--min-free: %q is not a size such as 100MB", minFree)
	}
	return nil
}

func (j *watchJob) check() error {
	switch samples := j.Before / j.Interval; {
	case j.dir == "":
		return usagef("give --dir, the folder for the bundles")
	case j.After < 0, j.Cooldown < 0, j.MaxDumps < 0:
		return usagef("--after, --cooldown and --max-dumps must not be negative")
	case samples < fewestSamples, samples > mostSamples:
		return usagef("--before must be %d to %s times --interval", fewestSamples, human.Number(mostSamples))
	}
	return nil
}

func (j *watchJob) run(ctx context.Context, streams Streams) error {
	requests := watch.Requests()
	// The first signal finishes the bundle. A second one ends the program.
	ctx, release := safefile.UntilSignal(ctx)
	defer release()
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(watchGCPercent)
	}

	j.Verdicts, j.Log = streams.Out, &watch.Log{To: streams.Err}
	folder, err := watch.OpenFolder(j.dir, j.limits, j.Log)
	if err != nil {
		return err
	}
	defer folder.Close()
	plan := recording.Plan{Before: j.Before, Process: j.process, Exclude: j.dir, Say: j.Log.Say}
	recorder, err := ingest.Record(ctx, j.options, plan, j.paths...)
	if err != nil {
		return err
	}
	defer recorder.Close()
	j.Log.Say("Watching, with the last %s kept in memory. Bundles go to %s", human.Duration(j.Before), j.dir)
	return watch.Run(ctx, recorder, folder, requests, j.Options)
}
