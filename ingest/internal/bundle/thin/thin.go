// Package thin makes a bundle smaller by dropping repeats.
package thin

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Fit returns a bundle of at most maxSize bytes, or as near as thinning gets,
// and whether any entry was changed. With a maxSize of 0 it changes nothing.
func Fit(b *bundle.Bundle, maxSize int64) (*bundle.Bundle, bool, error) {
	if maxSize == 0 || unzippedSize(b) <= maxSize {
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
		largest := slices.MaxFunc(candidates, func(a, b *candidate) int { return cmp.Compare(a.size, b.size) })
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

// LikelyFits reports whether a bundle fits if it compresses as nearly all evidence does.
func LikelyFits(b *bundle.Bundle, maxSize int64) bool {
	const poorRatio = 4
	return unzippedSize(b)/poorRatio <= maxSize
}

// unzippedSize spares most bundles a trial compression.
func unzippedSize(b *bundle.Bundle) int64 {
	const perRecord = 2000 // of the manifest and the zip's index, generously
	size := int64(perRecord * (1 + len(b.Entries) + len(b.Failed) + len(b.LeftOut)))
	for _, entry := range b.Entries {
		size += int64(entry.Data.Len())
	}
	return size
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
