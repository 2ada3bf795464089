package cli

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/lagmortem/lagmortem/ingest"
	"github.com/lagmortem/lagmortem/internal/human"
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
	began time.Time

	mutex     sync.Mutex
	text      func() string
	drawn     bool
	announced bool        // the length of a capture has been told
	timer     *time.Timer // nil once stopped
}

func startProgress(out io.Writer) *progress {
	p := &progress{out: out, width: terminalWidth(out), began: time.Now()}
	p.step("Reading")
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.width > 0 {
		p.timer = time.AfterFunc(progressDelay, p.draw)
	}
	return p
}

func (p *progress) draw() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.timer == nil {
		return
	}
	p.overwrite(plaintext.Clip(plaintext.Line(p.text()), p.width-1))
	p.drawn = true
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

// elapsed keeps the line moving while there is nothing else to count.
func (p *progress) elapsed() string { return human.Duration(time.Since(p.began).Truncate(time.Second)) }

func (p *progress) step(text string) {
	p.set(func() string { return fmt.Sprintf("[%s] %s...", p.elapsed(), text) })
}

func (p *progress) reading(file string, totalBytes int64) {
	p.set(func() string {
		return fmt.Sprintf("[%s] Read %s, now in %s", p.elapsed(), humanize.Bytes(uint64(totalBytes)), file)
	})
}

// parse makes evidence of what was read, which may take longer than the reading did.
func (p *progress) parse(collected *ingest.Bundle) ingest.Evidence {
	p.step("Parsing")
	defer p.step("Analyzing")
	return collected.Evidence()
}

// capturing follows a live capture. Where there is no terminal, it says once how long that will take.
func (p *progress) capturing(live ingest.LiveProgress) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.width == 0 && !p.announced && !live.Done && live.Duration > 0 {
		fmt.Fprintf(p.out, "Capturing for %s. Ctrl-C ends early and keeps what was gathered.\n", human.Duration(live.Duration))
		p.announced = true
	}
	if live.Problem != "" {
		p.erase()
		warn(p.out, live.Problem)
	}
	p.text = func() string { return captureLine(live) }
}

func captureLine(p ingest.LiveProgress) string {
	if p.Done {
		return "Captured"
	}
	if p.Duration == 0 {
		return "Taking one snapshot"
	}
	elapsed := min(p.Elapsed, p.Duration).Truncate(time.Second)
	line := fmt.Sprintf("Capturing: %s of %s", human.Duration(elapsed), human.Duration(p.Duration))
	if p.Samples > 0 {
		line += ", " + human.Count(p.Samples, "sample")
	}
	if p.Dumps > 0 {
		line += ", " + human.Count(p.Dumps, "dump")
	}
	return line + " (Ctrl-C ends early)"
}

func (p *progress) erase() {
	if p.drawn {
		p.overwrite("")
	}
	p.drawn = false
}

// stop clears the line for good. It may be called twice.
func (p *progress) stop() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.timer != nil {
		p.timer.Stop()
	}
	p.timer = nil
	p.erase()
}
