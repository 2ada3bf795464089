// Package thin makes a bundle smaller by dropping repeats.
package thin

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/ingest/internal/live"
	"github.com/lagmortem/lagmortem/ingest/internal/logs"
	"github.com/lagmortem/lagmortem/ingest/internal/parse"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Fit returns a bundle of at most maxSize bytes, or as near as thinning gets,
// and whether any entry was changed. With a maxSize of 0 it changes nothing.
func Fit(b *bundle.Bundle, maxSize int64) (*bundle.Bundle, bool, error) {
	if maxSize == 0 || surelyFits(b, maxSize) {
		return b, false, nil
	}
	size, err := b.Write(io.Discard)
	if err != nil || size <= maxSize {
		return b, false, err
	}
	fitted := *b
	fitted.Entries = slices.Clone(b.Entries)
	candidates := make([]*candidate, len(b.Entries))
	for i, entry := range b.Entries {
		candidates[i] = newCandidate(entry, &fitted.Entries[i], maxSize)
	}
	for size > maxSize && len(candidates) > 0 {
		largest := slices.MaxFunc(candidates, func(a, b *candidate) int { return int(a.size - b.size) })
		saved, more, err := largest.shrink()
		if err != nil {
			return nil, false, fmt.Errorf("%s: %w", largest.original.Origin, err)
		}
		if !more {
			candidates = slices.DeleteFunc(candidates, func(c *candidate) bool { return c == largest })
		}
		if size -= saved; size <= maxSize {
			// The manifest grows by what it says of the thinning.
			fitted.LeftOut = statement(b, &fitted)
			size, _ = fitted.Write(io.Discard)
		}
	}
	fitted.LeftOut = statement(b, &fitted)
	return &fitted, len(fitted.LeftOut) > len(b.LeftOut), nil
}

// surelyFits spares most bundles a trial compression.
func surelyFits(b *bundle.Bundle, maxSize int64) bool {
	const perRecord = 2000 // of the manifest and the zip's index, generously
	size := int64(perRecord * (1 + len(b.Entries) + len(b.Failed) + len(b.LeftOut)))
	for _, entry := range b.Entries {
		size += int64(len(entry.Data))
	}
	return size <= maxSize
}

func statement(before, after *bundle.Bundle) []string {
	var thinned []string
	for i, entry := range after.Entries {
		if entry.Data != before.Entries[i].Data && !slices.Contains(thinned, entry.Origin) {
			thinned = append(thinned, entry.Origin)
		}
	}
	if thinned == nil {
		return before.LeftOut
	}
	return append(slices.Clone(before.LeftOut), bundle.ThinnedSentence+human.List(thinned)+".")
}

// candidate is an entry that may be made smaller, step by step.
type candidate struct {
	original  bundle.Entry
	current   *bundle.Entry
	size      int64
	keepOneIn int
	log       *logs.Reduced
	parsed    *evidence.Set
}

func newCandidate(original bundle.Entry, current *bundle.Entry, maxSize int64) *candidate {
	size := bundle.PackedSize(original.Data)
	// An entry that is many times too large need not try the gentle steps.
	return &candidate{original: original, current: current, size: size, keepOneIn: int(max(1, min(size/maxSize, 16)))}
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
	if size := bundle.PackedSize(next.Data); err == nil && size < c.size {
		saved, c.size, *c.current = c.size-size, size, next
	}
	return saved, more, err
}

func (c *candidate) thinLog(entry *bundle.Entry) (more bool, err error) {
	if c.log == nil {
		if c.log, err = logs.Decode(entry.Data); err != nil {
			return false, err
		}
	}
	if !c.log.Thin() {
		return false, nil
	}
	entry.Data, err = c.log.Encode()
	return true, err
}

func (c *candidate) thinLive(entry *bundle.Entry) (more bool, err error) {
	samples := strings.Count(entry.Data, "\n")
	keepOneIn := min(c.keepOneIn, samples/fewestSamples)
	if keepOneIn < 1 {
		return false, nil
	}
	thinned, dropped, err := live.Thin(parse.LiveEntry(*entry), keepOneIn)
	if dropped > 0 {
		entry.Data = string(thinned.Data)
		entry.Warnings = append(slices.Clone(entry.Warnings), describe(dropped, samples))
	}
	return keepOneIn == c.keepOneIn, err
}

func (c *candidate) thinParsed(entry *bundle.Entry) (more bool, err error) {
	if c.parsed == nil {
		if c.parsed, err = parse.Entry(*entry); err != nil {
			return false, err
		}
	}
	set := *c.parsed
	set.Sources = slices.Clone(set.Sources)
	t := thinner{keepOneIn: c.keepOneIn}
	t.thinSet(&set)
	if t.dropped > 0 {
		set.Sources[0].Warnings = append(slices.Clone(set.Sources[0].Warnings), describe(t.dropped, t.seen))
	}
	return t.more, parse.Store(entry, &set)
}

func describe(dropped, of int) string {
	return fmt.Sprintf("thinned to meet a size limit: %s of %s were dropped", human.Number(dropped), human.Count(of, "sample"))
}
