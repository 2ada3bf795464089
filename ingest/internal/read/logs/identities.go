package logs

import (
	"cmp"
	"iter"
	"slices"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/message"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// shareIdentities gives a record what it leaves out and its neighbours say: an
// application's error names no group, but the client's lines on its thread do.
func shareIdentities(records []parsed) {
	for _, order := range []iter.Seq2[int, parsed]{slices.All(records), slices.Backward(records)} {
		type key struct{ stream, thread, client string }
		known := map[key]*evidence.Event{}
		for _, record := range order {
			who, stream := &record.Who, record.kept.Stream
			if who.Client == evidence.Broker || message.IsOtherClient(&record.Line) {
				continue
			}
			var k key
			switch {
			case record.polling:
				k = key{stream: stream, thread: who.Thread}
			case who.ClientID != "" && clients.Of(who.Client).Traits().AssignsOnOwnThread:
				k = key{stream: stream, client: who.ClientID}
			default:
				continue
			}
			inherit(who, cmp.Or(known[k], &evidence.Event{}))
			known[k] = who
		}
	}
	correctClients(records)
}

// widenNames lets the records that show a group's whole name mend those that don't mark its end.
func widenNames(records []parsed) {
	const mostNames = 100 // each is tried on every record
	var names []string
	for _, record := range records {
		if name := record.Who.Group; !message.IsPlainName(name) && len(names) < mostNames && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		for _, record := range records {
			record.WidenNames(name)
		}
	}
}

func inherit(who, from *evidence.Event) {
	if who.Group != "" && who.Group != from.Group || who.ClientID != "" && who.ClientID != from.ClientID {
		return
	}
	who.Group, who.ClientID, who.InstanceID = from.Group, from.ClientID, cmp.Or(who.InstanceID, from.InstanceID)
	who.Client, who.Framework = cmp.Or(who.Client, from.Client), cmp.Or(who.Framework, from.Framework)
}

// correctClients names the client of the records that leave it open, by the others of their stream.
func correctClients(records []parsed) {
	processes := map[string]*clients.Process{}
	for _, record := range records {
		if processes[record.kept.Stream] == nil {
			processes[record.kept.Stream] = &clients.Process{}
		}
		processes[record.kept.Stream].Note(record.Attribution, &record.Who)
	}
	for _, record := range records {
		processes[record.kept.Stream].Settle(record.Attribution, &record.Who)
	}
}

// completeBrokers gives an event a broker's address or id, where it has only the other and some record has both.
func completeBrokers(events []evidence.Event, records []parsed) {
	addresses, ids := map[int32]string{}, map[string]evidence.Maybe[int32]{}
	note := func(id evidence.Maybe[int32], address string) {
		if !id.Known || address == "" {
			return
		}
		if known, seen := addresses[id.Value]; seen && known != address {
			address = "" // two clusters, or a broker that moved
		}
		addresses[id.Value], ids[address] = address, id
	}
	for _, record := range records {
		if record.ListsBroker() {
			note(record.Broker())
		}
	}
	for i := range events {
		if e := &events[i]; addresses[e.Broker.Value] == "" {
			note(e.Broker, e.BrokerAddress)
		}
	}
	for i := range events {
		switch e := &events[i]; {
		case e.Broker.Known && e.BrokerAddress == "":
			e.BrokerAddress = addresses[e.Broker.Value]
		case !e.Broker.Known && e.BrokerAddress != "":
			e.Broker = ids[e.BrokerAddress]
		}
	}
}
