// Package report shows a diagnosis as HTML, Markdown, terminal text or JSON.
//
// It draws what the diagnosis holds and concludes nothing of its own. Text from
// the evidence is escaped for each form, and the same diagnosis gives the same bytes.
package report

//go:generate go -C ../fixtures/lab test ./browser -run ReadmePicture -picture ../../../docs/report.png

import (
	"io"
	"path/filepath"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/report/internal/markdown"
	"github.com/lagmortem/lagmortem/report/internal/terminal"
	"github.com/lagmortem/lagmortem/report/internal/webpage"
)

// HTML writes the postmortem as one page that makes no request, and loses nothing without its one script.
// Long lists are cut, with a note, to keep it under 3 MB.
func HTML(w io.Writer, d *diagnosis.Diagnosis) error {
	document, err := webpage.Render(d)
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, document)
	return err
}

// Markdown writes the postmortem with its charts put into words. Long lists are
// cut, with a note, to keep it under the 30,000 characters that fit in a ticket.
func Markdown(w io.Writer, d *diagnosis.Diagnosis) error {
	_, err := io.WriteString(w, markdown.Render(d))
	return err
}

// Picture is a chart that a Markdown report links to.
type Picture struct {
	Name string // a file name with no folder; the file belongs beside the report
	PNG  []byte
}

// MarkdownWithPictures is Markdown with links to charts, which it returns for the caller
// to save. They are named after the report's path: "out/report.md" gives "report-lag.png".
func MarkdownWithPictures(w io.Writer, d *diagnosis.Diagnosis, reportPath string) ([]Picture, error) {
	stem := strings.TrimSuffix(filepath.Base(reportPath), filepath.Ext(reportPath))
	document, drawn, err := markdown.RenderWithPictures(d, stem)
	if err != nil {
		return nil, err
	}
	if _, err := io.WriteString(w, document); err != nil {
		return nil, err
	}
	pictures := make([]Picture, len(drawn))
	for i, picture := range drawn {
		pictures[i] = Picture(picture)
	}
	return pictures, nil
}

// TextOptions describe a terminal.
type TextOptions struct {
	Width int  // in columns; 0 means 100
	Color bool // use ANSI colours
	Brief bool // write five plain lines for a chat channel instead, however long
}

// Text writes one screen: what broke, how we know, what to do, and what was read.
// The rest is left to the other forms.
func Text(w io.Writer, d *diagnosis.Diagnosis, options TextOptions) error {
	if options.Brief {
		_, err := io.WriteString(w, terminal.Brief(d))
		return err
	}
	_, err := io.WriteString(w, terminal.Render(d, options.Width, options.Color))
	return err
}
