// Package gather makes a bundle of files, other bundles and a live capture.
// It reduces logs, drops what it does not know, and redacts the rest.
package gather

import (
	"context"
	"io"
	"io/fs"
	"regexp"

	"golang.org/x/text/encoding"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/ingest/internal/bundle/redact"
	"github.com/lagmortem/lagmortem/ingest/internal/source/input"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Options say how files are read.
type Options struct {
	Zone          string            // of times that name none; valid for zone.Parse, or empty
	Encoding      encoding.Encoding // nil for UTF-8
	Redact        []*regexp.Regexp
	MessageColumn string // of an export
	Stdin         io.Reader
	Progress      func(file string, totalBytes int64)
}

// Gatherer collects evidence from any number of sources, and then makes one bundle of it.
type Gatherer struct {
	options  Options
	redactor *redact.Redactor
	// localZone is that of the machine on which a live capture ran.
	localZone string

	result  bundle.Bundle // without its entries
	entries []pending
	logs    heldLogs
	hosts   []string // seen in prompts or captured
	// keys holds AnonymizedWith of each source, which is empty for one with real names.
	keys map[string]bool
}

// pending is an entry that may still be renamed, given a host, or found to be a copy.
type pending struct {
	bundle.Entry
	place    input.Place
	inBundle bool
	fromJVM  bool   // its times are in the zone of a process, which may not be its shell's
	ownZone  string // that a log gives away without naming it
}

// New returns an empty Gatherer.
func New(options Options) *Gatherer {
	return &Gatherer{options: options, redactor: redact.New(options.Redact), keys: map[string]bool{}}
}

// AddPaths reads files, folders, archives and bundles.
func (g *Gatherer) AddPaths(ctx context.Context, paths []string) error {
	walker := input.Walker{Visitor: visitor{g}, Limits: input.DefaultLimits, Stdin: g.options.Stdin, Progress: g.options.Progress}
	return walker.Walk(ctx, paths)
}

// AddFailure records that a source could not be read.
func (g *Gatherer) AddFailure(name string, err error) {
	visitor{g}.Failed(input.Place{Name: name}, err)
}

type visitor struct{ *Gatherer }

func (v visitor) File(file input.File) error { return v.addFile(file) }

func (v visitor) Bundle(place input.Place, root fs.FS) error {
	if err := v.addBundle(place, root); err != nil {
		return place.Refuse(err)
	}
	return nil
}

// NotRead starts the reason why a file failed.
const NotRead = "not read: "

func (v visitor) Failed(place input.Place, err error) {
	v.fail(bundle.Failure{Origin: place.Name, Kind: evidence.KindUnknown, Host: place.Host, Reason: NotRead + err.Error()})
}

func (g *Gatherer) fail(failure bundle.Failure) { g.result.Failed = append(g.result.Failed, failure) }

// hold adds an entry that is from no bundle, and so has real names. The result is valid until the next is added.
func (g *Gatherer) hold(entry bundle.Entry, place input.Place) *pending {
	g.keys[""] = true
	g.entries = append(g.entries, pending{Entry: entry, place: place})
	return &g.entries[len(g.entries)-1]
}
