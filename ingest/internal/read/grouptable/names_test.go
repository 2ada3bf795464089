package grouptable

import (
	"fmt"
	"testing"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format/formattest"
)

func TestGroupsWithOddNames(t *testing.T) {
	for _, group := range []string{"pay service", "pay eu 2", "pay(prod)", "pay[0]", "${app.group}"} {
		client := "consumer-" + group + "-1"
		member := client + "-0b9e2a4c-7f31-4d55-9c1e-3a6f0d2b8e77"
		for _, table := range []string{
			"GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID HOST CLIENT-ID\n%s pay 0 1 3 2 %s /10.0.0.1 %s\n",
			"GROUP CONSUMER-ID HOST CLIENT-ID #PARTITIONS\n%s %s /10.0.0.1 %s 1\n",
		} {
			set, _ := formattest.Read(t, Describe, formattest.Part("", fmt.Sprintf(table, group, member, client)))
			got := set.Snapshots[0]
			var owner string
			if len(got.Rows) > 0 {
				owner = got.Offsets()[0].Member
			} else {
				owner = got.Members[0].ID
			}
			if got.Group != group || owner != member {
				t.Errorf("%q was read as %q, with the member %q", group, got.Group, owner)
			}
		}
	}
}
