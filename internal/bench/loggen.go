//go:build unix

package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"time"
)

// page is ten minutes of a Spring Boot log. A log is one page written again and
// again under new dates, which is fast enough to feed a pipe.
type page struct {
	text   []byte
	stamps []int32 // where each line's date starts
	random *rand.Rand
}

const (
	pageSpan = 10 * time.Minute
	// pageStamp is the part of a stamp that all lines of a page share.
	pageStamp = len("2006-01-02 15:0")
)

var logStart = time.Date(2026, 1, 5, 0, 0, 0, 0, time.UTC)

func writeLog(w io.Writer, fill func(*page), size int64) error {
	p := &page{text: make([]byte, 0, 10<<20), random: rand.New(rand.NewPCG(1, 1))}
	fill(p)
	for at := logStart; size > 0; at, size = at.Add(pageSpan), size-int64(len(p.text)) {
		stamp := at.Format(time.DateTime)[:pageStamp]
		for _, offset := range p.stamps {
			copy(p.text[offset:], stamp)
		}
		if _, err := w.Write(p.text); err != nil {
			return err
		}
	}
	return nil
}

func (p *page) line(at time.Duration, level, thread, logger, message string) {
	p.stamps = append(p.stamps, int32(len(p.text)))
	p.text = logStart.Add(at).AppendFormat(p.text, "2006-01-02 15:04:05.000")
	p.text = fmt.Appendf(p.text, " %5s 2718 --- [%15s] %-40s : %s\n", level, thread, logger, message)
}

// member is one of the process's consumers.
type member int

func (m member) thread() string { return fmt.Sprintf("ntainer#0-%d-C-1", m) }
func (m member) id() string     { return fmt.Sprint("consumer-parcels-", m+1) }
func (m member) prefix() string { return "[Consumer clientId=" + m.id() + ", groupId=parcels] " }

const (
	coordinator = "o.a.k.c.c.internals.ConsumerCoordinator"
	heartbeat   = "hread | parcels"
)

func (p *page) evict(at time.Duration, m member) {
	p.line(at, "WARN", heartbeat, coordinator, m.prefix()+"consumer poll timeout has expired. This means the time between subsequent "+
		"calls to poll() was longer than the configured max.poll.interval.ms, which typically implies that the poll loop is spending too "+
		"much time processing messages. You can address this either by increasing max.poll.interval.ms or by reducing the maximum size "+
		"of batches returned in poll() with max.poll.records.")
}

func (p *page) failCommit(at time.Duration, m member) {
	p.line(at, "ERROR", m.thread(), "o.s.k.l.KafkaMessageListenerContainer", "Consumer exception\n"+
		"org.apache.kafka.clients.consumer.CommitFailedException: Offset commit cannot be completed since the consumer is not part of "+
		"an active group for auto partition assignment; it is likely that the consumer was kicked out of the group.\n"+
		"\tat org.apache.kafka.clients.consumer.KafkaConsumer.commitSync(KafkaConsumer.java:1107)\n"+
		"\tat java.base/java.lang.Thread.run(Thread.java:1583)")
}

// withOneEviction calls tick every step, and has a batch outlast the poll interval by 50 s.
func (p *page) withOneEviction(step time.Duration, tick func(at time.Duration, count int)) {
	for count := range int(pageSpan / step) {
		at := time.Duration(count) * step
		tick(at, count)
		switch count {
		case int(300 * time.Second / step):
			p.evict(at, 0)
		case int(350 * time.Second / step):
			p.failCommit(at, 0)
		}
	}
}

