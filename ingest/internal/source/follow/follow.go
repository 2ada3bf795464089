// Package follow reads logs while they are written and rotated, and holds them reduced.
package follow

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"golang.org/x/text/encoding"

	"github.com/lagmortem/lagmortem/ingest/internal/source/input"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/recording"
)

const (
	// mostLogs bounds the memory and the open files.
	mostLogs = 100
	// longestIdle spares the logs of past runs that lie in a folder. One is taken up as soon as it changes.
	longestIdle = 24 * time.Hour
	// anySize is no file's, so that a file that was passed over is tried again each time.
	anySize = -1
)

// Options say how logs are followed.
type Options struct {
	recording.Plan
	Encoding encoding.Encoding // nil for UTF-8
}

// Logs are those under a set of paths.
type Logs struct {
	options   Options
	arguments []input.Place
	followed  []*Log
	// passedOver has the size at which each file was found to be no log, or anySize for another reason.
	passedOver map[string]int64
}

// New fails if a path does not exist. It reads nothing.
func New(paths []string, options Options) (*Logs, error) {
	if slices.Contains(paths, input.StandardInput) {
		return nil, errors.New("standard input can't be followed; give the log's file or folder")
	}
	arguments, err := input.Places(paths)
	return &Logs{options: options, arguments: arguments, passedOver: map[string]int64{}}, err
}

// All returns the logs that are followed.
func (f *Logs) All() []*Log { return f.followed }

// Discover takes up the logs that are new, and moves on to the next file of those that have a date in their name.
func (f *Logs) Discover() {
	families := f.list()
	for _, log := range f.followed {
		// A log that has the plain name keeps it, even while a rotation leaves only numbered files.
		if files := families[log.key]; len(files) > 0 && (log.Path != log.key || files[0].Path == log.key) {
			log.Path = files[0].Path
		}
		delete(families, log.key)
	}
	for _, key := range slices.Sorted(maps.Keys(families)) {
		if file := families[key][0]; file.Size > 0 && (file.Named || time.Since(file.Modified) < longestIdle) {
			f.takeUp(key, file)
		}
	}
}

func (f *Logs) takeUp(key string, file input.File) {
	if size, seen := f.passedOver[file.Path]; seen && size == file.Size || f.holds(file.Path) {
		return
	}
	if len(f.followed) >= mostLogs {
		f.passOver(file.Path, fmt.Sprintf("the limit is %d logs", mostLogs))
		return
	}
	kind, err := f.kindOf(file)
	switch {
	case err != nil:
		f.passOver(file.Path, err.Error())
		return
	case kind == evidence.KindUnknown:
		f.passOver(file.Path, "it does not look like a log so far")
		f.passedOver[file.Path] = file.Size
		return
	}
	log := &Log{File: file, key: key, encoding: f.options.Encoding}
	if kind == evidence.KindGC {
		log.gc = &gcText{}
	}
	if err := log.start(); err != nil {
		f.passOver(file.Path, err.Error())
		return
	}
	log.forgot = log.KeepLast(f.options.Before)
	f.followed = append(f.followed, log)
	f.options.Say("Following %s", file.Path)
}

func (f *Logs) holds(path string) bool {
	file, err := open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return slices.ContainsFunc(f.followed, func(log *Log) bool { return log.owns(path, file) })
}

func (f *Logs) passOver(path, reason string) {
	if _, said := f.passedOver[path]; !said {
		f.options.Say("Not following %s: %s", path, reason)
	}
	f.passedOver[path] = anySize
}

// Poll reads what the logs have gained, and adds that to the news.
func (f *Logs) Poll(news *recording.News) {
	for _, log := range f.followed {
		problem := ""
		if err := log.read(); err != nil {
			problem = err.Error()
		}
		if problem != "" && problem != log.problem {
			f.options.Say("%s can't be read: %s", log.Path, problem)
		}
		log.problem = problem
		for who, stamp := range log.LastWork() {
			news.Work[who+" in "+log.Name] = stamp.Micros
		}
		if line := log.LastMembershipLine(); line > log.membership {
			log.membership, news.Membership = line, true
		}
	}
}

// Forget drops the lines from before a time, and the logs that have been gone since then.
func (f *Logs) Forget(before time.Time) {
	isGone := func(path string) bool {
		_, err := os.Stat(path)
		return err != nil
	}
	f.followed = slices.DeleteFunc(f.followed, func(log *Log) bool {
		log.forget(before)
		over := log.Modified.Before(before) && (isGone(log.Path) || !log.Named && before.Sub(log.Modified) > longestIdle)
		if over {
			log.tail.close()
		}
		return over
	})
	maps.DeleteFunc(f.passedOver, func(path string, _ int64) bool { return isGone(path) })
}

// Close lets go of the files.
func (f *Logs) Close() {
	for _, log := range f.followed {
		log.tail.close()
	}
}
