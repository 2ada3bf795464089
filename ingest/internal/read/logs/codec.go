package logs

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/lagmortem/lagmortem/internal/parallel"
)

// item is one line of the encoding. Exactly one field is set.
type item struct {
	Totals     *Totals   `json:"log,omitempty"`
	Record     *Record   `json:"record,omitempty"`
	Activity   *Activity `json:"activity,omitempty"`
	Context    *Excerpt  `json:"context,omitempty"`
	Dump       *Excerpt  `json:"thread_dump,omitempty"`
	GC         *Excerpt  `json:"gc,omitempty"`
	Statistics *Excerpt  `json:"statistics,omitempty"`
	Places     Places    `json:"places,omitempty"`
}

// Encode writes JSON Lines: the totals, then a line for each thing kept.
func (r *Reduced) Encode() (string, error) {
	items := []item{{Totals: &r.Totals}}
	for i := range r.Records {
		items = append(items, item{Record: &r.Records[i]})
	}
	for i := range r.Activities {
		items = append(items, item{Activity: &r.Activities[i]})
	}
	for i := range r.Context {
		items = append(items, item{Context: &r.Context[i]})
	}
	for i := range r.Dumps {
		items = append(items, item{Dump: &r.Dumps[i]})
	}
	for i := range r.GC {
		items = append(items, item{GC: &r.GC[i]})
	}
	for i := range r.Statistics {
		items = append(items, item{Statistics: &r.Statistics[i]})
	}
	if len(r.Places) > 0 {
		items = append(items, item{Places: r.Places})
	}
	var data strings.Builder
	data.Grow(r.Size() * 5 / 4) // with its keys and escapes
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	for _, it := range items {
		if err := encoder.Encode(it); err != nil {
			return "", err
		}
	}
	return data.String(), nil
}

// Decode reads what Encode wrote. It passes over lines of kinds that it doesn't know.
func Decode(data string) (*Reduced, error) {
	type decoded struct {
		item
		err error
	}
	lines := strings.Split(strings.TrimSpace(data), "\n")
	r := &Reduced{}
	for i, it := range parallel.MapBatches(lines, recordsInBatch, func(line string) (d decoded) {
		d.err = json.Unmarshal([]byte(line), &d.item)
		return d
	}) {
		switch {
		case it.err != nil:
			return nil, fmt.Errorf("line %d of a reduced log: %w", i+1, it.err)
		case it.Totals != nil:
			r.Totals = *it.Totals
		case i == 0:
			return nil, errors.New("a reduced log must start with its totals")
		case it.Record != nil:
			r.Records = append(r.Records, *it.Record)
		case it.Activity != nil:
			r.Activities = append(r.Activities, *it.Activity)
		case it.Context != nil:
			r.Context = append(r.Context, *it.Context)
		case it.Dump != nil:
			r.Dumps = append(r.Dumps, *it.Dump)
		case it.Statistics != nil:
			r.Statistics = append(r.Statistics, *it.Statistics)
		case it.Places != nil:
			r.Places = it.Places
		case it.GC != nil:
			r.GC = append(r.GC, *it.GC)
		}
	}
	return r, nil
}
