package thin

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/ingest/internal/live"
	"github.com/lagmortem/lagmortem/ingest/internal/packed"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs"
	"github.com/lagmortem/lagmortem/ingest/internal/read/parse"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// candidate is an entry that may be made smaller, step by step.
type candidate struct {
	original  bundle.Entry
	current   *bundle.Entry
	size      int64 // of current, zipped
	maxSize   int64 // of the whole bundle
	keepOneIn int
	log       *logs.Reduced
	parsed    *evidence.Set
}

func newCandidate(original bundle.Entry, current *bundle.Entry, maxSize int64) *candidate {
	size := bundle.ZippedSize(original.Data)
	// An entry that is many times too large need not try the gentle steps. Past this one, a guess could drop too much.
	const boldestStart = 16
	keepOneIn := int(max(1, min(size/maxSize, boldestStart)))
	return &candidate{original: original, current: current, size: size, maxSize: maxSize, keepOneIn: keepOneIn}
}

// shrink takes one step, keeps its result if that is smaller, and reports whether there is another.
func (c *candidate) shrink() (saved int64, more bool, err error) {
	next := c.original
	switch next.Form {
	case bundle.Log:
		more, err = c.thinLog(&next)
	case bundle.Live:
		more, err = c.thinLive(&next)
	default:
		more, err = c.thinParsed(&next)
	}
	c.keepOneIn *= 2
	if size := bundle.ZippedSize(next.Data); err == nil && size < c.size {
		saved, c.size, *c.current = c.size-size, size, next
	}
	return saved, more, err
}

func (c *candidate) thinLog(entry *bundle.Entry) (more bool, err error) {
	if c.log == nil {
		if c.log, err = logs.Decode(entry.Data.String()); err != nil {
			return false, err
		}
	}
	if !c.log.Thin() {
		return false, nil
	}
	data, err := c.log.Encode()
	entry.Data = packed.Of(data)
	return true, err
}

func (c *candidate) thinLive(entry *bundle.Entry) (more bool, err error) {
	samples := strings.Count(entry.Data.String(), "\n")
	keepOneIn := min(c.keepOneIn, samples/evidence.FewestSamples)
	if keepOneIn < 1 {
		return false, nil
	}
	thinned, dropped, err := live.Thin(parse.LiveEntry(*entry), keepOneIn)
	if dropped > 0 {
		entry.Data = packed.Of(string(thinned.Data))
		entry.Warnings = append(slices.Clone(entry.Warnings), describe(dropped, samples))
	}
	return keepOneIn == c.keepOneIn, err
}

func (c *candidate) thinParsed(entry *bundle.Entry) (more bool, err error) {
	if c.parsed == nil {
		if c.parsed, err = parse.Entry(*entry); err != nil {
			return false, err
		}
		c.parsed = c.parsed.Unpacked()
	}
	set, more := thinnedCopy(*c.parsed, c.keepOneIn)
	// Parsed evidence is several times as large as its text, so a step that can't be the last is only measured.
	for more && !bundle.ZipsInto(min(c.size, c.maxSize), parse.Encoding(*entry, set, nil)) {
		c.keepOneIn *= 2
		set, more = thinnedCopy(*c.parsed, c.keepOneIn)
	}
	data, err := packed.Written(parse.Encoding(*entry, set, nil))
	parse.Store(entry, data, set.Sources)
	return more, err
}

// thinnedCopy also reports whether a larger keepOneIn would drop more.
func thinnedCopy(set evidence.Set, keepOneIn int) (*evidence.Set, bool) {
	set.Sources = slices.Clone(set.Sources)
	t := thinner{keepOneIn: keepOneIn}
	t.thinSet(&set)
	if t.dropped > 0 {
		set.Sources[0].Warnings = append(slices.Clone(set.Sources[0].Warnings), describe(t.dropped, t.seen))
	}
	return &set, t.more
}

func describe(dropped, of int) string {
	return fmt.Sprintf("thinned to meet a size limit: %s of %s were dropped", human.Number(dropped), human.Count(of, "sample"))
}
