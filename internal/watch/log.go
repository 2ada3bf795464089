package watch

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/lagmortem/lagmortem/internal/plaintext"
)

// Log tells what the watcher does, a line at a time.
type Log struct {
	To io.Writer
	mu sync.Mutex
}

// Say writes one line. It may be called concurrently.
func (l *Log) Say(format string, values ...any) { l.write(l.To, fmt.Sprintf(format, values...)) }

func (l *Log) write(to io.Writer, text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	fmt.Fprintln(to, time.Now().UTC().Format(time.RFC3339), plaintext.Line(text))
}
