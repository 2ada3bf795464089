package live

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Read adds an entry's observations to the set, and lists it as a source.
func Read(entry Entry, into *evidence.Set) error {
	source := evidence.Source{File: entry.Name, Kind: entry.Kind, Host: entry.Host, TimeFrom: "the capture's clock", Warnings: entry.Warnings}
	clusters := clusterReader{into: into, topics: map[string]wire.Topic{}, groups: map[string]bool{}}
	var previousCPU *wire.CPU
	var previousAt time.Time
	err := eachSample(entry, func(number int, _ []byte, sample *wire.Sample) error {
		if sample.At.IsZero() {
			return errors.New("the sample has no time")
		}
		origin := evidence.Origin{File: entry.Name, Line: number, Subject: evidence.Subject{Host: entry.Host, PID: sample.PID}}
		stamp := evidence.Stamp{At: sample.At.UTC()}
		if source.Records++; source.Records == 1 {
			source.From = stamp.At
		}
		source.To = stamp.At
		if machine := sample.Machine; machine != nil {
			into.Hosts = append(into.Hosts, evidence.Host{
				Origin: origin, Name: machine.Name, Addresses: machine.Addresses, Cores: machine.Cores,
			})
		}
		if sample.GC != nil {
			into.GCCounters = append(into.GCCounters, gcCounter(origin, stamp, sample.GC))
		}
		if sample.CPU != nil {
			readCPU(origin, stamp, previousCPU, sample.CPU, stamp.At.Sub(previousAt), into)
			previousCPU, previousAt = sample.CPU, stamp.At
		}
		for _, counters := range sample.Interfaces {
			into.Network = append(into.Network, networkSample(origin, stamp, counters))
		}
		if sample.Cluster != nil {
			return clusters.read(origin, stamp, sample.Cluster)
		}
		return nil
	})
	if err != nil {
		return err
	}
	source.Summary = human.Count(source.Records, "sample")
	if len(clusters.groups) > 0 {
		source.Summary += " of " + human.Count(len(clusters.groups), "group") + " on " + human.Count(clusters.partitions(), "partition")
	}
	into.Sources = append(into.Sources, source)
	return nil
}

// eachSample decodes an entry line by line. Lines count from 1.
func eachSample(entry Entry, visit func(number int, line []byte, sample *wire.Sample) error) error {
	number := 0
	for line := range bytes.Lines(entry.Data) {
		number++
		var sample wire.Sample
		err := json.Unmarshal(line, &sample)
		if err == nil {
			err = visit(number, line, &sample)
		}
		if err != nil {
			return fmt.Errorf("%s, line %d: %w", entry.Name, number, err)
		}
	}
	return nil
}
