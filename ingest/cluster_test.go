package ingest

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	ft "github.com/lagmortem/lagmortem/ingest/internal/read/format/formattest"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// clusterTables are --all-groups tables, one a minute.
func clusterTables(groups, minutes int) string {
	const columns = "%-15v %-15v %-10v %-15v %-15v %-15v %-56v %-15v %v\n"
	var text strings.Builder
	for minute := range minutes {
		text.WriteString(dated(fmt.Sprintf("09:%02d:00", minute), ""))
		for group := range groups {
			fmt.Fprintf(&text, "\n"+columns,
				"GROUP", "TOPIC", "PARTITION", "CURRENT-OFFSET", "LOG-END-OFFSET", "LAG", "CONSUMER-ID", "HOST", "CLIENT-ID")
			fmt.Fprintf(&text, columns,
				fmt.Sprint("invoicing", group), "purchases", 0, group, group+minute*97, minute*97, member, "/192.0.2.11", "billing-worker-1")
		}
	}
	return text.String()
}

func TestAClustersTablesAreQuotedAsTheFileHadThem(t *testing.T) {
	const groups = 1500 // too many for a file's head, so that it is packed as it is read
	text := "ops@kafka-1:~$ ODD=hush ./loop.sh\n" + clusterTables(groups, 2) + "Picked up JAVA_TOOL_OPTIONS: -Dpassword=hush\n"
	lines := strings.Split(text, "\n")
	bare := strings.ReplaceAll(text[len(lines[0]):], "\n", "\r\n")
	for name, saved := range map[string]string{"as printed": text, "without the prompt, CRLF": bare} {
		collected := collect(t, Options{}, folder(t, "lag.txt", saved))
		equal(t, name+": packed tables", len(collected.set.ClusterTables), 2)
		snapshots := collected.set.Unpacked().Snapshots
		equal(t, name+": snapshots", len(snapshots), 2*groups)
		for _, s := range snapshots {
			equal(t, "header", s.Text, lines[s.Line-1])
			equal(t, "row", s.Rows[0].Text(), lines[s.Rows[0].Line()-1])
		}
		zipped := collected.zipped(t, WriteOptions{})
		equal(t, name+": a secret is stored", strings.Contains(strings.Join(unzip(t, zipped), ""), "hush"), false)
		last := len(snapshots) - 5
		if diff := cmp.Diff(snapshots[last:], reopen(t, zipped).set.Unpacked().Snapshots[last:], ft.Unpacked); diff != "" {
			t.Errorf("%s, from its bundle:\n%s", name, diff)
		}
	}
}

func TestAClustersTablesAreMergedThinnedAndAnonymized(t *testing.T) {
	const groups = 50
	count := func(set *evidence.Set) int { return len(set.Unpacked().Snapshots) }
	set := read(t, "a.txt", clusterTables(groups, 1), "b.txt", clusterTables(groups, 2))
	equal(t, "snapshots", count(set), 2*groups)
	equal(t, "groups", len(set.Groups()), groups)
	contains(t, warnings(set), "repeats 50 samples")

	collected := collect(t, Options{}, folder(t, "lag.txt", clusterTables(groups, 2)+"Consumer group 'idlers' has no active members.\n"))
	equal(t, "too few to thin", count(reopen(t, collected.zipped(t, WriteOptions{MaxSize: 1})).set), 2*groups+1)
	zipped := collected.zipped(t, WriteOptions{KeyFile: filepath.Join(t.TempDir(), "key")})
	equal(t, "anonymized", count(reopen(t, zipped).set), 2*groups+1)
	stored := strings.Join(unzip(t, zipped), "")
	for _, name := range []string{"invoicing", "idlers", "purchases", "billing", "192.0.2"} {
		equal(t, "holds "+name, strings.Contains(stored, name), false)
	}
}
