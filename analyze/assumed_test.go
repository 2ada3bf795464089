package analyze_test

import (
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/analyze"
	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// A process that has run for days has no config dump in its log. What a recording's dump says is then the truth to check against.

func withoutSettings(set *evidence.Set) *evidence.Set {
	less := *set
	less.Settings, less.Events = nil, slices.Clone(set.Events)
	for i := range less.Events {
		less.Events[i].Limit = 0
	}
	return &less
}

func TestWithoutSettingsNothingAssumedPassesForAFact(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording) {
		if len(r.set.Settings) == 0 {
			return
		}
		truth, less := r.verdictOn(r.set), withoutSettings(r.set)
		checkAgainstTruth(t, r, truth, r.verdictOn(less))
		if truth.Tuning.Helps {
			less.Activities = nil
			t.Run("nor record lines", func(t *testing.T) { checkAgainstTruth(t, r, truth, r.verdictOn(less)) })
		}
	})
}

func checkAgainstTruth(t *testing.T, r recording, truth, got diagnosis.Group) {
	t.Helper()
	const leeway = 0.15 // of a measurement
	said, advised := wholeText(t, got), map[string]string{}
	for key, setting := range got.Tuning.Settings {
		if setting.Recommended != nil && (setting.Pinned || *setting.Recommended != *setting.Current) {
			advised[key] = strconv.FormatInt(*setting.Recommended, 10)
		}
		actual, known := truth.Tuning.Settings[key]
		if !known || setting.Current == nil || *setting.Current == *actual.Current {
			continue
		}
		off := math.Abs(float64(*setting.Current)/float64(*actual.Current) - 1)
		if setting.Provenance != diagnosis.Assumed && (setting.Provenance != diagnosis.Measured || off > leeway) {
			t.Errorf("%s is %d (%s), and was really %d", key, *setting.Current, setting.Provenance, *actual.Current)
		}
		if found := unmarked(said, key, *setting.Current); found != "" {
			t.Errorf("%s was really %d, yet: %s", key, *actual.Current, found)
		}
		if setting.Provenance == diagnosis.Assumed && strings.Contains(said, "stops the evictions") {
			t.Errorf("a promise rests on an assumed %s", key)
		}
	}
	if ms, actual := got.Tuning.RecordTimeMS, truth.Tuning.RecordTimeMS; ms != nil && actual != nil && !truth.Tuning.RecordTimeIsBound {
		if ratio := *ms / *actual; ratio > 1+2*leeway || ratio < 1-2*leeway && !got.Tuning.RecordTimeIsBound {
			t.Errorf("a record takes %.0f ms by %s, and really %.0f ms", *ms, got.Tuning.RecordTimeSource, *actual)
		}
	}
	if len(advised) > 0 && truth.Verdict.Cause == diagnosis.SlowProcessing {
		rehearsals, err := analyze.WhatIf(evidence.Seal(r.set), analyze.Proposal{Set: advised})
		for _, rehearsal := range rehearsals {
			if rehearsal.Group == truth.Group && rehearsal.Outcome != diagnosis.Survives && !truth.Tuning.RecordTimeIsBound {
				t.Errorf("with %v: %s", advised, rehearsal.Summary)
			}
		}
		if err != nil {
			t.Errorf("with %v: %v", advised, err)
		}
	}
}

