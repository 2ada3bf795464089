package analyze_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
)

// cpuPeriods is a constructed answer of Prometheus's, in which a pod is throttled in a share of its periods from second 300.
func cpuPeriods(pod string, percent int) string {
	counter := func(name string, at func(second int) int) string {
		var values []string
		for second := 0; second <= 900; second += 30 {
			values = append(values, fmt.Sprintf(`[%d,"%d"]`, dawn.Unix()+int64(second), at(second)))
		}
		return fmt.Sprintf(`{"metric":{"__name__":"container_cpu_cfs_%s_total","pod":%q,"container":"app"},"values":[%s]}`,
			name, pod, strings.Join(values, ","))
	}
	return `{"data":{"resultType":"matrix","result":[` + counter("periods", func(second int) int { return 10 * second }) + "," +
		counter("throttled_periods", func(second int) int { return max(0, second-300) * percent / 10 }) + "]}}\n"
}

func TestThrottlingCountsOnlyForTheGroupsPods(t *testing.T) {
	slowsAt300 := func(second int) []row { return []row{{1000 + 20*second - 12*max(0, second-300), 1002 + 20*second, 0}} }
	podAt := func(pod, address string) string {
		return fmt.Sprintf(`{"apiVersion":"v1","kind":"Pod","metadata":{"name":%q},"spec":{"containers":[{"name":"app"}]},`+
			`"status":{"podIP":%q}}`, pod, address)
	}
	for name, c := range map[string]struct {
		metrics, pods string
		saturated     bool
		says          string
	}{
		"named like the group":  {cpuPeriods(ordersPod, 90) + cpuPeriods(otherPod, 0), "", true, "assumed that the pods of orders"},
		"the only application":  {cpuPeriods(otherPod, 90), "", true, "assumed that the pods of web"},
		"at a member's address": {cpuPeriods(otherPod, 90) + cpuPeriods("db-0", 0), podAt(otherPod, "192.0.2.10"), true, "metrics of db-0"},
		"hardly throttled":      {cpuPeriods(ordersPod, 5), "", false, ""},
		"a neighbour":           {cpuPeriods(ordersPod, 0) + cpuPeriods(otherPod, 90), "", false, "metrics of " + otherPod},
		"one of two strangers":  {cpuPeriods("db-0", 0) + cpuPeriods(otherPod, 90), "", false, "metrics of db-0 and " + otherPod},
		"at another address":    {cpuPeriods(otherPod, 90), podAt(otherPod, "192.0.2.99"), false, "metrics of " + otherPod},
		"the member is known":   {cpuPeriods(otherPod, 90), podAt("shop-0", "192.0.2.10"), false, "metrics of " + otherPod},
	} {
		t.Run(name, func(t *testing.T) {
			given := files{"lag.txt": watch(900, slowsAt300), "cpu.json": c.metrics}
			if c.pods != "" {
				given["pods.json"] = c.pods
			}
			got := diagnosed(given.load(t))
			if (got.Verdict.Cause == diagnosis.CPUSaturated) != c.saturated {
				t.Errorf("got %s", outline(got))
			}
			if told := allTold(got); !strings.Contains(told, c.says) {
				t.Errorf("%q is not told in:\n%s", c.says, told)
			}
		})
	}
}
