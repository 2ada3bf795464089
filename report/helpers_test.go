package report_test

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/report"
)

func render(t testing.TB, write func(io.Writer, *diagnosis.Diagnosis) error, d *diagnosis.Diagnosis) string {
	t.Helper()
	var out bytes.Buffer
	if err := write(&out, d); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func plainText(w io.Writer, d *diagnosis.Diagnosis) error {
	return report.Text(w, d, report.TextOptions{})
}

var forms = map[string]func(io.Writer, *diagnosis.Diagnosis) error{
	"html": report.HTML, "markdown": report.Markdown, "text": plainText, "json": report.JSON,
}

func wantInOrder(t *testing.T, document string, parts ...string) {
	t.Helper()
	rest := document
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing or out of order in:\n%.6000s", part, document)
		}
	}
}

func wantNone(t *testing.T, document string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if i := strings.Index(document, part); i >= 0 {
			t.Errorf("found %q in: %s", part, document[max(i-80, 0):min(i+80, len(document))])
		}
	}
}
