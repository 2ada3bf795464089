package report_test

import (
	"bytes"
	"io"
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
