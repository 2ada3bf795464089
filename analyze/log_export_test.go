package analyze_test

import (
	"fmt"
	"strings"
	"testing"
)

func podOn(node, image string, created int) string {
	return fmt.Sprintf(`{"apiVersion":"v1","kind":"Pod","metadata":{"name":%q,"namespace":"shop","creationTimestamp":%q},`+
		`"spec":{"nodeName":%q,"containers":[{"name":"app","image":%q}]},"status":{"podIP":"192.0.2.10"}}`+"\n",
		ordersPod, kubeTime(created), node, image)
}

// The group stalls from 03:10 to the end of the evidence at 03:15.
func TestALogPlatformIsNamedOnlyWhereItIsLikelyToHaveWhatIsMissing(t *testing.T) {
	const logcli = `logcli query '{namespace="shop",pod=~"orders-.+"}' --from=2026-03-02T02:55:00Z --to=2026-03-02T03:21:00Z ` +
		`--forward --limit=0 --include-label=pod --include-label=container --output=jsonl > logs.jsonl`
	const aws = `aws logs filter-log-events --log-group-name /aws/containerinsights/CLUSTER/application ` +
		`--start-time 1772420100000 --end-time 1772421660000 ` +
		`--filter-pattern '{ ($.kubernetes.namespace_name = "shop") && ($.kubernetes.pod_name = "orders-*") }' --output json > logs.json`
	const ecr = "111122223333.dkr.ecr.eu-west-1.amazonaws.com/orders:2"
	replaced := podOn("node-1", "orders:2", 800)
	for name, c := range map[string]struct{ objects, log, want string }{
		"no sign of Kubernetes":         {},
		"the pod was replaced":          {objects: replaced, want: logcli},
		"its log begins too late":       {objects: replaced, log: joins(810, 7), want: logcli},
		"its log reaches back":          {objects: replaced, log: joins(10, 7)},
		"the pod still has its log":     {objects: podOn("node-1", "orders:2", 0)},
		"on a node of Amazon's":         {objects: podOn("ip-192-0-2-7.eu-west-1.compute.internal", "orders:2", 800), want: aws},
		"from Amazon's registry":        {objects: podOn("node-1", ecr, 800), want: aws},
		"on Google's, wherever it came": {objects: podOn("gke-prod-pool-1-7f3a", ecr, 800)},
	} {
		t.Run(name, func(t *testing.T) {
			evidence := files{"lag.txt": watch(900, stallsAt600), "kubernetes.json": c.objects, "app.log": c.log}
			var got string
			for _, missing := range diagnosed(evidence.load(t)).Missing {
				if strings.Contains(missing.Command, "logcli") || strings.Contains(missing.Command, "aws logs") {
					got += missing.Command
				}
			}
			if got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}
