package envelope

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/internal/human"
)

// notes are what reading an export showed about the export itself.
type notes struct {
	page    fields // what the last JSON document says beside its entries
	entries int
	damage  string

	misfits, textless, undated tally
}

type tally struct{ count, firstLine int }

func (t *tally) add(line int) { t.count, t.firstLine = t.count+1, cmp.Or(t.firstLine, line) }

func (r *reading) warnings() (all []string) {
	warn := func(when bool, text string, values ...any) {
		if when {
			all = append(all, fmt.Sprintf(text, values...))
		}
	}
	missing := "the onset or the end"
	if r.batch.isNewestFirst() {
		missing = "the onset"
	}
	short := r.stopsShort()
	warn(short != "", "%s, so %s may be missing; export again with a higher limit, or in shorter spans", short, missing)
	warn(r.notes.damage != "", "%s", r.notes.damage)
	for _, bad := range []struct {
		tally
		what string
	}{
		{r.notes.misfits, "left out %s that did not fit the rest"},
		{r.notes.textless, "left out %s with no message"},
		{r.notes.undated, "the time of %s could not be read, and that of the row before was used"},
	} {
		warn(bad.count > 0, bad.what+"; the first is on line %d", human.Count(bad.count, "row"), bad.firstLine)
	}
	const advice = "can't be told apart; export it with the pod's name"
	warn(!r.subjects.pods && !r.subjects.hosts, "it names no pod, so the replicas "+advice)
	warn(!r.subjects.pods && r.subjects.hosts, "it names hosts but no pod, so replicas on one host "+advice)
	warn(r.batch.printer.usedAssumed && r.options.Zone == nil, "its times name no zone, and were read as UTC; --timezone can give one")
	named := r.options.MessageColumn
	warn(named != "" && r.message[0] != columnName(named), "it has no column %q, so %q was read", named, r.message[0])
	return all
}

var lineLimit = regexp.MustCompile(`Line limit: \W*(\d+) (reached|\(\d+ )`)

// stopsShort says why an export seems to hold less than its query found.
func (r *reading) stopsShort() string {
	page, held := &r.notes.page, r.notes.entries
	found, _ := cells.Float(page.first(names("total.value", "total", "statistics.recordsMatched")))
	failedShards, _ := cells.Float(page.first(names("_shards.failed")))
	switch limit := lineLimit.FindStringSubmatch(r.above); {
	case limit != nil && limit[2] == "reached":
		return "it stops at Grafana's limit of " + limit[1] + " lines"
	case int(found) > held:
		return fmt.Sprintf("it holds %s of the %s entries that were found", human.Number(held), human.Number(int(found)))
	case page.first(names("total.relation")) == "gte" && int(found) == held:
		return "more entries were found than the " + human.Number(held) + " that it holds"
	case page.first(names("nextToken", "nextPageToken", "meta.page.after")) != "":
		return "it ends with the token of a further page"
	case page.first(names("timed_out")) == "true", failedShards > 0,
		slices.Contains([]string{"Scheduled", "Running", "Failed", "Cancelled", "Timeout"}, page.first(names("status"))):
		return "its search did not finish"
	case limit == nil && found == 0 && slices.Contains(r.platform.caps, held):
		return fmt.Sprintf("it has exactly %s entries, a limit at which %s stops", human.Number(held), r.platform.name)
	}
	return ""
}
