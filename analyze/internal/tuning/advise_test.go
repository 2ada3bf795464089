package tuning

import (
	"maps"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/client"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

const ms = time.Millisecond

type (
	numbers = map[string]int64
	profile = client.Profile
)

func seen(values numbers) map[string]Value {
	settings := map[string]Value{}
	for key, number := range values {
		settings[key] = Value{Number: number, Provenance: diagnosis.Seen}
	}
	return settings
}

func each(d time.Duration) RecordTime { return RecordTime{Mean: d, Source: "--record-time"} }

func sampled(counts map[time.Duration]int) RecordTime {
	r := RecordTime{Source: "timing lines"}
	for d, count := range counts {
		for range count {
			r.Samples.Add(d)
		}
	}
	return r
}

func slow(library profile, r RecordTime, settings numbers) Input {
	return Input{Cause: diagnosis.SlowProcessing, Client: library, RecordTime: r, Settings: seen(settings)}
}

func recommended(t diagnosis.Tuning) numbers {
	values := numbers{}
	for key, setting := range t.Settings {
		if setting.Recommended != nil {
			values[key] = *setting.Recommended
		}
	}
	return values
}

func prose(t diagnosis.Tuning) string {
	return t.Summary + "\n" + strings.Join(t.Arithmetic, "\n") + "\n" + strings.Join(t.Caveats, "\n")
}

var librdkafka = profile{Family: evidence.Librdkafka}

func TestAdvise(t *testing.T) {
	session := func(library profile, silence time.Duration, settings numbers) Input {
		return Input{Cause: diagnosis.SessionTimeout, Client: library, LongestSilence: silence, Settings: seen(settings)}
	}
	poll := func(records, interval int64) numbers {
		return numbers{client.MaxPollRecords: records, client.MaxPollInterval: interval}
	}
	tests := []struct {
		name string
		in   Input
		want numbers // empty if tuning does not help
		says string
	}{
		{"records go first", slow(profile{}, each(700*ms), nil), poll(200, 300_000), "500 records × 700 ms = 350 s, over the 300 s limit"},
		{"defaults are called assumed", slow(profile{}, each(700*ms), nil), poll(200, 300_000), "max.poll.records is 500 (assumed"},
		{"the stale advice is named", slow(profile{}, each(700*ms), nil), poll(200, 300_000), "Raising session.timeout.ms or request.timeout.ms"},
		{"jitter is no tail", slow(profile{}, sampled(map[time.Duration]int{690 * ms: 300, 720 * ms: 190, 850 * ms: 10, 1100 * ms: 1}), nil), poll(200, 300_000), "Second choice"},
		{"a tail sets the size", slow(profile{}, sampled(map[time.Duration]int{100 * ms: 900, 7 * time.Second: 100}), nil), poll(20, 300_000), "99% take up to 7 s"},
		{"one outlier is budgeted once", slow(profile{}, sampled(map[time.Duration]int{500 * ms: 9999, 100 * time.Second: 1}), nil), poll(90, 300_000), "for the slowest"},
		{"one record does not fit", slow(profile{}, each(400*time.Second), nil), poll(1, 900_000), "no batch is small enough"},
		{"a bound gives a small value", slow(profile{}, RecordTime{}, nil), poll(10, 300_000), "at least 600 ms"},
		{"a bound on a small batch", slow(profile{}, RecordTime{}, numbers{client.MaxPollRecords: 10}), poll(1, 300_000), "measure again"},
		{"a bound on one record", slow(profile{}, RecordTime{}, numbers{client.MaxPollRecords: 1}), poll(1, 600_000), "has a price"},
		{"times that explain no eviction", slow(profile{}, each(5*ms), nil), poll(10, 300_000), "does not account for"},
		{"times that explain most of it", slow(profile{}, each(580*ms), nil), poll(200, 300_000), "580 ms of it"},
		{"slow or stuck", Input{Cause: diagnosis.PollTimeout}, poll(10, 300_000), "if it is stuck, no setting will"},
		{"Streams polls 1000", slow(profile{Framework: evidence.Streams}, each(400*ms), nil), poll(300, 300_000), "1,000 records × 400 ms"},
		{"the request timeout follows on 1.1", slow(profile{Version: client.ParseVersion("1.1.1")}, each(400*time.Second), nil),
			numbers{client.MaxPollRecords: 1, client.MaxPollInterval: 900_000, client.RequestTimeout: 905_000}, "so it follows"},
		{"and not on 2.0", slow(profile{Version: client.ParseVersion("2.0.0-cp1")}, each(400*time.Second), nil), poll(1, 900_000), ""},
		{"0.10.0 is held to the session", slow(profile{Version: client.ParseVersion("0.10.0.1")}, each(700*ms), nil), numbers{client.MaxPollRecords: 20, client.SessionTimeout: 30_000}, "from no limit to 20"},
		{"0.9 has only the session", slow(profile{Version: client.ParseVersion("0.9.0.1")}, each(40*time.Second), nil), numbers{client.SessionTimeout: 120_000, client.RequestTimeout: 125_000}, "group.max.session.timeout.ms"},
		{"librdkafka has no records", slow(librdkafka, each(400*time.Second), nil), numbers{client.MaxPollInterval: 900_000}, ""},
		{"librdkafka ran, so its session was no longer than its interval", slow(librdkafka, each(9*time.Second), numbers{client.MaxPollInterval: 7000}),
			numbers{client.MaxPollInterval: 20_000}, "from 7,000 to 20,000"},
		{"librdkafka batches in code", slow(librdkafka, each(700*ms), nil), numbers{client.MaxPollInterval: 300_000}, "at most 200 records between two polls"},
		{"librdkafka stops at a day", slow(librdkafka, each(20*time.Hour), nil), numbers{}, "another thread"},
		{"sarama has no limit", slow(profile{Family: evidence.Sarama}, each(time.Second), nil), numbers{}, "no poll limit"},
		{"a short session", session(profile{}, 0, numbers{client.SessionTimeout: 6000}),
			numbers{client.MaxPollRecords: 500, client.MaxPollInterval: 300_000, client.SessionTimeout: 45_000, client.HeartbeatInterval: 3000}, "really died"},
		{"librdkafka's interval follows the session", session(librdkafka, 50*time.Second, numbers{client.MaxPollInterval: 60_000}),
			numbers{client.MaxPollInterval: 120_000, client.SessionTimeout: 120_000, client.HeartbeatInterval: 3000}, "refuses"},
		{"a generous session", session(profile{}, 0, nil), numbers{}, "already generous"},
		{"KIP-848 refuses session settings", session(profile{Protocol: evidence.ProtocolConsumer}, time.Minute, nil), numbers{}, "set on the broker"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			got := Advise(test.in)
			if diff := cmp.Diff(test.want, recommended(got)); diff != "" {
				t.Errorf("recommended settings (-want +got):\n%s", diff)
			}
			if got.Helps != (len(test.want) > 0) || !strings.Contains(prose(got), test.says) {
				t.Errorf("helps = %v, and it should say %q:\n%s", got.Helps, test.says, prose(got))
			}
		})
	}
}

