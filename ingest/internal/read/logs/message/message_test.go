package message

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/internal/clients"
)

func TestNoRowIsShadowedByAnEarlierOne(t *testing.T) {
	for i, r := range table[1:] {
		words := []string{r.Anchor}
		for _, oneOf := range r.Needs {
			words = append(words, oneOf[0])
		}
		if all := fmt.Sprint(r.Anchor, r.Needs, r.Excludes); strings.ContainsAny(all, "0123456789") {
			t.Errorf("%s holds a digit, which a Classifier does not see", all)
		}
		found := Find(strings.Join(words, " ")).row(r.Slot)
		if found != &table[i+1] && (fmt.Sprint(found.Kinds) != fmt.Sprint(r.Kinds) || r.Slot != cause) {
			t.Errorf("%q %v is taken by %q %v", words, r.Kinds, found.Anchor, found.Kinds)
		}
		for _, template := range r.Templates {
			for _, key := range compile(template).pattern().SubexpNames()[1:] {
				if placeholders[key] == "" {
					t.Errorf("%q has the unknown placeholder %q", template, key)
				}
			}
		}
	}
}

func TestAFingerprintSeesAllButDigits(t *testing.T) {
	for length := 1; length <= 18; length++ {
		zeros := strings.Repeat("0", length)
		seen := map[uint64]bool{Fingerprint(zeros + "0"): true}
		for at := range length {
			for b := range 256 {
				text := zeros[:at] + string([]byte{byte(b)}) + zeros[at+1:]
				got := Fingerprint(text)
				if isDigit(byte(b)) != (got == Fingerprint(zeros)) || !isDigit(byte(b)) && seen[got] {
					t.Fatalf("%q has the fingerprint %x", text, got)
				}
				seen[got] = true
			}
		}
	}
}

func TestStatedTime(t *testing.T) {
	const ms = time.Millisecond
	for text, want := range map[string]Timing{
		"Order 17 took 700 ms":                   {Took: 700 * ms},
		"saved, cost=700ms":                      {Took: 700 * ms},
		"处理消息耗时700ms":                            {Took: 700 * ms},
		"处理500条消息,耗时:9秒":                         {Took: 9000 * ms, Records: 500},
		"Processed 500 records in 1.5s":          {Took: 1500 * ms, Records: 500},
		"batch of 20 done, elapsed: [1,234] ms":  {Took: 1234 * ms, Records: 20},
		"took 0,7 s":                             {Took: 700 * ms},
		"handled duration_ms=700 offset=12":      {Took: 700 * ms},
		"done costTime(ms): 700":                 {Took: 700 * ms},
		"done duration=1m2.5s":                   {Took: 62500 * ms},
		"took PT0.7S":                            {Took: 700 * ms},
		"query took 680 ms, total time 700 ms":   {Took: 700 * ms},
		"Order a1b2 took 700 milliseconds to go": {Took: 700 * ms},
		"cost=700":                               {},
		"cost 700 dollars":                       {},
		"took items 12":                          {},
		"Retrying in 500 ms":                     {},
		"Started Shop in 1.6 seconds":            {},
		"request timeout 500 ms":                 {},
	} {
		if got, found := StatedTime(text); found != (want.Took > 0) || found && got != want {
			t.Errorf("%q: %+v, %v", text, got, found)
		}
	}
}

func TestLocate(t *testing.T) {
	for text, want := range map[string]string{
		"topic = pay, partition = 3, offset = 17":     "{{pay-3 true} {17 true}}",
		`{"topic":"pay","partition":3,"offset":"17"}`: "{{pay-3 true} {17 true}}",
		"for partition pay-eu-3 at offset 17.":        "{{pay-eu-3 true} {17 true}}",
		"gave up on pay-3@17":                         "{{pay-3 true} {17 true}}",
		"kafka_offset=17 Partition: 3":                "{{partition 3 true} {17 true}}",
		"offsets of ann@17 by partition key":          "{{partition 0 false} {0 false}}",
	} {
		if got := fmt.Sprint(Locate(text)); got != want {
			t.Errorf("%q: %s, want %s", text, got, want)
		}
	}
}

func TestWorkShapeMasksData(t *testing.T) {
	for _, pair := range [][2]string{
		{"Saved order 17 for 0af7-bc", "Saved order 9 for 77aa"},
		{"Saved user=ann name 'Ann Lee'", "Saved user=bob name 'Bo'"},
		{`Got {"name":"ann"}`, `Got {"id":1}`},
		{"Received message: hello world", "Received message: bye"},
	} {
		if a, b := AppendWorkShape(nil, pair[0], false), AppendWorkShape(nil, pair[1], false); string(a) != string(b) {
			t.Errorf("%q and %q", a, b)
		}
	}
	if a, b := AppendWorkShape(nil, "Step done: load took 5 ms", true), AppendWorkShape(nil, "Step done: save took 5 ms", true); string(a) == string(b) {
		t.Errorf("two steps share %q", a)
	}
}

func TestEveryClientMessageMatchesItsSample(t *testing.T) {
	for i := range clients.Messages() {
		r := &table[i+1]
		if found := Find(r.Sample).row(r.Slot); found != r {
			t.Errorf("%s, %q: its sample %q is taken by %q", r.Client, r.Anchor, r.Sample, found.Anchor)
		}
		taken := fields{}
		if taken.take(r.Sample, r.Templates...); len(r.Templates) > 0 && len(taken) == 0 {
			t.Errorf("%s, %q: no template takes anything from %q", r.Client, r.Anchor, r.Sample)
		}
	}
}
