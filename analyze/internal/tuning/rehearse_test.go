package tuning

import (
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

func pairs(text string) map[string]string {
	values := map[string]string{}
	for pair := range strings.FieldsSeq(text) {
		key, value, _ := strings.Cut(pair, "=")
		values[key] = value
	}
	return values
}

func set(text string) Proposal  { return Proposal{Set: pairs(text)} }
func file(text string) Proposal { return Proposal{File: pairs(text)} }

func TestRehearse(t *testing.T) {
	steady := slow(java, each(700*ms), nil)
	tail := slow(java, sampled(map[time.Duration]int{100 * ms: 900, 7 * time.Second: 100}), nil)
	// At random, 500 of these take about 70 s: only a run of the slow ones explains an eviction.
	runs := slow(java, sampled(map[time.Duration]int{100 * ms: 9600, time.Second: 400}), nil)
	fixed := Input{Client: java, Remedy: Remedy{Change: NoneNeeded}, RecordTime: each(700 * ms), Settings: seen(numbers{clients.MaxPollRecords: 10})}
	pause := Input{Client: java, Remedy: Remedy{Change: LengthenSession}, LongestSilence: time.Minute}
	batching := slow(librdkafka, each(700*ms), nil)
	batching.LongestBatch = 400 * time.Second
	tests := []struct {
		name     string
		in       Input
		proposal Proposal
		want     diagnosis.Outcome
		says     string
	}{
		{"well inside", steady, set("max.poll.records=50"), diagnosis.Survives, "if max.poll.interval.ms is the assumed 300,000: a full batch takes 35 s"},
		{"just inside", steady, set("max.poll.records=428"), diagnosis.Survives, "narrowly"},
		{"just outside", steady, set("max.poll.records=429"), diagnosis.EvictedAgain, ""},
		{"a longer interval", steady, set("max.poll.interval.ms=800000"), diagnosis.Survives, ""},
		{"the blogs' advice", steady, set("session.timeout.ms=600000 request.timeout.ms=700000"), diagnosis.EvictedAgain, ""},
		{"an unrelated key", steady, set("fetch.min.bytes=1"), diagnosis.EvictedAgain, "no bearing on evictions: fetch.min.bytes"},
		{"no overflow", slow(java, each(time.Hour), nil), set("max.poll.records=2147483647"), diagnosis.EvictedAgain, ""},
		{"the mean fits and the tail does not", tail, set("max.poll.records=330"), diagnosis.EvictedAgain, "drawn from the recorded times"},
		{"a tail is not every record", tail, set("max.poll.records=100"), diagnosis.Survives, ""},
		{"slow records in runs", runs, set("max.poll.records=400"), diagnosis.EvictedAgain, ""},
		{"a bound proves failure", slow(java, RecordTime{}, numbers{clients.MaxPollRecords: 7}), Proposal{}, diagnosis.EvictedAgain, "at least"},
		{"a bound proves no success", slow(java, RecordTime{}, nil), set("max.poll.records=10"), diagnosis.CannotTell, "--record-time"},
		{"it may be stuck", Input{Client: java, Remedy: Remedy{Change: SizeBatchIfSlow}, RecordTime: each(700 * ms)}, set("max.poll.records=10"), diagnosis.CannotTell, "stuck"},
		{"it is stuck", Input{Remedy: WontFix("the handler never returns.").AtAnySpeed()}, set("max.poll.records=1"), diagnosis.NoSettingHelps, "never returns"},
		{"no cause", Input{Remedy: NotYet("")}, set("max.poll.records=1"), diagnosis.CannotTell, ""},
		{"a file keeps the fix", fixed, file("max.poll.records=10 my.own.key=1"), diagnosis.Survives, ""},
		{"a file drops the fix", fixed, file("group.id=orders"), diagnosis.EvictedAgain, "500 (assumed"},
		{"nothing to try", Input{Remedy: Remedy{Change: NoneNeeded}}, set("max.poll.records=1"), diagnosis.CannotTell, ""},
		{"a batch made in code", batching, set("max.poll.interval.ms=350000"), diagnosis.EvictedAgain, ""},
		{"and room for it", batching, set("max.poll.interval.ms=900000"), diagnosis.Survives, ""},
		{"librdkafka's session was below its default", slow(librdkafka, each(9*time.Second), numbers{clients.MaxPollInterval: 7000}),
			set("max.poll.interval.ms=20000"), diagnosis.Survives, ""},
		{"a session still too short", pause, set("session.timeout.ms=61000"), diagnosis.EvictedAgain, ""},
		{"a session long enough", pause, set("session.timeout.ms=120000"), diagnosis.Survives, ""},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			got, err := Rehearse(test.in, test.proposal)
			text := got.Summary + "\n" + strings.Join(got.Arithmetic, "\n")
			if err != nil || got.Outcome != test.want || !strings.Contains(text, test.says) {
				t.Errorf("got %s (error: %v), want %s and %q:\n%s", got.Outcome, err, test.want, test.says, text)
			}
		})
	}
}

func TestRehearseRefuses(t *testing.T) {
	tests := []struct {
		library   profile
		set, says string
	}{
		{java, "max.poll.record=5", "did you mean max.poll.records?"},
		{java, "spring.kafka.consumer.max-poll-records=5", "did you mean max.poll.records?"},
		{java, "colour=blue", `unknown consumer setting "colour"`},
		{java, "max.poll.records=0", "from 1 to"},
		{java, "max.poll.records=", "whole number"},
		{java, "max.poll.interval.ms=5m", "of milliseconds"},
		{java, "max.poll.interval.ms=2147483648", "2,147,483,647"},
		{java, "heartbeat.interval.ms=45000", "must be below session.timeout.ms"},
		{java, "group.protocol=new", "classic or consumer"},
		{java, "group.protocol=CONSUMER session.timeout.ms=60000", "the broker's to set"},
		{profile{Family: evidence.Java, Protocol: evidence.ProtocolConsumer}, "heartbeat.interval.ms=1000", "the broker's to set"},
		{profile{Family: evidence.Java, Version: clients.ParseVersion("0.10.0.1")}, "session.timeout.ms=60000", "must be below request.timeout.ms"},
		{profile{Family: evidence.Java, Version: clients.ParseVersion("0.10.0.1")}, "max.poll.interval.ms=60000", "has no setting"},
		{librdkafka, "max.poll.records=5", "librdkafka has no setting max.poll.records"},
		{librdkafka, "max.poll.interval.ms=30000", "must be at most max.poll.interval.ms"},
		{librdkafka, "max.poll.interval.ms=86400001", "86,400,000"},
	}
	for _, test := range tests {
		_, err := Rehearse(slow(test.library, each(700*ms), nil), set(test.set))
		if err == nil || !strings.Contains(err.Error(), test.says) {
			t.Errorf("%s: got %v, want %q", test.set, err, test.says)
		}
	}
}
