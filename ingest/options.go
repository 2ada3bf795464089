package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"time"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/ingest/internal/bundle/gather"
	"github.com/lagmortem/lagmortem/internal/zone"
)

// Options say what files don't. They are stored in a bundle, so that it gives
// the same verdict anywhere. The zero value is what Load uses.
type Options struct {
	// Timezone is that of times that name none, as "Europe/Berlin" or "+02:00". The default is UTC.
	Timezone string
	// Encoding is that of text with no byte-order mark, as "gbk". The default is UTF-8.
	Encoding string
	// MessageColumn is the column or field of a log platform's export that holds the log's text.
	// By default it is found by its name or its content.
	MessageColumn string
	// Since and Until pick the episode to explain. The default is the latest.
	Since, Until time.Time
	// RecordTime is how long the handler takes for one record.
	RecordTime time.Duration
	// LinkSpeed is what a consumer host's network can carry, in bits a second.
	LinkSpeed float64
	// ConsumerConfig is the path of the consumer's settings: properties, or Spring's YAML.
	ConsumerConfig string

	// Live names the running systems to sample.
	Live Live
	// Kubernetes and Prometheus name what is fetched of the past.
	Kubernetes Kubernetes
	Prometheus Prometheus

	// Redact removes what these patterns match within a line, as well as the usual secrets.
	Redact []*regexp.Regexp

	// Stdin is what the path "-" reads. The default is os.Stdin.
	Stdin io.Reader
	// Progress, if set, is told the file being read and the bytes read from all files so far.
	Progress func(file string, totalBytes int64)
}

// Validate reports an option that can't be used, in the words of the command's flags. It opens
// no file or connection. Collect calls it too.
func (o Options) Validate() error {
	_, err := o.reading()
	return err
}

func (o Options) reading() (gather.Options, error) {
	reading := gather.Options{Zone: o.Timezone, Redact: o.Redact, Stdin: cmp.Or[io.Reader](o.Stdin, os.Stdin), Progress: o.Progress}
	reading.MessageColumn = o.MessageColumn
	if _, ok := zone.Parse(o.Timezone); !ok && o.Timezone != "" {
		return reading, fmt.Errorf("unknown time zone %q; give a name such as Europe/Berlin, or an offset such as +02:00", o.Timezone)
	}
	if o.Encoding != "" {
		var err error
		if reading.Encoding, err = htmlindex.Get(o.Encoding); err != nil {
			return reading, fmt.Errorf("unknown encoding %q; give a name such as gbk, shift_jis, windows-1252 or utf-16le", o.Encoding)
		}
	}
	switch {
	case !o.Until.IsZero() && !o.Since.Before(o.Until):
		return reading, errors.New("since must be before until")
	case o.RecordTime < 0, o.LinkSpeed < 0:
		return reading, errors.New("a record time or a link speed can't be negative")
	}
	return reading, cmp.Or(o.Live.validate(), o.validateFetching())
}

// override replaces the hints that came in bundles with those that are given now.
func (o Options) override(hints *bundle.Hints) {
	if !o.Since.IsZero() || !o.Until.IsZero() {
		hints.Since, hints.Until = o.Since.UTC(), o.Until.UTC()
	}
	hints.RecordTimeMS = cmp.Or(float64(o.RecordTime)/float64(time.Millisecond), hints.RecordTimeMS)
	hints.LinkSpeed = cmp.Or(o.LinkSpeed, hints.LinkSpeed)
}
