package logs

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"
)

// timedHours is a constructed log with a timing line and a join every ten seconds.
func timedHours(hours int, last string) string {
	var log strings.Builder
	at := time.Date(2024, 5, 1, 0, 0, 0, 0, time.UTC)
	for i := range hours * 360 {
		at = at.Add(10 * time.Second)
		fmt.Fprintf(&log, "%s.000 [a-C-1] INFO a.B - Order %d took %d ms\n", at.Format(time.DateTime), i, 600+i%100)
		fmt.Fprintf(&log, "%s.001 [a-C-1] INFO a.B - [Consumer clientId=c, groupId=g] (Re-)joining group\n", at.Format(time.DateTime))
	}
	return log.String() + at.Format(time.DateTime) + ".002 [a-C-1] " + last + "\n"
}

func TestCoarseningKeepsCountsWhicheverWayItGoes(t *testing.T) {
	text := timedHours(2, "INFO a.B - Done")
	whole, atOnce, stepwise := ReduceWhole(text), ReduceWhole(text), ReduceWhole(text)
	atOnce.Coarsen(6)
	for level := range 7 {
		stepwise.Coarsen(level)
	}
	if !reflect.DeepEqual(atOnce, stepwise) {
		t.Error("the result depends on the steps, and so on the order of the files")
	}
	lines := func(r *Reduced) (count int) {
		for i := range r.Records {
			count += r.Records[i].count()
		}
		for i := range r.Activities {
			count += r.Activities[i].count()
		}
		return count
	}
	if lines(atOnce) != lines(whole) || atOnce.Size() > whole.Size()/20 {
		t.Errorf("%d lines in %d bytes became %d in %d", lines(whole), whole.Size(), lines(atOnce), atOnce.Size())
	}

	troubled := ReduceWhole(timedHours(2, "WARN a.B - [Consumer clientId=c, groupId=g] consumer poll timeout has expired."))
	if troubled.Coarsen(6); troubled.Size() < 5*atOnce.Size() {
		t.Errorf("a log with an eviction keeps %d bytes, and a calm one %d", troubled.Size(), atOnce.Size())
	}
}
