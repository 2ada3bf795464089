package live

import (
	"context"
	"fmt"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// A fake is an in-process cluster with a client to set it up.
type fake struct {
	*kfake.Cluster
	t      *testing.T
	client *kgo.Client
}

func newFake(t *testing.T, options ...kfake.Opt) *fake {
	t.Helper()
	t.Parallel()
	cluster, err := kfake.NewCluster(options...)
	check(t, err)
	t.Cleanup(cluster.Close)
	f := &fake{Cluster: cluster, t: t}
	f.client = f.connect(kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.DisableIdempotentWrite())
	return f
}

// newShop is a cluster on which the group billing has read 4 of the 10 records in orders-0.
func newShop(t *testing.T, options ...kfake.Opt) *fake {
	t.Helper()
	f := newFake(t, append(options, kfake.SeedTopics(3, "orders"))...)
	f.produce("orders", 0, 10)
	f.commit("billing", 4)
	return f
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f *fake) connect(options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(f.ListenAddrs()...), kgo.DisableClientMetrics())...)
	check(f.t, err)
	f.t.Cleanup(client.Close)
	return client
}

func (f *fake) produce(topic string, partition int32, count int) {
	f.produceAt(topic, partition, count, time.Now())
}

func (f *fake) produceAt(topic string, partition int32, count int, at time.Time) {
	records := make([]*kgo.Record, count)
	for i := range records {
		records[i] = &kgo.Record{Topic: topic, Partition: partition, Timestamp: at}
	}
	check(f.t, f.client.ProduceSync(f.t.Context(), records...).FirstErr())
}

// commit stores an offset for each partition of orders, as a group with no members.
func (f *fake) commit(group string, offsets ...int64) {
	request := kmsg.NewPtrOffsetCommitRequest()
	request.Group, request.Generation = group, -1
	request.Topics = []kmsg.OffsetCommitRequestTopic{{Topic: "orders", TopicID: f.TopicInfo("orders").TopicID}}
	for partition, offset := range offsets {
		request.Topics[0].Partitions = append(request.Topics[0].Partitions, kmsg.OffsetCommitRequestTopicPartition{
			Partition: int32(partition), Offset: offset, LeaderEpoch: -1,
		})
	}
	reply, err := request.RequestWith(f.t.Context(), f.client)
	check(f.t, err)
	if code := reply.Topics[0].Partitions[0].ErrorCode; code != 0 {
		f.t.Fatalf("commit: error %d", code)
	}
}

// answer has reply answer every request of one type, unless it returns false.
func answer[Request kmsg.Request, Response kmsg.Response](f *fake, key kmsg.Key, reply func(Request, Response) bool) {
	f.ControlKey(int16(key), func(request kmsg.Request) (kmsg.Response, error, bool) {
		f.KeepControl()
		response := request.ResponseKind()
		return response, nil, reply(request.(Request), response.(Response))
	})
}

// observe returns a function that lists the requests received from now on.
func (f *fake) observe() func() []kmsg.Request {
	var mu sync.Mutex
	var requests []kmsg.Request
	f.client.Close()
	f.Control(func(request kmsg.Request) (kmsg.Response, error, bool) {
		mu.Lock()
		defer mu.Unlock()
		requests = append(requests, request)
		return nil, nil, false
	})
	return func() []kmsg.Request {
		mu.Lock()
		defer mu.Unlock()
		return requests
	}
}

func (f *fake) options(groups ...string) Options {
	return Options{Bootstrap: f.ListenAddrs()[:1], Groups: groups}
}

// impatient is for tests that wait out a timeout.
func (f *fake) impatient(groups ...string) Options {
	options := f.options(groups...)
	options.Timeout = 2 * time.Second
	return options
}

// captured is a result together with the evidence that it reads as.
type captured struct {
	Result
	evidence.Set
	t *testing.T
}

func capture(t *testing.T, options Options) captured {
	t.Helper()
	return captureUntil(t.Context(), t, options)
}

func captureUntil(ctx context.Context, t *testing.T, options Options) captured {
	t.Helper()
	result, err := Capture(ctx, options)
	check(t, err)
	got := captured{Result: result, t: t}
	for _, entry := range result.Entries {
		check(t, Read(entry, &got.Set))
	}
	return got
}

// captureWhile runs an hour's capture until goOn, which hears of each sample, says no.
func captureWhile(t *testing.T, options Options, goOn func(samples int) bool) captured {
	t.Helper()
	ctx, interrupt := context.WithTimeout(t.Context(), time.Minute)
	defer interrupt()
	options.Duration, options.Interval = time.Hour, 50*time.Millisecond
	options.Progress = func(progress Progress) {
		if !goOn(progress.Samples) {
			interrupt()
		}
	}
	return captureUntil(ctx, t, options)
}

// untilSample takes that many samples, and calls after, unless it is nil, once for each.
func untilSample(t *testing.T, options Options, last int, after func(sample int)) captured {
	t.Helper()
	seen := 0
	got := captureWhile(t, options, func(samples int) bool {
		if samples > seen && after != nil {
			after(samples)
		}
		seen = samples
		return samples < last
	})
	if len(got.Snapshots) != last {
		t.Fatalf("%d snapshots, want %d; %s", len(got.Snapshots), last, got.problems())
	}
	return got
}

// only returns the one snapshot.
func (c captured) only() evidence.Snapshot {
	c.t.Helper()
	if len(c.Snapshots) != 1 {
		c.t.Fatalf("got %d snapshots, want 1; problems: %s", len(c.Snapshots), c.problems())
	}
	return c.Snapshots[0]
}

func (c captured) problems() string {
	var all []string
	for _, failure := range c.Failures {
		all = append(all, failure.Source+": "+failure.Reason)
	}
	for _, entry := range c.Entries {
		all = append(all, entry.Warnings...)
	}
	return strings.Join(all, "\n")
}

func (c captured) wantProblem(parts ...string) {
	c.t.Helper()
	for _, part := range parts {
		if !strings.Contains(c.problems(), part) {
			c.t.Errorf("no problem says %q:\n%s", part, c.problems())
		}
	}
}

func (c captured) wantRows(want string) {
	c.t.Helper()
	if got := rows(c.only()); got != want {
		c.t.Errorf("rows = %q, want %q; problems: %s", got, want, c.problems())
	}
}

// rows words each row as "orders-0 committed/high watermark".
func rows(snapshot evidence.Snapshot) string {
	number := func(value evidence.Maybe[int64]) string {
		if !value.Known {
			return "?"
		}
		return fmt.Sprint(value.Value)
	}
	var all []string
	for _, row := range snapshot.Offsets() {
		all = append(all, fmt.Sprintf("%v %s/%s", row.Partition, number(row.Committed), number(row.HighWatermark)))
	}
	return strings.Join(all, ", ")
}

// listen returns the address of a server that treats each connection so.
func listen(t *testing.T, handle func(net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				handle(conn)
			}()
		}
	}()
	return listener.Addr().String()
}

// refusing returns an address that nothing listens on. Its port stays taken,
// by an outgoing connection, so that no other test's server gets it.
func refusing(t *testing.T) string {
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}}
	conn, err := dialer.Dial("tcp", listen(t, func(net.Conn) { <-t.Context().Done() }))
	check(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn.LocalAddr().String()
}
