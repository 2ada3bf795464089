package logs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/ingest/internal/read/rdstats"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// maxStatisticsBytes bounds librdkafka's statistics as they were logged. The newest stay.
const maxStatisticsBytes = 8 << 20

// statisticsIn looks in the message too, where a JSON logger has put them in a string.
func statisticsIn(line *layout.Line) string {
	const shortest = 200 // its fixed fields alone are longer
	if len(line.Text) < shortest || !strings.Contains(line.Text, rdstats.Mark) {
		return ""
	}
	return cmp.Or(rdstats.In(line.Text), rdstats.In(line.Message))
}

// statisticsKeeper holds them undecoded until the log ends, as most will have been pushed out by then.
type statisticsKeeper struct {
	kept []Excerpt
	size int
}

func (k *statisticsKeeper) add(line *layout.Line, number int) {
	text := strings.Clone(statisticsIn(line))
	k.kept, k.size = append(k.kept, Excerpt{Line: number, Stream: strings.Clone(line.Stream), Text: text}), k.size+len(text)
	for k.size > maxStatisticsBytes {
		k.size -= len(k.kept[0].Text)
		k.kept[0] = Excerpt{}
		k.kept = k.kept[1:]
	}
}

func (k *statisticsKeeper) condensed(totals *Totals) (all []Excerpt) {
	for _, excerpt := range k.kept {
		var err error
		if excerpt.Text, err = rdstats.Condense(excerpt.Text); err == nil {
			all = append(all, excerpt)
			continue
		}
		totals.BadLines++
		totals.FirstBadLine = min(cmp.Or(totals.FirstBadLine, excerpt.Line), excerpt.Line)
	}
	return all
}

func readStatistics(r *Reduced, options ReadOptions) []evidence.Event {
	var set evidence.Set
	for _, excerpt := range r.Statistics {
		from := len(set.Events)
		part := format.Part{File: options.File, Host: options.Host, Text: excerpt.Text, FirstLine: options.line(excerpt.Line)}
		if _, err := rdstats.Statistics.Parse(part, &set); err != nil {
			continue // a producer's
		}
		for i := range set.Events[from:] {
			e := &set.Events[from+i]
			e.Origin, e.Stream = options.origin(excerpt.Line, e.Text), options.stream(excerpt.Stream)
		}
	}
	return set.Events
}

// thinStatistics drops every other one of each stream, while enough stay to show a trend.
func thinStatistics(all []Excerpt) []Excerpt {
	later := map[string]int{}
	for _, excerpt := range all {
		later[excerpt.Stream]++
	}
	return slices.DeleteFunc(all, func(excerpt Excerpt) bool {
		later[excerpt.Stream]--
		return later[excerpt.Stream] > exactItems && later[excerpt.Stream]%2 == 1
	})
}
