package live

import (
	"context"
	"errors"
	"io"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func TestOutageLeavesAGap(t *testing.T) {
	f := newShop(t, kfake.NumBrokers(1))
	var failures atomic.Int32
	f.Control(func(kmsg.Request) (kmsg.Response, error, bool) {
		f.KeepControl()
		return nil, errors.New("down"), failures.Add(-1) >= 0
	})
	got := untilSample(t, f.options("billing"), 3, func(sample int) {
		if sample == 1 {
			failures.Store(4)
		}
	})
	for _, snapshot := range got.Snapshots {
		if rows(snapshot) != "orders-0 4/10" {
			t.Errorf("rows = %q", rows(snapshot))
		}
	}
	got.wantProblem("a gap", f.ListenAddrs()[0])
}

func TestBrokerThatFallsSilentIsNotSaidToBeFirewalled(t *testing.T) {
	f := newShop(t, kfake.NumBrokers(1))
	f.ControlKey(int16(kmsg.DescribeConfigs), func(kmsg.Request) (kmsg.Response, error, bool) {
		return nil, nil, true // handled, and never answered
	})
	capture(t, f.impatient("billing")).wantProblem("no answer in 2 s; the broker may be overloaded")
}

func TestWrongPortNamesItsCause(t *testing.T) {
	say := func(text string) func(net.Conn) {
		return func(conn net.Conn) {
			_, _ = io.WriteString(conn, text)
			_, _ = io.Copy(io.Discard, conn)
		}
	}
	hangUp := func(net.Conn) {}
	for _, test := range []struct {
		name, address, kafka, zookeeper string
	}{
		{"refused", refusing(t), "refused", "refused"},
		{"silent", listen(t, say("")), "gave no answer in 1 s", "gave no answer in 1 s"},
		{"closed", listen(t, hangUp), "may need TLS or SASL", "closed the connection"},
		{"TLS", listen(t, say("\x15\x03\x03\x00\x02\x02\x50\x00")), "uses TLS", "uses TLS"},
		{"HTTP", listen(t, say("HTTP/1.1 400 Bad Request\r\n\r\n")), "it speaks HTTP", "it speaks HTTP"},
		{"SSH", listen(t, say("SSH-2.0-OpenSSH_9.2\r\n")), "it speaks SSH", "it speaks SSH"},
		{"other", listen(t, say("-ERR unknown command\r\n")), "is not Kafka's", `begins with "-ERR"`},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			// The hour is never waited out, as the first round yields nothing.
			options := Options{Bootstrap: []string{test.address}, Duration: time.Hour, Timeout: time.Second}
			capture(t, options).wantProblem("Kafka: "+test.address, test.kafka)

			options.Bootstrap, options.ZooKeeper = nil, test.address+"/kafka"
			got := capture(t, options)
			got.wantProblem("ZooKeeper: "+test.address, test.zookeeper)
			if len(got.Failures) != 1 {
				t.Errorf("failures = %v", got.Failures)
			}
		})
	}
}

func TestDeadBootstrapServerIsPassedOver(t *testing.T) {
	f := newShop(t)
	options := f.options("billing")
	options.Bootstrap = append([]string{refusing(t), listen(t, func(net.Conn) { <-t.Context().Done() })}, options.Bootstrap...)
	options.Timeout = time.Hour
	capture(t, options).wantRows("orders-0 4/10")
}

func TestUnreachableAdvertisedListener(t *testing.T) {
	f := newShop(t)
	advertised := netip.MustParseAddrPort(refusing(t))
	answer(f, kmsg.Metadata, func(_ *kmsg.MetadataRequest, reply *kmsg.MetadataResponse) bool {
		reply.Brokers = []kmsg.MetadataResponseBroker{{Host: advertised.Addr().String(), Port: int32(advertised.Port())}}
		return true
	})
	got := capture(t, f.options("billing"))
	got.wantProblem(advertised.String(), "advertised.listeners")
	if len(got.Failures) != 1 || strings.Count(got.problems(), "advertised.listeners") != 1 {
		t.Errorf("problems:\n%s", got.problems())
	}
}

func TestMistypedGroupGetsTheNearestNames(t *testing.T) {
	f := newShop(t)
	for _, group := range []string{"audit", "shipping", "prod-eu-biling-v2", "zebra"} {
		f.commit(group, 1)
	}
	options := f.options("biling")
	options.Duration = time.Hour
	got := capture(t, options)
	got.wantProblem(`group "biling": it does not exist; the nearest names are "billing", "prod-eu-biling-v2" and`)
	if len(got.Entries) > 0 {
		t.Error("a group that never existed was recorded")
	}
}

func TestFailedSourceIsAnnouncedAndTheRestGoOn(t *testing.T) {
	f := newShop(t)
	ctx, interrupt := context.WithTimeout(t.Context(), time.Minute)
	defer interrupt()
	options := f.options("billing")
	options.ZooKeeper, options.Duration = refusing(t), time.Hour
	var announced string
	options.Progress = func(progress Progress) {
		if progress.Problem != "" {
			announced = progress.Problem
			interrupt()
		}
	}
	captureUntil(ctx, t, options).wantRows("orders-0 4/10")
	if !strings.HasPrefix(announced, "ZooKeeper: "+options.ZooKeeper) {
		t.Errorf("announced %q", announced)
	}
}

func TestLogins(t *testing.T) {
	const password = "s3cr3t${x}"
	for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
		t.Run(mechanism, func(t *testing.T) {
			f := newFake(t, kfake.EnableSASL(), kfake.Superuser(mechanism, "oncall", password))
			login := func(password string) captured {
				options := f.options()
				options.CommandConfig = filepath.Join(t.TempDir(), "client.properties")
				text := "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=" + mechanism +
					"\nsasl.jaas.config=Module required username=oncall password=\"" + password + "\";"
				check(t, os.WriteFile(options.CommandConfig, []byte(text), 0o600))
				return capture(t, options)
			}
			login(password).wantProblem("there is no consumer group")
			wrong := login("s3cr3t-wrong")
			wrong.wantProblem("SASL "+mechanism, "credentials")
			if strings.Contains(wrong.problems(), "s3cr3t") {
				t.Error("the password is in a message")
			}
			capture(t, f.options()).wantProblem("needs SASL")
		})
	}
}
