// Package formattest helps to test the readers of text evidence.
package formattest

import (
	"os"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Noon is the time of the parts that Part makes.
var Noon = time.Date(2026, time.March, 14, 12, 0, 0, 0, time.UTC)

// Part is text below a date line and a command, which may be empty.
func Part(command, text string) format.Part {
	return format.Part{File: "input.txt", Text: text, FirstLine: 1, Command: command, Stamp: evidence.Stamp{At: Noon}, Zone: time.UTC}
}

// File returns a file in testdata.
func File(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// Read detects and parses a part, of which every line must be understood.
func Read(t testing.TB, f format.Format, part format.Part) (*evidence.Set, format.Result) {
	t.Helper()
	set, result := ReadDamaged(t, f, part)
	if result.BadLines > 0 {
		t.Fatalf("%d bad lines: %q", result.BadLines, result.Warnings)
	}
	return set, result
}

// ReadDamaged is Read for a part that may have bad lines.
func ReadDamaged(t testing.TB, f format.Format, part format.Part) (*evidence.Set, format.Result) {
	t.Helper()
	if !f.Detect(part.Text) && (f.Command == nil || !f.Command.MatchString(part.Command)) {
		t.Fatalf("not detected as %s:\n%.300s", f.Name, part.Text)
	}
	var set evidence.Set
	result, err := f.Parse(part, &set)
	if err != nil {
		t.Fatal(err)
	}
	if f.Trim != nil {
		checkTrimmed(t, f, part, &set, result)
	}
	return &set, result
}

// checkTrimmed holds what a bundle keeps of a part to the evidence and the warnings of the whole.
func checkTrimmed(t testing.TB, f format.Format, part format.Part, want *evidence.Set, whole format.Result) {
	t.Helper()
	var trimming format.Result
	var got evidence.Set
	text, err := f.Trim(part, &trimming)
	if err != nil || strings.Count(text, "\n") != strings.Count(part.Text, "\n") || f.Detect(part.Text) && !f.Detect(text) {
		t.Fatalf("trimming gave the error %v, or other lines, or another format:\n%s", err, text)
	}
	part.Text = text
	result, err := f.Parse(part, &got)
	result.Warnings = append(trimming.Warnings, result.Warnings...)
	if err != nil || !reflect.DeepEqual(&got, want) || !reflect.DeepEqual(result, whole) {
		t.Errorf("trimmed to\n%.2000s\nit gives %v, %+v, %+v\nand not %+v, %+v", text, err, result, got, whole, *want)
	}
}

// Refused checks that a part is refused with a message that holds a phrase.
func Refused(t *testing.T, f format.Format, part format.Part, phrase string) {
	t.Helper()
	if _, err := f.Parse(part, &evidence.Set{}); err == nil || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got error %v, want one with %q", err, phrase)
	}
}

// Warned checks that a warning holds a phrase.
func Warned(t *testing.T, result format.Result, phrase string) {
	t.Helper()
	if !strings.Contains(strings.Join(result.Warnings, "\n"), phrase) {
		t.Errorf("got warnings %q, want one with %q", result.Warnings, phrase)
	}
}

// Unpacked has package cmp compare rows by what they say.
var Unpacked = cmp.Transformer("Offsets", func(row evidence.Row) evidence.Offsets { return row.Offsets() })

// Equal compares values, apart from the lines that they were read from.
func Equal[T any](t *testing.T, got, want T) {
	t.Helper()
	source := cmp.FilterPath(func(path cmp.Path) bool {
		field, isField := path.Last().(cmp.StructField)
		return isField && (field.Name() == "Origin" || field.Name() == "Line" || field.Name() == "Text")
	}, cmp.Ignore())
	if diff := cmp.Diff(want, got, source, Unpacked, cmpopts.EquateEmpty(), cmpopts.EquateApprox(0, 1e-9)); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// Fuzz feeds every format any text and command. None may panic, add evidence
// that it then refuses, or read the same part in two ways.
func Fuzz(f *testing.F, formats []format.Format, seeds ...format.Part) {
	for _, seed := range seeds {
		f.Add(seed.Command, seed.Text)
	}
	f.Fuzz(func(t *testing.T, command, text string) {
		if !utf8.ValidString(command) || !utf8.ValidString(text) {
			t.Skip("parts are valid UTF-8")
		}
		for _, reader := range formats {
			reader.Detect(text)
			var set, again evidence.Set
			result, err := reader.Parse(Part(command, text), &set)
			if err != nil && !reflect.DeepEqual(set, evidence.Set{}) {
				t.Errorf("%s added evidence, and failed with %v", reader.Name, err)
			}
			if second, _ := reader.Parse(Part(command, text), &again); !reflect.DeepEqual(set, again) || !reflect.DeepEqual(result, second) {
				t.Errorf("%s read the same part in two ways", reader.Name)
			}
		}
	})
}
