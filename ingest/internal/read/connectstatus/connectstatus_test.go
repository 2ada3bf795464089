package connectstatus

import (
	"fmt"
	"testing"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	ft "github.com/lagmortem/lagmortem/ingest/internal/read/format/formattest"
)

// Constructed.
const status = `{"name":"pay-sink","connector":{"state":"RUNNING","worker_id":"w-1:8083"},"tasks":[
{"id":0,"state":"RUNNING","worker_id":"w-1:8083"},
{"id":1,"state":"FAILED","worker_id":"w-1:8083","trace":"org.apache.kafka.connect.errors.ConnectException: Tolerance exceeded in error handler\n` +
	`\tat org.apache.kafka.connect.runtime.WorkerSinkTask.poll(WorkerSinkTask.java:1)\nCaused by: java.io.IOException: no JSON\n"},
{"id":2,"state":"PAUSED","worker_id":"w-1:8083"}],"type":"sink"}`

func TestFailedAndPausedTasks(t *testing.T) {
	for _, text := range []string{status, "HTTP/1.1 200 OK\n\n" + status, `{"pay-sink":{"status":` + status + `}}`} {
		set, result := ft.Read(t, Status, ft.Part("", text))
		var got []string
		for _, e := range set.Events {
			got = append(got, fmt.Sprintf("%s %s %s %q dated=%v", e.Kind, e.Group, e.ClientID, e.Detail, !e.At.IsZero()))
		}
		ft.Equal(t, got, []string{
			`consumer-died connect-pay-sink connector-consumer-pay-sink-1 "java.io.IOException: no JSON" dated=false`,
			`bad-record connect-pay-sink connector-consumer-pay-sink-1 "java.io.IOException: no JSON" dated=false`,
			`paused connect-pay-sink connector-consumer-pay-sink-2 "" dated=true`,
		})
		ft.Equal(t, result.Summary, "pay-sink (1 of 3 tasks running)")
	}
}

func TestAStatusThatIsCutOff(t *testing.T) {
	ft.Refused(t, Status, ft.Part("", status[:len(status)/2]), "damaged or cut off")
}

func FuzzStatus(f *testing.F) { ft.Fuzz(f, []format.Format{Status}, ft.Part("", status)) }
