package hosttools

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Interfaces reads ifconfig, ip addr, ip -s link and /proc/net/dev.
var Interfaces = format.Format{Name: "interface counters", Kind: evidence.KindNetwork, Detect: detectInterfaces, Parse: parseInterfaces}

var (
	// "eth0: flags=4163<UP>", "eth0  Link encap:Ethernet" or "2: eth0@if12: <UP> mtu 1500"
	interfaceStart = regexp.MustCompile(`^(?:([\w.:-]+):\s+flags=\d|([\w.:-]+)\s+Link\s+encap:|\d+:\s+([\w.-]+)(?:@\S+)?:\s+<[A-Z,_-]*>)`)
	procNetDevRow  = regexp.MustCompile(`^([\w.-]+):\s*(\d+(?:\s+\d+){15})$`)
	inetAddress    = regexp.MustCompile(`^inet6?\s+(?:addr:\s*)?([\da-fA-F.:]+)`)
	labelledBytes  = regexp.MustCompile(`([RT]X)\s+(?:packets\s+\S+\s+)?bytes[:\s]\s*(\S+)`)
	labelledDrops  = regexp.MustCompile(`^[RT]X\s.*dropped[:\s]\s*(\d+)`)
	counterLabels  = regexp.MustCompile(`^([RT]X):\s+(bytes\s.*)`)
	// Bridges for containers have the same address on every host.
	localInterface = regexp.MustCompile(`^(?:lo\d*$|docker|br-|virbr|kube-ipvs|nodelocaldns)`)
)

func detectInterfaces(text string) bool {
	return slices.ContainsFunc(cells.Lines(text), func(line string) bool {
		line = strings.TrimSpace(line)
		return strings.Contains(line, ":") && (interfaceStart.MatchString(line) || procNetDevRow.MatchString(line)) ||
			strings.HasPrefix(line, "RX") && labelledBytes.MatchString(line)
	})
}

type interfaceReader struct {
	part    format.Part
	result  format.Result
	samples []evidence.NetworkSample
	host    evidence.Host
	// ip prints a direction's labels, and their values on the next line.
	direction string
	labels    []string
}

func parseInterfaces(part format.Part, into *evidence.Set) (format.Result, error) {
	r := &interfaceReader{part: part, host: evidence.Host{Name: part.Host}}
	for index, line := range cells.Lines(part.Text) {
		if line = strings.TrimSpace(line); line != "" {
			r.read(index, line)
		}
	}
	samples := slices.DeleteFunc(r.samples, func(s evidence.NetworkSample) bool { return !s.Received.Known && !s.Sent.Known })
	result, runs := r.result, part.Runs()
	if len(samples) == 0 && len(r.host.Addresses) == 0 {
		return result.Refuse("interfaces without byte counters or addresses; use ip -s link")
	}
	for i := range samples {
		samples[i].Stamp = runs.Next(samples[i].Interface)
	}
	runs.Warn(&result)
	into.Network = append(into.Network, samples...)
	result.Records, result.Unit, result.Summary = len(samples), "reading", describeCounters(samples)
	if len(r.host.Addresses) > 0 {
		into.Hosts = append(into.Hosts, r.host)
		if len(samples) == 0 {
			result.Records, result.Unit, result.Summary = len(r.host.Addresses), "address", human.List(r.host.Addresses)
		}
	}
	return result, nil
}

func (r *interfaceReader) start(index int, line, name string) *evidence.NetworkSample {
	r.samples = append(r.samples, evidence.NetworkSample{Origin: r.part.Origin(index, line), Interface: name})
	return &r.samples[len(r.samples)-1]
}

var commandInterface = regexp.MustCompile(`\bifconfig\s+([a-z][\w.:-]*)`)

func (r *interfaceReader) read(index int, line string) {
	if match := interfaceStart.FindStringSubmatch(line); match != nil {
		r.start(index, line, match[1]+match[2]+match[3])
	} else if match := procNetDevRow.FindStringSubmatch(line); match != nil {
		const received, receiveDrops, sent, sendDrops = 0, 3, 8, 11
		sample, values := r.start(index, line, match[1]), strings.Fields(match[2])
		r.setBytes(index, line, "RX", values[received])
		r.setBytes(index, line, "TX", values[sent])
		addDrops(sample, values[receiveDrops])
		addDrops(sample, values[sendDrops])
	} else if matches := labelledBytes.FindAllStringSubmatch(line, -1); matches != nil {
		for _, match := range matches {
			r.setBytes(index, line, match[1], match[2])
		}
	} else if len(r.samples) > 0 {
		r.readDetail(index, line, &r.samples[len(r.samples)-1])
	}
}

var shortProcRow = regexp.MustCompile(`^[\w.-]+:\s*\d+\s+\d+[\d\s]*$`)

func (r *interfaceReader) readDetail(index int, line string, sample *evidence.NetworkSample) {
	labels := r.labels
	r.labels = nil
	if match := counterLabels.FindStringSubmatch(line); match != nil {
		r.direction, r.labels = match[1], strings.Fields(match[2])
	} else if match := labelledDrops.FindStringSubmatch(line); match != nil {
		addDrops(sample, match[1])
	} else if match := inetAddress.FindStringSubmatch(line); match != nil && !localInterface.MatchString(sample.Interface) {
		addAddress(&r.host, match[1], r.part.Origin(index, line))
	} else if values := strings.Fields(line); labels != nil && len(values) >= len(labels) {
		r.setBytes(index, line, r.direction, values[0])
		if column := slices.Index(labels, "dropped"); column >= 0 {
			addDrops(sample, values[column])
		}
	} else if labels != nil || shortProcRow.MatchString(line) {
		r.result.Skip(r.part, index, line, "some of its counters are missing")
	}
}

// setBytes fills in the current interface. After grep there is no line that
// names it, and a second value starts a second reading.
func (r *interfaceReader) setBytes(index int, line, direction, text string) {
	value, ok := cells.Int(text)
	if !ok {
		r.result.Skip(r.part, index, line, "its byte count is rounded or damaged")
		return
	}
	counter := func(sample *evidence.NetworkSample) *evidence.Maybe[int64] {
		if direction == "RX" {
			return &sample.Received
		}
		return &sample.Sent
	}
	if len(r.samples) == 0 || counter(&r.samples[len(r.samples)-1]).Known {
		name := commandInterface.FindStringSubmatch(r.part.Command)
		if name == nil {
			r.result.Skip(r.part, index, line, "nothing names its interface")
			return
		}
		r.start(index, line, name[1])
	}
	sample := &r.samples[len(r.samples)-1]
	if !sample.Received.Known && !sample.Sent.Known {
		sample.Origin = r.part.Origin(index, line) // the line that a report quotes
	}
	*counter(sample) = evidence.Known(value)
}

func addDrops(sample *evidence.NetworkSample, text string) {
	if drops, ok := cells.Int(text); ok {
		sample.Dropped = evidence.Known(sample.Dropped.Value + drops)
	}
}
