package live

import (
	"slices"
	"testing"

	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
)

func TestAGroupIsMissingOnlyFromTheStoresThatWereRead(t *testing.T) {
	groups, err := newGroupSources(Options{ZooKeeper: refusing(t), Groups: []string{"billing"}}, newMeter(Options{}))
	check(t, err)
	kafka, zookeeper := groups.stores[0], groups.stores[1]
	show := func(s *store, names ...string) {
		s.note(wire.Sample{Cluster: &wire.Cluster{}}, names, func(name string) bool { return !slices.Contains(names, name) })
	}
	reasons := func() (all []string) {
		var result Result
		groups.explainMissing(&result)
		for _, failure := range result.Failures {
			all = append(all, failure.Reason)
		}
		return all
	}

	show(kafka, "audit")
	same(t, reasons(), []string{`it does not exist in Kafka (ZooKeeper was not read); the only group is "audit"`})
	show(zookeeper, "billing")
	same(t, reasons(), nil)
	zookeeper.renew()
	same(t, reasons(), nil)
	show(zookeeper)
	same(t, reasons(), []string{`it does not exist; the only group is "audit"`})
}