func TestOtherCausesGetNoValues(t *testing.T) {
	causes := maps.Clone(noSetting)
	maps.Copy(causes, undecided)
	for cause := range causes {
		got := Advise(Input{Cause: cause, RecordTime: each(700 * ms)})
		if got.Helps || got.Snippet != nil || len(recommended(got)) > 0 || *got.Settings[client.MaxPollRecords].Current != 500 {
			t.Errorf("%s: got %+v", cause, got)
		}
	}
}

func TestSnippet(t *testing.T) {
	tests := []struct {
		library profile
		want    string
	}{
		{profile{}, "max.poll.records=1\nmax.poll.interval.ms=900000\n"},
		{profile{Framework: evidence.Spring},
			"spring:\n  kafka:\n    consumer:\n      max-poll-records: 1\n      properties:\n        max.poll.interval.ms: 900000\n"},
		{profile{Form: evidence.SpringProperties},
			"spring.kafka.consumer.max-poll-records=1\nspring.kafka.consumer.properties.max.poll.interval.ms=900000\n"},
		{profile{Framework: evidence.Streams}, "consumer.max.poll.records=1\nconsumer.max.poll.interval.ms=900000\n"},
		{profile{Framework: evidence.Connect},
			"{\n  \"consumer.override.max.poll.records\": \"1\",\n  \"consumer.override.max.poll.interval.ms\": \"900000\"\n}\n"},
		{librdkafka, "max.poll.interval.ms=900000\n"},
		{profile{Family: evidence.KafkaPython}, "max_poll_records=1,\nmax_poll_interval_ms=900000,\n"},
		{profile{Family: evidence.KafkaJS}, "sessionTimeout: 900000,\n"},
	}
	for _, test := range tests {
		if got := Advise(slow(test.library, each(400*time.Second), nil)).Snippet.Text; got != test.want {
			t.Errorf("%+v: got\n%s\nwant\n%s", test.library, got, test.want)
		}
	}
}

// Whatever the incident, its own settings fail the rehearsal, and measured advice passes it.
func TestAdviceSurvivesItsOwnRehearsal(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	clients := []profile{{}, {Version: client.ParseVersion("0.10.0.0")}, {Version: client.ParseVersion("1.0.2")}, {Protocol: evidence.ProtocolConsumer}, {Family: evidence.KafkaPython}}
	for range 150 {
		usual := time.Duration(1+random.IntN(3000)) * ms
		times := sampled(map[time.Duration]int{usual: 300, usual*time.Duration(1+random.IntN(200)) + 1: random.IntN(40)})
		in := slow(clients[random.IntN(len(clients))], times, numbers{client.MaxPollRecords: 1 + random.Int64N(300), client.MaxPollInterval: 5000 + random.Int64N(60_000)})
		if got, err := Rehearse(in, Proposal{}); err != nil || got.Outcome != diagnosis.EvictedAgain {
			t.Fatalf("%+v unchanged: %+v, %v", in, got, err)
		}
		advice := Advise(in)
		set := map[string]string{}
		for key, value := range recommended(advice) {
			set[key] = strconv.FormatInt(value, 10)
		}
		want := diagnosis.Survives
		if in.unexplained() {
			want = diagnosis.CannotTell
		}
		if got, err := Rehearse(in, Proposal{Set: set}); err != nil || got.Outcome != want {
			t.Fatalf("after this advice:\n%s\ngot %+v, %v", prose(advice), got, err)
		}
	}
}
