package tuning

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

const ms = time.Millisecond

type (
	numbers = map[string]int64
	profile = clients.Profile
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
	return Input{Remedy: Remedy{Change: SizeBatch}, Client: library, RecordTime: r, Settings: seen(settings)}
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

var java, librdkafka = profile{Family: evidence.Java}, profile{Family: evidence.Librdkafka}

func TestAdvise(t *testing.T) {
	session := func(library profile, silence time.Duration, settings numbers) Input {
		return Input{Remedy: Remedy{Change: LengthenSession}, Client: library, LongestSilence: silence, Settings: seen(settings)}
	}
	poll := func(records, interval int64) numbers {
		return numbers{clients.MaxPollRecords: records, clients.MaxPollInterval: interval}
	}
	usual := poll(500, 300_000)
	tests := []struct {
		name string
		in   Input
		want numbers // empty if tuning does not help
		says string
	}{
		{"records go first", slow(java, each(700*ms), usual), poll(200, 300_000), "500 records × 700 ms = 350 s, over the 300 s limit"},
		{"defaults are called assumed", slow(java, each(700*ms), nil), poll(200, 300_000), "max.poll.records is 500 (assumed"},
		{"the stale advice is named", slow(java, each(700*ms), nil), poll(200, 300_000), "Raising session.timeout.ms or request.timeout.ms"},
		{"jitter is no tail", slow(java, sampled(map[time.Duration]int{690 * ms: 300, 720 * ms: 190, 850 * ms: 10, 1100 * ms: 1}), usual), poll(200, 300_000), "Second choice"},
		{"a tail sets the size", slow(java, sampled(map[time.Duration]int{100 * ms: 900, 7 * time.Second: 100}), nil), poll(20, 300_000), "99% take up to 7 s"},
		{"one outlier is budgeted once", slow(java, sampled(map[time.Duration]int{500 * ms: 9999, 100 * time.Second: 1}), nil), poll(90, 300_000), "for the slowest"},
		{"one record does not fit", slow(java, each(400*time.Second), nil), poll(1, 900_000), "no batch is small enough"},
		{"a bound gives a small value", slow(java, RecordTime{}, usual), poll(10, 300_000), "at least 600 ms"},
		{"no bound comes from assumed settings", slow(java, RecordTime{}, nil), poll(10, 300_000), "does not show how long one record"},
		{"a short limit and an assumed batch", slow(java, RecordTime{}, numbers{clients.MaxPollInterval: 20_000}), poll(1, 20_000), "check that"},
		{"an assumed limit is set", slow(java, each(700*ms), nil), poll(200, 300_000), "set max.poll.interval.ms to 300,000"},
		{"an unknown client gets no batch setting", slow(profile{}, RecordTime{}, nil), numbers{clients.MaxPollInterval: 600_000}, "if the client has"},
		{"a bound on a small batch", slow(java, RecordTime{}, numbers{clients.MaxPollRecords: 10}), poll(1, 300_000), "measure again"},
		{"a bound on one record", slow(java, RecordTime{}, numbers{clients.MaxPollRecords: 1}), poll(1, 600_000), "has a price"},
		{"times that explain no eviction", slow(java, each(5*ms), nil), poll(10, 300_000), "does not account for"},
		{"times that explain most of it", slow(java, each(580*ms), usual), poll(200, 300_000), "580 ms of it"},
		{"slow or stuck", Input{Client: java, Remedy: Remedy{Change: SizeBatchIfSlow}}, poll(10, 300_000), "if it is stuck, no setting will"},
		{"Streams polls 1000", slow(profile{Family: evidence.Java, Framework: evidence.Streams}, each(400*ms), nil), poll(300, 300_000), "1,000 records × 400 ms"},
		{"the request timeout follows on 1.1", slow(profile{Family: evidence.Java, Version: clients.ParseVersion("1.1.1")}, each(400*time.Second), nil),
			numbers{clients.MaxPollRecords: 1, clients.MaxPollInterval: 900_000, clients.RequestTimeout: 905_000}, "so it follows"},
		{"and not on 2.0", slow(profile{Family: evidence.Java, Version: clients.ParseVersion("2.0.0-cp1")}, each(400*time.Second), nil), poll(1, 900_000), ""},
		{"0.10.0 is held to the session", slow(profile{Family: evidence.Java, Version: clients.ParseVersion("0.10.0.1")}, each(700*ms), nil), numbers{clients.MaxPollRecords: 20, clients.SessionTimeout: 30_000}, "Set max.poll.records to 20"},
		{"0.9 has only the session", slow(profile{Family: evidence.Java, Version: clients.ParseVersion("0.9.0.1")}, each(40*time.Second), nil), numbers{clients.SessionTimeout: 120_000, clients.RequestTimeout: 125_000}, "group.max.session.timeout.ms"},
		{"librdkafka has no records", slow(librdkafka, each(400*time.Second), nil), numbers{clients.MaxPollInterval: 900_000}, ""},
		{"librdkafka ran, so its session was no longer than its interval", slow(librdkafka, each(9*time.Second), numbers{clients.MaxPollInterval: 7000}),
			numbers{clients.MaxPollInterval: 20_000}, "from 7,000 to 20,000"},
		{"librdkafka batches in code", slow(librdkafka, each(700*ms), nil), numbers{clients.MaxPollInterval: 300_000}, "at most 200 records between two polls"},
		{"librdkafka stops at a day", slow(librdkafka, each(20*time.Hour), nil), numbers{}, "another thread"},
		{"sarama has no limit", slow(profile{Family: evidence.Sarama}, each(time.Second), nil), numbers{}, "no poll limit"},
		{"a short session", session(java, 0, numbers{clients.SessionTimeout: 6000}),
			numbers{clients.MaxPollRecords: 500, clients.MaxPollInterval: 300_000, clients.SessionTimeout: 45_000, clients.HeartbeatInterval: 3000}, "really died"},
		{"librdkafka's interval follows the session", session(librdkafka, 50*time.Second, numbers{clients.MaxPollInterval: 60_000}),
			numbers{clients.MaxPollInterval: 120_000, clients.SessionTimeout: 120_000, clients.HeartbeatInterval: 3000}, "refuses"},
		{"a generous session", session(java, 0, numbers{clients.SessionTimeout: 45_000}), numbers{}, "already generous"},
		{"an assumed session", session(java, 0, nil), numbers{}, "if it is lower, raise it to 45,000"},
		{"an assumed heartbeat", session(java, time.Minute, numbers{clients.SessionTimeout: 6000}),
			numbers{clients.MaxPollRecords: 500, clients.MaxPollInterval: 300_000, clients.SessionTimeout: 120_000, clients.HeartbeatInterval: 3000},
			"an assumed 40 heartbeats"},
		{"KIP-848 refuses session settings", session(profile{Family: evidence.Java, Protocol: evidence.ProtocolConsumer}, time.Minute, nil), numbers{}, "set on the broker"},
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
	for _, remedy := range []Remedy{WontFix("it hangs."), NotThePollSettings("a broker is down."), NotYet("who knows."), {Change: NoneNeeded}} {
		got := Advise(Input{Client: java, Remedy: remedy, RecordTime: each(700 * ms)})
		if got.Helps || got.Snippet != nil || len(recommended(got)) > 0 || *got.Settings[clients.MaxPollRecords].Current != 500 {
			t.Errorf("%+v: got %+v", remedy, got)
		}
	}
}

// Whatever the incident, its own settings fail the rehearsal, and measured advice passes it.
func TestAdviceSurvivesItsOwnRehearsal(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	libraries := []profile{java, {Family: evidence.Java, Version: clients.ParseVersion("0.10.0.0")}, {Family: evidence.Java, Version: clients.ParseVersion("1.0.2")}, {Family: evidence.Java, Protocol: evidence.ProtocolConsumer}, {Family: evidence.KafkaPython}}
	for range 150 {
		usual := time.Duration(1+random.IntN(3000)) * ms
		times := sampled(map[time.Duration]int{usual: 300, usual*time.Duration(1+random.IntN(200)) + 1: random.IntN(40)})
		in := slow(libraries[random.IntN(len(libraries))], times, numbers{clients.MaxPollRecords: 1 + random.Int64N(300), clients.MaxPollInterval: 5000 + random.Int64N(60_000)})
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

func TestASnippetLeavesOutGuessesThatItDoesNotRestOn(t *testing.T) {
	for want, in := range map[string]Input{
		"max.poll.records=10\n":                               slow(java, RecordTime{}, nil),
		"max.poll.records=200\nmax.poll.interval.ms=300000\n": slow(java, each(700*ms), nil),
		"session.timeout.ms=120000\n":                         {Remedy: Remedy{Change: LengthenSession}, Client: java, LongestSilence: time.Minute},
	} {
		if got := Advise(in).Snippet.Text; got != want {
			t.Errorf("got\n%swant\n%s", got, want)
		}
	}
}

func TestEveryClientGetsAdviceOnEveryRemedy(t *testing.T) {
	libraries := []profile{{}}
	for _, name := range clients.Names() {
		named, _ := clients.Named(name)
		libraries = append(libraries, named)
	}
	for _, library := range libraries {
		for _, change := range []Change{SizeBatch, SizeBatchIfSlow, LengthenSession} {
			for _, record := range []RecordTime{{}, each(700 * ms)} {
				got := Advise(Input{Client: library, Remedy: Remedy{Change: change}, RecordTime: record, LongestSilence: time.Minute})
				if got.Summary == "" || strings.HasPrefix(got.Summary, ",") || strings.Contains(prose(got), "%!") {
					t.Errorf("%s, change %d:\n%s", library.Name(), change, prose(got))
				}
			}
		}
	}
}
