package cli

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/lagmortem/lagmortem/internal/plaintext"
)

const (
	progressDelay  = time.Second
	progressPeriod = 200 * time.Millisecond
)

// progress is a line that says what is going on, once work has taken a second.
type progress struct {
	out   io.Writer
	width int // 0: there is no terminal, and nothing is drawn

	mutex sync.Mutex
	text  func() string // nil while another line has the screen
	drawn bool
	timer *time.Timer
}

func startProgress(out io.Writer) *progress {
	p := &progress{out: out, width: terminalWidth(out)}
	p.drawAfter(progressDelay)
	return p
}

func (p *progress) drawAfter(delay time.Duration) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.width > 0 {
		p.timer = time.AfterFunc(delay, p.draw)
	}
}

func (p *progress) draw() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.timer == nil {
		return
	}
	if p.text != nil {
		p.overwrite(plaintext.Clip(plaintext.Line(p.text()), p.width-1))
		p.drawn = true
	}
	p.timer.Reset(progressPeriod)
}

// overwrite pads with spaces, which every terminal understands.
func (p *progress) overwrite(line string) {
	fmt.Fprintf(p.out, "\r%s%*s\r", line, max(0, p.width-1-plaintext.Width(line)), "")
}

func (p *progress) set(text func() string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.text = text
}

func (p *progress) step(text string) { p.set(func() string { return text + "..." }) }

func (p *progress) reading(file string, totalBytes int64) {
	p.set(func() string { return fmt.Sprintf("Read %s, now in %s", humanize.Bytes(uint64(totalBytes)), file) })
}

// stop clears the line for good. It may be called twice.
func (p *progress) stop() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.timer != nil {
		p.timer.Stop()
	}
	if p.drawn {
		p.overwrite("")
	}
	p.timer, p.drawn = nil, false
}
