// Package recording holds what passes between ingest, which records, and the watch command, which decides when to keep.
package recording

import (
	"context"
	"io"
	"regexp"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Plan is what a recorder needs beyond ingest's options.
type Plan struct {
	// Before is how much of a log's past is kept when it is first read.
	Before time.Duration
	// Process matches the command lines of the processes to follow. It may be nil.
	Process *regexp.Regexp
	// Exclude is a folder that holds no log.
	Exclude string
	// Say is told of what is found, lost or failing. It may be called concurrently.
	Say func(format string, values ...any)
}

// A Recorder samples live sources and follows logs, and holds what it saw in memory.
// Its methods must not be called concurrently.
type Recorder interface {
	// Poll reads what the logs have gained, and is cheap enough to call every second.
	Poll() News
	// Dump asks each process for its stacks, and returns how many it asked. It does not wait for them.
	Dump() int
	// Forget drops what was seen before a time, except how the consumers started.
	Forget(before time.Time)
	// Glance returns the offsets and the logs, which are all that it takes to find an episode.
	// A coarse glance leaves out some of the samples between which nothing happened.
	Glance(ctx context.Context, coarse bool) (evidence.Sealed, error)
	// Gather returns all that is held, redacted, with the function that writes it as a bundle.
	Gather(context.Context) (evidence.Sealed, func(io.Writer) error, error)
	Close()
}

// News is what has happened since the last poll.
type News struct {
	Snapshots []evidence.Snapshot // the latest of each group, if it is new
	// Work has a number for each thread that logs its records, which changes when the thread does so.
	Work map[string]int64
	// Membership means that a log told of a join, an eviction or the like.
	Membership bool
	Exits      []Exit
}

// Exit is the end of a process.
type Exit struct {
	PID int
	At  time.Time
	How string // ends a sentence: "was killed by SIGKILL"
	// Abnormal is unknown where the kernel tells only a process's parent how it ended, as before Linux 6.15.
	Abnormal evidence.Maybe[bool]
}
