package gather

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/dustin/go-humanize"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/ingest/internal/packed"
	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/ingest/internal/read/settings"
	"github.com/lagmortem/lagmortem/ingest/internal/read/transcript"
	"github.com/lagmortem/lagmortem/ingest/internal/source/input"
)

const maxSettings = 10e6

var errNotSettings = errors.New("not a properties or YAML file")

// AddSettings reads a file that the user says holds the consumer's settings.
func (g *Gatherer) AddSettings(ctx context.Context, path string) error {
	reader := &settingsReader{Gatherer: g}
	walker := input.Walker{Visitor: reader, Limits: input.DefaultLimits, Stdin: g.options.Stdin}
	if err := walker.Walk(ctx, []string{path}); err != nil {
		return err
	}
	if reader.err == nil && !reader.found {
		reader.err = errNotSettings
	}
	if reader.err != nil {
		return fmt.Errorf("%s: %w", path, reader.err)
	}
	return nil
}

type settingsReader struct {
	*Gatherer
	found bool
	err   error
}

func (r *settingsReader) File(file input.File) error {
	s := r.newSource(file)
	text, err := s.readHead()
	if err == nil {
		text, err = s.readUpTo(text, maxSettings)
	}
	switch {
	case err != nil:
		return err
	case !file.Named || isBinary(text):
		return input.Stop(errNotSettings)
	case len(text) == maxSettings:
		return fmt.Errorf("over the limit of %s for settings", humanize.Bytes(maxSettings))
	}
	if isKubectls(text) {
		r.found = true
		return r.addText(s, text)
	}
	entry := s.entry(bundle.Settings)
	var result format.Result
	if text, err = settings.File.Trim(format.Part{File: entry.Origin, Text: transcript.Clean(text), FirstLine: 1}, &result); err != nil {
		return err
	}
	entry.Data, s.warnings = packed.Of(r.redactor.Text(text)), append(s.warnings, result.Warnings...)
	r.add(s, entry)
	r.found = true
	return nil
}

func (r *settingsReader) Bundle(input.Place, fs.FS) error { return errNotSettings }

func (r *settingsReader) Failed(_ input.Place, err error) { r.err = err }
