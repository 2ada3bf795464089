package thin

import "github.com/lagmortem/lagmortem/internal/evidence"

type thinner struct {
	keepOneIn     int
	seen, dropped int
	more          bool // a larger keepOneIn would drop more
}

func (t *thinner) thinSet(set *evidence.Set) {
	for _, kind := range evidence.Kinds {
		if kind.Fewest > 0 {
			t.thinList(kind, kind.In(set))
		}
	}
}

// thinList keeps, of each series, the first sample, the last two, every nth, and both sides of each change.
func (t *thinner) thinList(kind evidence.Kind, samples evidence.List) {
	keep := make([]bool, samples.Len())
	for _, indexes := range seriesIn(kind, samples) {
		widestStep := len(indexes) / kind.Fewest
		step := max(1, min(t.keepOneIn, widestStep))
		t.more = t.more || widestStep > t.keepOneIn
		for n, i := range indexes {
			keep[i] = n%step == 0 || n >= len(indexes)-2
			if n > 0 && samples.Changed(indexes[n-1], i) {
				keep[indexes[n-1]], keep[i] = true, true
			}
		}
	}
	samples.Keep(func(i int) bool { return keep[i] })
	t.seen, t.dropped = t.seen+len(keep), t.dropped+len(keep)-samples.Len()
}

type series struct {
	subject evidence.Subject
	name    string
}

func seriesIn(kind evidence.Kind, samples evidence.List) map[series][]int {
	all := map[series][]int{}
	for i := range samples.Len() {
		key := series{name: samples.Series(i)}
		if kind.About != evidence.AboutGroup {
			key.subject = samples.Origin(i).Subject
		}
		all[key] = append(all[key], i)
	}
	return all
}
