package follow

import (
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs"
	"github.com/lagmortem/lagmortem/ingest/internal/source/input"
	"github.com/lagmortem/lagmortem/internal/human"
)

// rememberedFiles is how many of its rotated files a log knows again, whatever they are named.
const rememberedFiles = 32

var rotatedEnding = regexp.MustCompile(`^[.\-_]\d`)

// Log is one log, through all of its rotations.
type Log struct {
	input.File // its Path is the file that is being written, and it has no Content
	logs.Follower
	gc *gcText // nil unless it began as a GC log

	key      string // of its family
	encoding encoding.Encoding
	decoder  io.Writer
	tail     tail
	earlier  []tail // where its last few files ended

	rotated, cut time.Time // when it was last rotated, and when lines may have been lost by that
	forgot       bool      // old lines were dropped
	membership   int       // the last line about joining or leaving the group that was reported
	problem      string    // that was last reported
}

func decoding(encoding encoding.Encoding) transform.Transformer {
	if encoding == nil {
		return unicode.BOMOverride(transform.Nop)
	}
	return unicode.BOMOverride(encoding.NewDecoder())
}

func (l *Log) newDecoder() io.Writer {
	if l.gc != nil {
		return transform.NewWriter(io.MultiWriter(&l.Follower, l.gc), decoding(l.encoding))
	}
	return transform.NewWriter(&l.Follower, decoding(l.encoding))
}

// start reads what the file holds already.
func (l *Log) start() error {
	file, err := open(l.Path)
	if err != nil {
		return err
	}
	l.tail.hold(file)
	l.decoder = l.newDecoder()
	if err := l.tail.readOn(l.tail.file, l.decoder); err != nil {
		l.tail.close()
		return err
	}
	l.Arrived(l.Modified)
	return nil
}

// read takes in what the log has gained.
func (l *Log) read() error {
	offset, rotated := l.tail.offset, l.rotated
	defer func() {
		if l.tail.offset != offset || !l.rotated.Equal(rotated) {
			l.Modified = time.Now()
			l.Arrived(l.Modified)
		}
	}()
	replaced := l.isReplaced() // Asked first, so that the old file is whole when it is read.
	if !l.tail.continuesIn(l.tail.file) {
		// It was emptied, as by logrotate's copytruncate.
		if !l.tail.finishIn(siblingsOf(l.Path), l.decoder) {
			l.cut = time.Now()
		}
		l.startOver()
	}
	if err := l.tail.readOn(l.tail.file, l.decoder); err != nil || !replaced {
		return err
	}
	next, err := open(l.Path)
	if err != nil {
		return err
	}
	if !l.tail.continuesIn(next) {
		l.startOver()
		// Two files that are named as one log's may both be in use, and take turns at being the newest.
		if at := slices.IndexFunc(l.earlier, func(t tail) bool { return t.isOf(next) && t.continuesIn(next) }); at >= 0 {
			l.tail.offset, l.tail.mark = l.earlier[at].offset, l.earlier[at].mark
			l.earlier = slices.Delete(l.earlier, at, at+1)
		}
	}
	l.tail.hold(next)
	return l.tail.readOn(next, l.decoder)
}

// owns reports whether a file is this log's under another name: a link's, or one from a rotation that streamOf does not know.
func (l *Log) owns(path string, file *os.File) bool {
	ending, extendsName := strings.CutPrefix(path, l.Path)
	return l.tail.isOf(file) || extendsName && rotatedEnding.MatchString(ending) ||
		slices.ContainsFunc(l.earlier, func(t tail) bool { return t.continuesIn(file) })
}

func (l *Log) forget(before time.Time) {
	l.forgot = l.Forget(before) || l.forgot
	if l.cut.Before(before) {
		l.cut = time.Time{}
	}
}

// isReplaced waits for the new file's first byte, as a program writes to the renamed one until it is told not to.
func (l *Log) isReplaced() bool {
	named, err := os.Stat(l.Path)
	return err == nil && named.Size() > 0 && !os.SameFile(l.tail.info, named)
}

func (l *Log) startOver() {
	l.EndFile()
	if len(l.tail.mark) > 0 {
		l.earlier = append(l.earlier[max(len(l.earlier)-rememberedFiles, 0):], l.tail)
	}
	l.tail.rewind()
	l.decoder, l.rotated = l.newDecoder(), time.Now()
}

// Warnings say how the log differs from the file of its name.
func (l *Log) Warnings() (warnings []string) {
	if l.forgot {
		warnings = append(warnings, "followed live; of its older lines, only those on how the consumers started were kept")
	}
	if !l.rotated.IsZero() {
		warnings = append(warnings, "it was rotated, last at "+human.Clock(l.rotated)+"; line numbers count on through its files")
	}
	if !l.cut.IsZero() {
		warnings = append(warnings, "it was emptied at "+human.Clock(l.cut)+" and no copy was found, so the last second's lines may be missing")
	}
	return warnings
}
