package tuning

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/nearest"
)

// otherKeys are the consumer settings of the Java client and librdkafka that no rehearsal depends on.
var otherKeys = strings.Fields(`
	allow.auto.create.topics auto.commit.interval.ms auto.offset.reset bootstrap.servers check.crcs
	client.dns.lookup client.id client.rack connections.max.idle.ms default.api.timeout.ms
	enable.auto.commit enable.auto.offset.store enable.metrics.push enable.partition.eof
	exclude.internal.topics fetch.error.backoff.ms fetch.max.bytes fetch.max.wait.ms
	fetch.message.max.bytes fetch.min.bytes fetch.queue.backoff.ms fetch.wait.max.ms group.id
	group.instance.id group.protocol group.remote.assignor interceptor.classes isolation.level
	key.deserializer max.partition.fetch.bytes metric.reporters partition.assignment.strategy
	queued.max.messages.kbytes queued.min.messages receive.buffer.bytes reconnect.backoff.max.ms
	reconnect.backoff.ms retry.backoff.max.ms retry.backoff.ms send.buffer.bytes value.deserializer
	` + evidence.ListenerConcurrency)

// otherFamilies are the prefixes of whole families of such settings.
var otherFamilies = []string{"metadata.", "metrics.", "sasl.", "security.", "socket.", "ssl."}

// checkKey fails on a key that is no consumer setting, or not one of this client's.
func checkKey(profile clients.Profile, key string) error {
	known := slices.Concat(clients.Keys, otherKeys)
	inFamily := slices.ContainsFunc(otherFamilies, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
	switch {
	case (key == clients.MaxPollRecords || key == clients.MaxPollInterval) && profile.Known() && !profile.Has(key):
		return fmt.Errorf("%s has no setting %s", profile.Name(), key)
	case slices.Contains(known, key), inFamily:
		return nil
	}
	if meant, found := nearest.Name(key, known); found {
		return fmt.Errorf("unknown consumer setting %q; did you mean %s?", key, meant)
	}
	return fmt.Errorf("unknown consumer setting %q; those that decide an eviction are %s",
		key, strings.Join(clients.Keys[:3], ", "))
}
