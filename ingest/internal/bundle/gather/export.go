package gather

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/ingest/internal/packed"
	"github.com/lagmortem/lagmortem/ingest/internal/read/envelope"
	"github.com/lagmortem/lagmortem/ingest/internal/read/sections"
	"github.com/lagmortem/lagmortem/ingest/internal/read/transcript"
	"github.com/lagmortem/lagmortem/internal/zone"
)

func (g *Gatherer) exportOptions(s *source) envelope.Options {
	options := envelope.Options{MessageColumn: g.options.MessageColumn, Size: s.Size}
	if s.zone != "" {
		options.Zone, _ = zone.Parse(s.zone)
	}
	return options
}

// exportIn recognises a file that is a log platform's export and nothing else.
func (g *Gatherer) exportIn(s *source, head string) *envelope.Export {
	export := envelope.Detect(head, g.exportOptions(s))
	if export == nil || isKubectls(head) || len(head) < headSize && hasPrompt(s, head) {
		return nil
	}
	return export
}

func hasPrompt(s *source, text string) bool {
	pieces := transcript.Split(packed.Of(transcript.Clean(text)), s.describe()).Pieces
	return slices.ContainsFunc(pieces, func(piece transcript.Piece) bool { return piece.Command != "" })
}

func (g *Gatherer) addExport(s *source, export *envelope.Export, head string) error {
	reduced, warnings, err := export.Reduce(io.MultiReader(strings.NewReader(head), s.Content))
	if err != nil {
		return err
	}
	s.warnings = append(s.warnings, warnings...)
	g.addLog(s, reduced, s.entry(bundle.Log))
	return nil
}

// exportUnderPrompt reads one command's output if it is an export. There is no log if that is refused.
func (g *Gatherer) exportUnderPrompt(s *source, out output) (found []foundLog, isExport bool) {
	export := envelope.Detect(out.Text.Head(headSize), g.exportOptions(s))
	if export == nil || isKubectls(sections.HeadOf(out.Text)) {
		return nil, false
	}
	reduced, warnings, err := export.Reduce(out.Text.Reader())
	if err != nil {
		s.refusal = fmt.Errorf("the export from line %d on: %w", out.FirstLine, err)
		s.warnings = append(s.warnings, NotRead+s.refusal.Error())
		return nil, true
	}
	s.warnings = append(s.warnings, warnings...)
	out.Host = s.Host // the prompt's host fetched the logs, and ran none of the pods
	return []foundLog{{out.Piece, reduced}}, true
}
