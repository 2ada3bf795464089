package ingest

import (
	"io"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/ingest/internal/bundle/anonymize"
	"github.com/lagmortem/lagmortem/ingest/internal/bundle/thin"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Bundle is evidence that has been gathered, reduced and redacted.
type Bundle struct {
	content *bundle.Bundle
	set     *evidence.Set
}

// Evidence returns what the bundle holds.
func (b *Bundle) Evidence() Evidence { return evidence.Seal(b.set) }

// WriteOptions say how a bundle is written.
type WriteOptions struct {
	// MaxSize, in bytes, is met by thinning repeats. What still doesn't fit is
	// written larger. With 0 nothing is thinned.
	MaxSize int64
	// KeyFile, if set, anonymizes the bundle with the key in that file, which is
	// created if it is missing. Bundles made with one key can be merged and compared.
	KeyFile string
}

// Written describes a bundle that was written.
type Written struct {
	Size     int64
	Thinned  bool
	Redacted int // secrets removed
}

// Prepare creates the key file if it is missing, and fails if it can't be used.
// Write does so too; calling it first spares a capture that could not be written.
func (o WriteOptions) Prepare() error {
	if o.KeyFile == "" {
		return nil
	}
	_, err := anonymize.OpenKey(o.KeyFile)
	return err
}

// Write writes the bundle as a zip file. The same files and options give the same bytes.
func (b *Bundle) Write(w io.Writer, options WriteOptions) (Written, error) {
	content, thinned, err := b.shape(options)
	if err != nil {
		return Written{}, err
	}
	written := Written{Thinned: thinned}
	for _, count := range content.Redacted {
		written.Redacted += count
	}
	written.Size, err = content.Write(w)
	return written, err
}

// shape thins before it anonymizes, as a log can be thinned only in its first form.
func (b *Bundle) shape(options WriteOptions) (content *bundle.Bundle, thinned bool, err error) {
	if options.KeyFile == "" {
		return thin.Fit(b.content, options.MaxSize)
	}
	key, err := anonymize.OpenKey(options.KeyFile)
	if err != nil {
		return nil, false, err
	}
	defer key.Remember()
	// Anonymizing changes the size, so a bundle that ends up too large is thinned for a smaller target.
	const tries = 5
	target := options.MaxSize
	for range tries {
		var plain *bundle.Bundle
		if plain, thinned, err = thin.Fit(b.content, target); err != nil {
			return nil, false, err
		}
		if content, err = anonymize.Bundle(plain, key); err != nil {
			return nil, false, err
		}
		if options.MaxSize == 0 {
			break
		}
		before, _ := plain.Write(io.Discard)
		after, _ := content.Write(io.Discard)
		if after <= options.MaxSize || before > target {
			break
		}
		target = max(1, before*options.MaxSize/after*9/10)
	}
	return content, thinned, nil
}
