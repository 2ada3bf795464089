package gather

import (
	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs"
	"github.com/lagmortem/lagmortem/ingest/internal/source/input"
)

// AddText adds the end of a file that was followed.
func (g *Gatherer) AddText(file input.File, text []byte) error {
	s := g.newSource(file)
	s.warnings = []string{"followed live; line numbers count from the oldest line that was kept"}
	return g.addText(s, string(text))
}

// AddReduced adds a log that was reduced while it was followed. The file needs no content.
func (g *Gatherer) AddReduced(file input.File, reduced *logs.Reduced, warnings []string) {
	s := g.newSource(file)
	s.warnings = warnings
	g.addLog(s, reduced, s.entry(bundle.Log))
}