// businessLines is a web service's log. If timed, one line in fifty is the consumer's.
func businessLines(timed bool) func(*page) {
	lines := [][2]string{
		{"c.e.p.web.ParcelController", "POST /api/parcels/%d/scans -> 201 courier=%08x request=%016x"},
		{"c.e.p.route.RoutePlanner", "Planned route for parcel %d through depot %08x, plan %016x, service express"},
		{"c.e.p.store.ParcelRepository", "Updated parcel %d to version %08x in segment %016x"},
		{"c.e.p.notify.MailClient", "Queued delivery notice for parcel %d with template %08x, message %016x accepted"},
	}
	return func(p *page) {
		p.withOneEviction(14*time.Millisecond, func(at time.Duration, count int) {
			r := p.random
			if timed && count%50 == 0 {
				p.line(at, "INFO", member(0).thread(), "c.e.p.ScanListener", fmt.Sprintf("Scan %d took %d ms", r.IntN(1e9), 650+r.IntN(100)))
				return
			}
			line := lines[r.IntN(len(lines))]
			p.line(at, "INFO", fmt.Sprint("nio-8080-exec-", 1+r.IntN(9)), line[0], fmt.Sprintf(line[1], r.IntN(1e9), r.Uint32(), r.Uint64()))
		})
	}
}

// rebalanceStorm has eight members rebalance without a pause, each evicted in turn.
func rebalanceStorm(p *page) {
	const members, step = 8, 1500 * time.Millisecond
	for round := range int(pageSpan / step) {
		at, evicted := time.Duration(round)*step, member(round%members)
		p.evict(at, evicted)
		p.failCommit(at+step/3, evicted)
		for m := range member(members) {
			id := fmt.Sprintf("%s-%08x-%04x-4%03x-8%03x-%012x", m.id(), p.random.Uint32(), round, round, int(m), p.random.Int64N(1<<48))
			generation := fmt.Sprintf("Generation{generationId=%d, memberId='%s', protocol='range'}", round+1, id)
			partitions := fmt.Sprintf("scans-%d, scans-%d", 2*m, 2*m+1)
			for _, message := range []string{
				"Request joining group due to: group is already rebalancing",
				"Revoke previously assigned partitions " + partitions,
				"(Re-)joining group",
				"Successfully joined group with generation " + generation,
				"Successfully synced group in generation " + generation,
				"Notifying assignor about the new Assignment(partitions=[" + partitions + "])",
				"Adding newly assigned partitions: " + partitions,
				fmt.Sprintf("Setting offset for partition scans-%d to the committed offset FetchPosition{offset=81000, offsetEpoch=Optional.empty}", 2*m),
			} {
				p.line(at+step/2, "INFO", m.thread(), coordinator, m.prefix()+message)
			}
		}
	}
}

// debugChatter is the client's own fetching, heartbeats and commits.
func debugChatter(p *page) {
	lines := [][2]string{
		{"o.a.k.c.c.internals.AbstractFetch", "Added READ_UNCOMMITTED fetch request for partition scans-%d at position FetchPosition{offset=%d, offsetEpoch=Optional[4]} to node kafka-1:9092 (id: 1 rack: null)"},
		{"org.apache.kafka.clients.NetworkClient", "Sending FETCH request with header RequestHeader(apiKey=FETCH, apiVersion=1%d, correlationId=%d, headerVersion=2) and timeout 30000 to node 1"},
		{"o.a.kafka.clients.FetchSessionHandler", "Node 1 sent an incremental fetch response with throttleTimeMs = 0 with %d response partition(s) for session %d"},
		{"o.a.k.c.c.internals.AbstractFetch", "Fetch READ_UNCOMMITTED for partition scans-%d at offset %d returned fetch data PartitionData(errorCode=0, abortedTransactions=null)"},
		{coordinator, "Sending Heartbeat request with generation %d and member id consumer-parcels-%x to coordinator kafka-1:9092 (id: 2147483646 rack: null)"},
		{coordinator, "Committed offset %[2]d for partition scans-%[1]d"},
	}
	p.withOneEviction(25*time.Millisecond, func(at time.Duration, count int) {
		m, line := member(p.random.IntN(8)), lines[count%len(lines)]
		p.line(at, "DEBUG", m.thread(), line[0], m.prefix()+fmt.Sprintf(line[1], int(m), 1e6+count))
	})
}
