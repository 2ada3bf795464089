package input

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"

	"github.com/lagmortem/lagmortem/internal/human"
)

// Limits bound the work that one set of paths can cause.
type Limits struct {
	Files    int   // in all folders and archives together
	Nesting  int   // of archives and compression
	Unpacked int64 // bytes out of all archives and compressed files together
	HeldZip  int64 // bytes of a zip that is not a file on disk, and so must be copied
}

// DefaultLimits are well above real use. docs/inputs.md states them.
var DefaultLimits = Limits{Files: 20_000, Nesting: 6, Unpacked: 100e9, HeldZip: 500e6}

// stopError ends a walk, where any other error costs only one file.
type stopError struct{ error }

func (e stopError) Unwrap() error { return e.error }

// Stop marks an error of a Visitor as one that ends the walk.
func Stop(err error) error { return stopError{err} }

// Stops reports whether an error ends the walk.
func Stops(err error) bool {
	_, stops := errors.AsType[stopError](err)
	return stops
}

func (w *Walker) countFiles(n int) error {
	if w.files += n; w.files > w.Limits.Files {
		return Stop(fmt.Errorf("more than the limit of %s; name the ones that matter", human.Count(w.Limits.Files, "file")))
	}
	return nil
}

// checkUnpacked fails if that many more bytes would pass the limit.
func (w *Walker) checkUnpacked(more uint64) error {
	if limit := uint64(w.Limits.Unpacked); more > limit || w.unpacked+more > limit {
		return Stop(fmt.Errorf("unpacks to more than the limit of %s", humanize.Bytes(limit)))
	}
	return nil
}

// meter is a reader that tells of each read, and can be stopped by it.
type meter struct {
	source io.Reader
	tell   func(bytes int) error
}

func (m meter) Read(p []byte) (int, error) {
	n, err := m.source.Read(p)
	if stop := m.tell(n); stop != nil {
		return n, stop
	}
	return n, err
}

// unpacking counts what a decompressor yields against the limit.
func (w *Walker) unpacking(source io.Reader) io.Reader {
	return meter{source, func(n int) error {
		err := w.checkUnpacked(uint64(n))
		w.unpacked += uint64(n)
		return err
	}}
}

// watched reports progress on a file, and stops when the context ends.
func (w *Walker) watched(ctx context.Context, name string, source io.Reader) io.Reader {
	return meter{source, func(n int) error {
		if w.read += int64(n); w.Progress != nil {
			w.Progress(name, w.read)
		}
		if err := ctx.Err(); err != nil {
			return Stop(err)
		}
		return nil
	}}
}
