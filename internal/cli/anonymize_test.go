package cli

import (
	"strings"
	"testing"
)

// named is constructed evidence in which every name that anonymizing hides holds "acme".
var named = map[string]string{
	"app.log": strings.ReplaceAll(`> Subscribed to pattern: 'acmepattern.*'
> Cluster ID: acmecluster
> Resetting offset for partition acmetopic-0 to position FetchPosition{offset=5, currentLeader=LeaderAndEpoch{leader=Optional[acmebroker:9092 (id: 1 rack: acmerack-1a)], epoch=0}}.
> Error while fetching metadata with correlation id 5 : {acmeother=UNKNOWN_TOPIC_OR_PARTITION}
> Topic authorization failed for topics [acmefirst, acmesecond]
2026-03-14 09:05:01.000 ERROR [worker-1] com.example.shop.Worker - no mail for jo@example.com
java.lang.IllegalStateException: acmetext
	at com.example.shop.Worker.run(Worker.java:42)
`, "> ", "2026-03-14 09:05:00.000 WARN [worker-1] org.apache.kafka.clients.Metadata - [Consumer clientId=acmeclient-0, groupId=acmegroup] "),
	"pod.yaml": "apiVersion: v1\nkind: Pod\nmetadata:\n  name: acmepod-0\n  namespace: acmespace\nspec:\n  nodeName: acmenode\n  containers:\n" +
		"  - name: acmecontainer\n    image: registry.acme.example/acmeteam/acmeimage:acmetag-2\n",
	"lag.txt": dateLine + "$ kafka-consumer-groups.sh --bootstrap-server acmeseed:9092 --command-config /etc/acmefolder/acme.properties --describe --all-groups\n" +
		"GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID HOST CLIENT-ID\n" +
		"acmegroup acmetopic 0 100 900 800 - - -\nacmeaudit acmetopic 0 900 900 0 - - -\n",
}

func writeNamed(t *testing.T) {
	inWorkspace(t)
	for name, content := range named {
		writeFile(t, "in/"+name, content)
	}
}

func TestAnonymizingHidesEveryKindOfName(t *testing.T) {
	writeNamed(t)
	expect(t, "ingest in --anonymize --key-file key -o public.zip", 0)
	report := expect(t, "report in --anonymize --key-file key --group acmegroup --baseline in -o -", 0).out
	for name, text := range map[string]string{"bundle": unzipped(t, "public.zip"), "report": report} {
		if at := strings.Index(text, "acme"); at >= 0 {
			t.Errorf("the %s holds %s", name, text[max(0, at-80):min(len(text), at+20)])
		}
	}
	for line := range strings.Lines(readFile(t, "key")) {
		if standIn, found := strings.CutSuffix(line, " \"acmegroup\"\n"); found && strings.Contains(report, standIn) {
			return
		}
	}
	t.Errorf("the report does not name the group as the key file does:\n%s", report)
}

func TestInspectListsTheNamesThatRemain(t *testing.T) {
	writeNamed(t)
	expect(t, "ingest in -o plain.zip", 0)
	expect(t, "ingest plain.zip --anonymize --key-file key -o public.zip", 0)
	plain, public := expect(t, "inspect plain.zip", 0).out, expect(t, "inspect public.zip", 0).out
	_, remain, _ := strings.Cut(plain, "Names that remain:")
	for _, name := range strings.Fields("acmepattern.* acmecluster acmetopic acmebroker acmerack-1a acmeother acmesecond acmeclient acmeaudit " +
		"acmepod-0 acmespace acmenode acmeimage acmeseed app.log com.example.shop worker-#") {
		if !strings.Contains(remain, name) {
			t.Errorf("%s is not listed:\n%s", name, plain)
		}
	}
	_, remain, _ = strings.Cut(public, "Names that remain:")
	if !strings.Contains(public, "e-mail addresses: 1 masked") || !strings.Contains(remain, "com.example.shop") ||
		strings.Contains(public, "acme") || strings.Contains(remain, "group-") {
		t.Errorf("of the anonymized bundle it says:\n%s", public)
	}
}
