package laghistory

import (
	"testing"

	ft "github.com/lagmortem/lagmortem/ingest/internal/read/format/formattest"
)

const (
	periodsOf   = "'__name__':'container_cpu_cfs_periods_total',"
	throttledOf = "'__name__':'container_cpu_cfs_throttled_periods_total',"
	mailApp     = "'pod':'mail-0','container':'app'"
)

func throttledContainer(labels string) string {
	return metric(periodsOf+labels, "600", "1200") + "," + metric(throttledOf+labels, "0", "590")
}

func TestThrottlingAddsUpOverRestarts(t *testing.T) {
	for _, text := range []string{
		matrix(metric(periodsOf+mailApp, "600", "1200", "100"), metric(throttledOf+mailApp, "0", "590", "90")),
		matrix(throttledContainer(mailApp+",'id':'a'"),
			metric(periodsOf+mailApp+",'id':'b'", "NaN", "NaN", "100"), metric(throttledOf+mailApp+",'id':'b'", "NaN", "NaN", "90")),
	} {
		set, _ := ft.Read(t, ContainerCPU, ft.Part("", text))
		var got [][2]int64
		for _, reading := range set.Throttles {
			got = append(got, [2]int64{reading.Periods, reading.ThrottledPeriods})
		}
		ft.Equal(t, got, [][2]int64{{600, 0}, {1200, 590}, {1300, 680}})
	}
}

func TestOnlyAPodsApplicationIsRead(t *testing.T) {
	set, result := ft.Read(t, ContainerCPU, ft.Part("", matrix(
		throttledContainer(mailApp), throttledContainer("'pod':'mail-0','container':'istio-proxy'"), throttledContainer("'pod':'mail-0'"),
	)))
	ft.Equal(t, len(set.Throttles), 2)
	ft.Equal(t, set.Throttles[0].Container, "app")
	ft.Warned(t, result, "mail-0, mail-0/istio-proxy were not used")

	for text, says := range map[string]string{
		metric(throttledOf+mailApp, "5"):                                                            "in one file",
		throttledContainer("'id':'/'"):                                                              "name no pod",
		throttledContainer("'pod':'main-0','container':'kafka'"):                                    "main-0/kafka were not used",
		throttledContainer("'pod':'mail-0','container':'otel-side'"):                                "a sidecar's",
		throttledContainer(mailApp) + "," + throttledContainer("'pod':'mail-0','container':'cron'"): "several containers",
	} {
		ft.Refused(t, ContainerCPU, ft.Part("", matrix(text)), says)
	}
}
