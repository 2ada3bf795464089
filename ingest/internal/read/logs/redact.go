package logs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/message"
)

// Redact replaces every piece of text with what clean returns for it.
func (r *Reduced) Redact(clean func(string) string) {
	original := slices.Clone(r.Activities)
	r.mapText(clean)
	// A shape masks and cuts its line, so clean may miss in it a secret that it finds in the sample.
	reshaped := map[string]string{}
	for i, before := range original {
		if sample := r.Activities[i].Sample; sample != before.Sample && reshaped[before.Shape] == "" {
			reshaped[before.Shape] = shapeOf(sample, before.Stated.Count > 0)
		}
	}
	for i, before := range original {
		r.Activities[i].Shape = cmp.Or(reshaped[before.Shape], r.Activities[i].Shape)
	}
}

func shapeOf(sample string, timed bool) string {
	var parser layout.Parser
	var line layout.Line
	parser.Parse(sample, &line)
	return cmp.Or(strings.TrimSpace(string(message.AppendWorkShape(nil, line.Message, timed))), "…")
}

// mapText replaces every piece of text with what change returns for it.
func (r *Reduced) mapText(change func(string) string) {
	apply := func(texts ...*string) {
		for _, text := range texts {
			if *text != "" {
				*text = change(*text)
			}
		}
	}
	for i := range r.Records {
		apply(&r.Records[i].Stream, &r.Records[i].Text)
	}
	for i := range r.Activities {
		a := &r.Activities[i]
		apply(&a.Sample, &a.Stream, &a.Thread, &a.Shape, &a.LastPartition.Value.Topic)
	}
	for _, excerpts := range [][]Excerpt{r.Context, r.Dumps, r.GC, r.Statistics} {
		for i := range excerpts {
			apply(&excerpts[i].Stream, &excerpts[i].Text)
		}
	}
}
