// Package jvm takes thread dumps and GC counters from a running HotSpot JVM,
// with no JDK tools. The attach signal kills what does not handle it, so it is
// sent only to a process that is shown to be a Java launcher that does.
package jvm

import (
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/live/host"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// maxHeapWalk is the largest JVM whose lock owners are asked for. Finding them
// walks the whole heap with every thread stopped.
const maxHeapWalk = 1 << 30

// dateLine is the layout of a dump's first line.
const dateLine = "2006-01-02T15:04:05.000Z07:00"

// ErrNoJVM ends a sentence about a process that runs something else.
var ErrNoJVM = errors.New("is not a JVM, and was sent no signal")

// A JVM is a process that runs HotSpot.
type JVM struct {
	// SignalEmbedded allows the attach signal although another program embeds the JVM, and may have its own use for it.
	SignalEmbedded bool

	process  *host.Process
	perfData string // the file that it shares its counters in, if any
	signals  int    // sent so far
}

// Open checks that a process is a HotSpot JVM. It sends the process nothing.
func Open(process *host.Process) (*JVM, error) {
	maps, err := os.ReadFile(process.Path("maps"))
	if errors.Is(err, fs.ErrPermission) {
		return nil, fmt.Errorf("it belongs to user %d; run lagmortem as that user or as root", process.UID)
	}
	if err != nil {
		return nil, err
	}
	j := &JVM{process: process}
	isJVM := false
	// 7f52c0a00000-7f52c1700000 r-xp 00250000 fe:01 3415 /usr/lib/jvm/lib/server/libjvm.so
	for line := range strings.Lines(string(maps)) {
		mapping, name, _ := strings.Cut(strings.TrimSpace(line), " /")
		name, isDeleted := strings.CutSuffix(name, " (deleted)")
		switch file := path.Base(name); {
		case strings.HasPrefix(file, "libj9vm"):
			return nil, fmt.Errorf("it is an OpenJ9 JVM, which has another attach protocol; "+
				"save a few of `jcmd %d Thread.print` to a file and give that", process.PID)
		case file == "libjvm.so" && strings.Contains(mapping, " r-xp "):
			isJVM = true
		case strings.HasPrefix(path.Base(path.Dir(name)), "hsperfdata_") && file == fmt.Sprint(process.InnerPID):
			j.perfData = process.Path("root", name)
			if isDeleted { // By a cleaner of /tmp. Root can still read it.
				j.perfData = process.Path("map_files", strings.Fields(mapping)[0])
			}
		}
	}
	if isJVM {
		return j, nil
	}
	return nil, fmt.Errorf("%q %w", process.Name, ErrNoJVM)
}

// IsEmbedded reports whether the JVM was started by another program than a Java launcher.
func (j *JVM) IsEmbedded() bool {
	if target, _ := os.Readlink(j.process.Path("exe")); path.Base(strings.TrimSuffix(target, " (deleted)")) == "java" {
		return false
	}
	program, err := elf.Open(j.process.Path("exe"))
	if err != nil {
		return true
	}
	defer program.Close()
	libraries, _ := program.ImportedLibraries() // A launcher of any name is linked with the JDK's library for them.
	return !slices.Contains(libraries, "libjli.so")
}

// A Dump is the JVM's threads at one instant.
type Dump struct {
	At   time.Time
	Text string
	// ZoneOffset is how far the JVM's local time is ahead of UTC.
	ZoneOffset evidence.Maybe[time.Duration]
}

// Dump takes a thread dump. Calls must not overlap.
func (j *JVM) Dump(ctx context.Context) (Dump, error) {
	stat, err := j.process.Stat()
	if err != nil {
		return Dump{}, err
	}
	options := "-l"
	if stat.ResidentMemory() > maxHeapWalk {
		options = ""
	}
	text, err := j.threadDump(ctx, options)
	if err != nil {
		return Dump{}, err
	}
	// A JVM in a pause answers when the pause is over, so the time is that of the answer.
	return Dated(text, time.Now()), nil
}

// Dated heads a dump with the exact time. That replaces a JVM's own first line, a local time with no zone.
func Dated(text string, at time.Time) Dump {
	const zoneStep = 15 * time.Minute
	at = at.UTC().Truncate(time.Millisecond)
	dump := Dump{At: at}
	first, rest, _ := strings.Cut(text, "\n")
	if local, err := time.Parse(time.DateTime, first); err == nil {
		dump.ZoneOffset, text = evidence.Known(local.Sub(at).Round(zoneStep)), rest
	}
	dump.Text = at.Format(dateLine) + "\n" + strings.ToValidUTF8(text, "\uFFFD")
	return dump
}
