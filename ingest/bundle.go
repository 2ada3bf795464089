package ingest

import (
	"bytes"
	"io"
	"maps"
	"slices"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/ingest/internal/bundle/anonymize"
	"github.com/lagmortem/lagmortem/ingest/internal/bundle/thin"
	"github.com/lagmortem/lagmortem/ingest/internal/read/parse"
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
	// KeyError says that the names could not be added to the key file. The bundle is whole all the same.
	KeyError error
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
func (b *Bundle) Write(w io.Writer, options WriteOptions) (written Written, err error) {
	for _, count := range b.content.Redacted {
		written.Redacted += count
	}
	if options.KeyFile != "" {
		err = b.writeAnonymized(w, options, &written)
		return written, err
	}
	var content *bundle.Bundle
	if content, written.Thinned, err = thin.Fit(b.content, options.MaxSize); err == nil {
		written.Size, err = content.Write(w)
	}
	return written, err
}

// writeAnonymized thins first, as a log can be thinned only in its first form.
func (b *Bundle) writeAnonymized(w io.Writer, options WriteOptions, written *Written) error {
	key, err := anonymize.OpenKey(options.KeyFile)
	if err != nil {
		return err
	}
	// Anonymizing changes the size, so a bundle that ends up too large is thinned for a smaller target.
	const tries = 5
	var zipped bytes.Buffer
	target := options.MaxSize
	if thin.LikelyFits(b.content, target) {
		target = 0 // only the anonymized bundle needs measuring
	}
	for range tries {
		var plain, content *bundle.Bundle
		if plain, written.Thinned, err = thin.Fit(b.content, target); err != nil {
			return err
		}
		if content, _, err = anonymize.Bundle(plain, key); err != nil {
			return err
		}
		zipped.Reset()
		if written.Size, err = content.Write(&zipped); err != nil {
			return err
		}
		if options.MaxSize == 0 || written.Size <= options.MaxSize {
			break
		}
		before, _ := plain.Write(io.Discard)
		if target > 0 && before > target {
			break // thinning has done all it can
		}
		// Aim a tenth lower than the proportion says, so that the next try is likely the last.
		target = max(1, before*options.MaxSize/written.Size*9/10)
	}
	written.KeyError = key.Remember()
	_, err = zipped.WriteTo(w)
	return err
}

// Anonymized is evidence as a bundle that was written with a KeyFile would give it.
type Anonymized struct {
	Evidence Evidence
	// Replace puts the stand-ins of the evidence's names into other text.
	Replace func(text string) string
	// KeyError is as in Written.
	KeyError error
}

// Anonymize replaces the bundle's names without writing it.
func (b *Bundle) Anonymize(keyFile string) (Anonymized, error) {
	key, err := anonymize.OpenKey(keyFile)
	if err != nil {
		return Anonymized{}, err
	}
	content, replace, err := anonymize.Bundle(b.content, key)
	if err == nil {
		err = content.Hold()
	}
	if err != nil {
		return Anonymized{}, err
	}
	set, err := parse.Bundle(content)
	return Anonymized{Evidence: evidence.Seal(set), Replace: replace, KeyError: key.Remember()}, err
}

// Contents is what to check before a bundle is shared.
type Contents struct {
	Anonymized bool
	Redacted   map[string]int // by kind of secret
	LeftOut    []string       // in whole sentences
	// Names holds those that are no stand-ins, in order, by kind: "hosts", "topics", "threads" and so on.
	Names map[string][]string
}

// Contents says what was removed from the bundle, and which names remain.
func (b *Bundle) Contents() (Contents, error) {
	names, err := anonymize.Remaining(b.content)
	return Contents{
		Anonymized: b.content.AnonymizedWith != "", Redacted: maps.Clone(b.content.Redacted), LeftOut: slices.Clone(b.content.LeftOut),
		Names: names,
	}, err
}
