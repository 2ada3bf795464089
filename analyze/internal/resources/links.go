package resources

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Link is a host's busiest network interface during the episode. Rates are in bytes a second.
type Link struct {
	Host, Interface string
	Received        []lag.Rate
	Receiving       float64 // the median of Received
	Sending         float64
	// Flat means that at least three spans were measured and nearly all lie at one level.
	Flat            bool
	Dropped         int64
	AdvertisedSpeed evidence.Maybe[float64] // bits per second
	First, Last     cite.Quote
}

func readLinks(all []evidence.NetworkSample, span timespan.Span) []Link {
	samples := lists.Filter(all, func(s evidence.NetworkSample) bool {
		loopback, givesRate := s.Interface == "lo" || s.Interface == "lo0", s.Exact() || s.ReceiveRate.Known
		return !loopback && givesRate && mayBeWithin(span, s.Stamp)
	})
	var links []Link
	for _, own := range lists.Series(samples, func(s evidence.NetworkSample) string { return s.Host + "/" + s.Interface },
		func(a, b evidence.NetworkSample) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Line, b.Line)) }) {
		link := linkOf(own)
		last := len(links) - 1
		switch {
		case len(link.Received) == 0:
		case last < 0 || links[last].Host != link.Host:
			links = append(links, link)
		case link.Receiving > links[last].Receiving:
			links[last] = link
		}
	}
	return links
}

func linkOf(samples []evidence.NetworkSample) Link {
	first, last := samples[0], samples[len(samples)-1]
	link := Link{
		Host: first.Host, Interface: first.Interface, AdvertisedSpeed: last.AdvertisedSpeed,
		Dropped: max(last.Dropped.Value-first.Dropped.Value, 0),
		First:   cite.Of(first.Origin, evidence.KindNetwork), Last: cite.Of(last.Origin, evidence.KindNetwork),
	}
	// A date line has whole seconds, so short spans would look uneven however flat the traffic.
	window := min(10*time.Second, last.At.Sub(first.At)/4)
	var received, sent []float64
	from := first
	for _, to := range samples {
		length := to.At.Sub(from.At)
		in, out := to.ReceiveRate.Value, to.SendRate.Value
		if !to.ReceiveRate.Known {
			if length <= 0 || length < window {
				continue
			}
			in = float64(to.Received.Value-from.Received.Value) / length.Seconds()
			out = float64(to.Sent.Value-from.Sent.Value) / length.Seconds()
		}
		if in >= 0 { // a fall is a reset or a wrap
			link.Received = append(link.Received, lag.Rate{Span: timespan.Of(from.At, to.At), PerSecond: in})
			received, sent = append(received, in), append(sent, out)
		}
		from = to
	}
	link.Receiving, link.Sending = lists.Median(received), lists.Median(sent)
	link.Flat = isFlat(received)
	return link
}

func isFlat(rates []float64) bool {
	const tolerance = 0.12 // what a shaped link varies by from one span to the next
	level := lists.Median(rates)
	near := lists.Filter(rates, func(rate float64) bool { return math.Abs(rate-level) <= tolerance*level })
	mostlyNear := 4*len(near) >= 3*len(rates)
	return len(rates) >= 3 && level > 0 && mostlyNear && slices.Max(rates) <= (1+2*tolerance)*level
}
