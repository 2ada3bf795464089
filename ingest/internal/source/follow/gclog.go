package follow

import (
	"bytes"
	"slices"

	"github.com/lagmortem/lagmortem/ingest/internal/read/gc"
)

// gcTextSize holds a few thousand pauses, or some hundreds under -Xlog:gc*.
const gcTextSize = 500 << 10

// gcText is the end of a GC log. That is kept as it is, since a reduced log counts as an application's.
type gcText struct{ text []byte }

func (g *gcText) Write(data []byte) (int, error) {
	if g.text = append(g.text, data...); len(g.text) > 2*gcTextSize {
		_, lines, _ := bytes.Cut(g.text[len(g.text)-gcTextSize:], []byte("\n"))
		g.text = slices.Clone(lines)
	}
	return len(data), nil
}

// GCText returns the whole lines that are held of a GC log, and nil for any other log.
func (l *Log) GCText() []byte {
	if l.gc == nil {
		return nil
	}
	text := l.gc.text[:bytes.LastIndexByte(l.gc.text, '\n')+1]
	if !gc.Log.Detect(string(text)) { // It is a standard output, to which the JVM only wrote first.
		return nil
	}
	return text
}
