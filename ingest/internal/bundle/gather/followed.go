package gather

import (
	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs"
	"github.com/lagmortem/lagmortem/ingest/internal/source/input"
)

// AddReduced adds a log that was reduced while it was followed. The file needs no content.
func (g *Gatherer) AddReduced(file input.File, reduced *logs.Reduced, warnings []string) error {
	s := g.newSource(file)
	s.warnings = warnings
	return g.addLog(s, reduced, s.entry(bundle.Log))
}