// wholeText is all that any report draws on, the charts and the timeline too.
func wholeText(t *testing.T, g diagnosis.Group) string {
	t.Helper()
	text, err := json.Marshal(g)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// unmarked finds a setting's value in a sentence that does not say how it is known.
func unmarked(text, key string, value int64) string {
	words := `\b` + human.Number(value) + `(?: records)? ×`
	if key != clients.MaxPollRecords {
		length := human.Duration(time.Duration(value) * time.Millisecond)
		words = `(?:[Ll]imit|interval|timeout|session)[^".]{0,12}\b` + length + `|\b` + length + ` (?:limit|allowed|without a poll)`
	}
	marks := regexp.MustCompile(`assumed|about|measured|Advised|As advised|then takes`)
	for _, found := range regexp.MustCompile(`[^"]*(?:`+words+`)`).FindAllString(text, -1) {
		if !marks.MatchString(found) {
			return found
		}
	}
	return ""
}

func TestTheBatchSizeIsMeasured(t *testing.T) {
	// Batches of 100 records at 700 ms each, against a limit of 20 s.
	cycles := func(work, ending func(start float64) string) string {
		var log string
		for i := range 3 {
			start := float64(72 * i)
			lines := strings.SplitAfter(joins(start, i+1)+work(start+0.7)+evicted(start+20.2)+ending(start+70.5), "\n")
			slices.SortStableFunc(lines, func(a, b string) int { return strings.Compare(a[:min(len(a), 23)], b[:min(len(b), 23)]) })
			log += strings.Join(lines, "") + commitFails(start+70.6)
		}
		return log
	}
	nothing := func(float64) string { return "" }
	each := func(thread string, count int, gap float64) func(float64) string {
		return func(start float64) (lines string) {
			for i := range count {
				lines += appLine(start+gap*float64(i), thread, "INFO", "enriched customer "+strconv.Itoa(i))
			}
			return lines
		}
	}
	threadless := func(log string) string {
		return regexp.MustCompile(`(?m)^(\S+ \S+) \[.*?\]`).ReplaceAllString(log, "$1")
	}
	for name, test := range map[string]struct {
		log  string
		want int64 // 0 if it can't be known
	}{
		"record lines":           {cycles(each(pollThread, 100, 0.7), nothing), 100},
		"lines without a thread": {threadless(cycles(each(pollThread, 100, 0.7), nothing)), 100},
		"a timer's lines":        {threadless(cycles(each(pollThread, 69, 1.02), nothing)), 0},
		"a count in the log": {cycles(nothing, func(at float64) string {
			return appLine(at, pollThread, "INFO", "Processed 100 records in 70 s")
		}), 100},
		"offsets read again": {cycles(func(at float64) string {
			return clientLine(at-0.6, pollThread, "INFO", "Setting offset for partition orders-0 to the committed offset FetchPosition{offset=900}")
		}, func(at float64) string {
			return clientLine(at, pollThread, "ERROR",
				"Offset commit failed on partition orders-0 at offset 1000: The coordinator is not aware of this member.")
		}), 100},
		"nothing": {cycles(nothing, nothing), 0},
	} {
		got := diagnosed(files{"app.log": test.log}.load(t))
		records, limit := got.Tuning.Settings[clients.MaxPollRecords], got.Tuning.Settings[clients.MaxPollInterval]
		if measured := records.Provenance == diagnosis.Measured; measured != (test.want > 0) || measured && *records.Current != test.want {
			t.Errorf("%s: the batch is %d (%s)", name, *records.Current, records.Provenance)
		}
		if limit.Provenance != diagnosis.Measured || *limit.Current != 20_000 || records.Recommended == nil || *records.Recommended*700 > 10_000 {
			t.Errorf("%s: the limit is %d (%s): %s", name, *limit.Current, limit.Provenance, got.Tuning.Summary)
		}
		if promised := strings.Contains(everythingSaid(got), "stops the evictions"); promised && test.want == 0 {
			t.Errorf("%s: a promise rests on an assumed batch", name)
		}
	}
}

func TestALineForEveryFifthRecordMeasuresNothing(t *testing.T) {
	// Ten records a second until second 60. Then batches of 50 at 800 ms each, against a limit of 20 s.
	incident := func(every int) diagnosis.Tuning {
		lines := func(start, each float64, records int) (log string) {
			for i := every; i <= records; i += every {
				log += appLine(start+each*float64(i), pollThread, "INFO", "enriched customer "+strconv.Itoa(i))
			}
			return log
		}
		log := joins(0, 1) + lines(0, 0.1, 600)
		for i := range 3 {
			start := float64(61 + 42*i)
			batch := strings.SplitAfter(joins(start, i+2)+lines(start, 0.8, 50)+evicted(start+20.2), "\n")
			slices.SortStableFunc(batch, func(a, b string) int { return strings.Compare(a[:min(len(a), 23)], b[:min(len(b), 23)]) })
			log += strings.Join(batch, "") + commitFails(start+40.1)
		}
		lag := watch(190, func(s int) []row { return []row{{10 * min(s, 60), 10*s + 2, 0}} })
		return diagnosed(files{"app.log": log, "lag.txt": lag}.load(t)).Tuning
	}
	if got := incident(1); *got.Settings[clients.MaxPollRecords].Current != 50 || math.Abs(*got.RecordTimeMS-800) > 50 {
		t.Errorf("with every line: %s", strings.Join(got.Arithmetic, "\n"))
	}
	if got := incident(5); got.Settings[clients.MaxPollRecords].Provenance != diagnosis.Assumed || got.RecordTimeMS != nil {
		t.Errorf("with every fifth: %s", strings.Join(got.Arithmetic, "\n"))
	}
}

func TestTheBatchSizeIsMeasuredFromCommits(t *testing.T) {
	got := diagnosed(files{
		"app.log": joins(0, 1),
		"lag.txt": watch(400, func(s int) []row { return []row{{1000 + 100*(s/70), 2000 + 8*s, 0}} }),
	}.load(t)).Tuning.Settings[clients.MaxPollRecords]
	if got.Provenance != diagnosis.Measured || *got.Current != 100 {
		t.Errorf("the batch is %d (%s)", *got.Current, got.Provenance)
	}
}

func TestARangeOfOffsetsSaysThatItsBatchIsAssumed(t *testing.T) {
	falls := func(second float64, member int) string {
		resumes := clientLine(second, pollThread, "INFO", "Setting offset for partition orders-0 to the committed offset FetchPosition{offset=900}")
		renamed := strings.NewReplacer("orders-1", "orders-"+strconv.Itoa(member), pollThread, "worker-"+strconv.Itoa(member))
		return renamed.Replace(joins(second, member) + resumes + evicted(second+300))
	}
	got := diagnosed(files{"app.log": falls(0, 1) + falls(305, 2) + falls(610, 3) + appLine(3000, "http-1", "INFO", "GET /health")}.load(t))
	mustSay(t, got, "offsets 900 to 1399 of orders-0 (for a batch of an assumed 500 records)")
}
