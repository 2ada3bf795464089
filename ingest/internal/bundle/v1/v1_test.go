package v1

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

var update = flag.Bool("update", false, "rewrite the golden of decoded values")

// testdata/every-value.jsonl is constructed evidence, written by the encoder of format 1. It has
// every field with a value of its own, and every word of every enum. Never write it again.
func everyValue(t testing.TB) string {
	data, err := os.ReadFile("testdata/every-value.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestEveryValueOfFormat1IsDecoded(t *testing.T) {
	var set evidence.Set
	if err := Decode(everyValue(t), &set); err != nil {
		t.Fatal(err)
	}
	got := strings.Join(values("Set", reflect.ValueOf(set)), "\n") + "\n"
	const golden = "testdata/every-value.golden"
	if *update {
		if err := os.WriteFile(golden, []byte(got), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(golden)
	if diff := cmp.Diff(strings.Split(string(want), "\n"), strings.Split(got, "\n")); diff != "" || err != nil {
		t.Errorf("an old bundle no longer reads as it did (-was +is): %v\n%s", err, diff)
	}
}

// values lists what is not zero, so that a new field of package evidence changes nothing.
func values(path string, value reflect.Value) (lines []string) {
	switch {
	case value.IsZero():
		return nil
	case value.Type() == reflect.TypeFor[time.Time]():
	case value.Type() == reflect.TypeFor[evidence.Row]():
		row := value.Interface().(evidence.Row)
		return values(strings.Replace(path, ".Rows[", ".Offsets[", 1), reflect.ValueOf(row.Offsets()))
	case value.Kind() == reflect.Pointer:
		return values(path, value.Elem())
	case value.Kind() == reflect.Struct:
		for field, member := range value.Fields() {
			lines = append(lines, values(path+"."+field.Name, member)...)
		}
		slices.Sort(lines)
		return lines
	case value.Kind() == reflect.Slice || value.Kind() == reflect.Map:
		for key, element := range value.Seq2() {
			lines = append(lines, values(fmt.Sprintf("%s[%v]", path, key), element)...)
		}
		return lines
	}
	return []string{fmt.Sprintf("%s = %v", path, value)}
}

func FuzzDecode(f *testing.F) {
	f.Add(everyValue(f))
	f.Add(`{"dump":{"Threads":[{"WaitsFor":{"Value":1,"Known":true}}]},"stacks":[0]}`)
	f.Fuzz(func(t *testing.T, data string) {
		var set evidence.Set
		if Decode(data, &set) != nil {
			return
		}
		for _, dump := range set.Dumps {
			for _, thread := range dump.Threads {
				if holder := thread.WaitsFor.Or(0); holder < 0 || holder >= len(dump.Threads) {
					t.Fatalf("a thread waits for thread %d", holder)
				}
			}
		}
	})
}
