package kubernetes

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	ft "github.com/lagmortem/lagmortem/ingest/internal/read/format/formattest"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

const podsTable = "NAME                     READY   STATUS      RESTARTS      AGE   IP          NODE\n" +
	"mail-6c8d9f7b54-kq7wm    0/1     OOMKilled   4 (3m2s ago)   2d    192.0.2.7   node-1\n" +
	"report-29012345-7hq2z    0/1     Completed   0              3h    192.0.2.8   node-1\n"

func TestATableReadsAlikeHoweverItWasSaved(t *testing.T) {
	for name, text := range map[string]string{
		"as printed": podsTable,
		"unaligned":  "pods at noon\n\nNAME READY STATUS RESTARTS AGE IP NODE\nmail-6c8d9f7b54-kq7wm 0/1 OOMKilled 4 (3m2s ago) 2d 192.0.2.7 node-1\n\nreport-29012345-7hq2z 0/1 Completed 0 3h 192.0.2.8 node-1",
		"Markdown": "| Name | Ready | Status | Restarts | Age | IP | Node |\n|---|---|---|---|---|---|---|\n" +
			"| mail-6c8d9f7b54-kq7wm | 0/1 | OOMKilled | 4 (3m2s ago) | 2d | 192.0.2.7 | node-1 |\n| report-29012345-7hq2z | 0/1 | Completed | 0 | 3h | 192.0.2.8 | node-1 |\n",
	} {
		t.Run(name, func(t *testing.T) {
			set, _ := ft.Read(t, Table, ft.Part("kubectl get pods -n shop", text))
			ft.Equal(t, set.Containers, []evidence.Container{
				{Namespace: "shop", Node: "node-1", Address: "192.0.2.7", Created: ft.Noon.Add(-49 * time.Hour), Revision: "mail-6c8d9f7b54", Restarts: 4},
				{Namespace: "shop", Node: "node-1", Created: ft.Noon.Add(-181 * time.Minute), Job: true},
			})
			ft.Equal(t, set.WorkloadEvents, []evidence.WorkloadEvent{{Kind: evidence.OOMKilled, Namespace: "shop", Detail: "OOMKilled"}})
		})
	}
}

func TestEveryWordingOfAScaledReplicaSet(t *testing.T) {
	for message, want := range map[string]evidence.Maybe[int]{
		"Scaled up replica set mail-6c8d to 3":                                        {},
		"Scaled up replica set mail-6c8d to 3 from 2":                                 evidence.Known(2),
		"(combined from similar events): Scaled up replica set mail-6c8d from 0 to 3": evidence.Known(0),
	} {
		got, _ := meaningOf("ScalingReplicaSet", message)
		ft.Equal(t, got, evidence.WorkloadEvent{Kind: evidence.ScaledUp, Revision: "mail-6c8d", From: want, To: evidence.Known(3)})
	}
}

// Constructed from KEDA's types and printer columns.
func TestAScaledObjectInEachForm(t *testing.T) {
	want := evidence.Autoscaler{Namespace: "shop", Name: "by-lag", Most: 8, Group: "letters", Paused: true}
	for _, c := range []struct {
		reader format.Format
		text   string
	}{
		{Objects, "apiVersion: keda.sh/v1alpha1\nkind: ScaledObject\nmetadata:\n  name: by-lag\n  namespace: shop\n  annotations:\n" +
			"    autoscaling.keda.sh/paused-replicas: \"0\"\nspec:\n  maxReplicaCount: 8\n  scaleTargetRef:\n    name: mail\n" +
			"  triggers:\n  - type: kafka\n    metadata:\n      consumerGroup: letters\n      password: orchard\n"},
		{Description, "Name:         by-lag\nNamespace:    shop\nAnnotations:  autoscaling.keda.sh/paused-replicas: 0\nKind:         ScaledObject\n" +
			"Spec:\n  Max Replica Count:  8\n  Scale Target Ref:\n    Name:  mail\n  Triggers:\n    Metadata:\n      Consumer Group:  letters\n" +
			"      Password:  orchard\n    Type:  kafka\n"},
	} {
		kept, _ := c.reader.Sift(c.text)
		set, _ := ft.Read(t, c.reader, ft.Part("", kept))
		ft.Equal(t, set.Autoscalers, []evidence.Autoscaler{want})
		if strings.Contains(kept, "orchard") || set.Autoscalers[0].Workload != "mail" {
			t.Errorf("%s kept:\n%s", c.reader.Name, kept)
		}
	}
}

func TestSiftingLosesNoEvidenceAndKeepsLineNumbers(t *testing.T) {
	for name, reader := range map[string]format.Format{"objects.json": Objects, "objects.yaml": Objects, "describe.txt": Description} {
		text := ft.File(t, name)
		kept, _ := reader.Sift(text)
		whole, _ := ft.Read(t, reader, ft.Part("", text))
		sifted, _ := ft.Read(t, reader, ft.Part("", kept))
		ft.Equal(t, fmt.Sprintf("%+v", sifted), fmt.Sprintf("%+v", whole))
		if strings.Count(kept, "\n") != strings.Count(text, "\n") || len(whole.WorkloadEvents) == 0 {
			t.Errorf("%s: %d events, and its lines moved or it has none", name, len(whole.WorkloadEvents))
		}
	}
}

func TestAnObjectThatIsCutOffIsNamedAndNotKept(t *testing.T) {
	text := ft.File(t, "objects.json")
	kept, foreign := Objects.Sift(text[:len(text)-100])
	ft.Refused(t, Objects, ft.Part("", kept), "damaged or cut off")
	if strings.Contains(kept+foreign, "orchard") {
		t.Error("its text was kept")
	}
}

func TestAManifestStillGivesItsSettings(t *testing.T) {
	set, result := ft.Read(t, Objects, ft.Part("", "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: mail\nspec:\n  template:\n    spec:\n"+
		"      containers:\n      - name: app\n        image: {{ .Values.image }}\n        env:\n"+
		"        - name: KAFKA_MAX_POLL_RECORDS\n          value: 20\n        - name: KAFKA_GROUP_ID\n          value: {{ .Values.group }}\n"))
	ft.Equal(t, set.Settings[0].Values, map[string]evidence.Setting{"max.poll.records": {Value: "20"}})
	ft.Warned(t, result, "KAFKA_GROUP_ID is set from another")
}

func TestAgesCountBackFromAnEventThatIsAlsoGivenWithItsTime(t *testing.T) {
	undated := ft.Part("", "LAST SEEN TYPE REASON OBJECT MESSAGE\n10s Normal Killing pod/mail-0 Container app failed liveness probe, will be restarted\n"+
		"2m Normal SuccessfulRescale horizontalpodautoscaler/keda-hpa-mail New size: 1; reason: All metrics below target\n")
	undated.Stamp.Rough = true
	set, _ := ft.Read(t, Table, undated)
	set.Sources = []evidence.Source{{File: undated.File, Kind: evidence.KindKubernetes}}
	twin, dawn := set.WorkloadEvents[0], ft.Noon.Add(-6*time.Hour)
	twin.File, twin.Stamp, twin.Age = "events.json", evidence.Stamp{At: dawn}, evidence.Maybe[time.Duration]{}
	set.WorkloadEvents = append(set.WorkloadEvents, twin)
	Join(set)
	ft.Equal(t, set.WorkloadEvents[1].Stamp, evidence.Stamp{At: dawn.Add(-110 * time.Second)})
	ft.Warned(t, format.Result{Warnings: set.Sources[0].Warnings}, "assumed to count back from 06:00:10")
}

var all = []format.Format{Objects, Description, Table, History}

func TestALogThatMentionsKubernetesIsNotDetected(t *testing.T) {
	log := `{"time":"2026-03-14T12:00:00Z","level":"info","msg":"watching","apiVersion":"v1","kind":"Pod"}` + "\n" +
		"2026-03-14 12:00:01 INFO Name: mail-0 Namespace: shop NAME READY STATUS RESTARTS\n"
	if i := slices.IndexFunc(all, func(f format.Format) bool { return f.Detect(log) }); i >= 0 {
		t.Errorf("detected as %s", all[i].Name)
	}
}

func FuzzFormats(f *testing.F) {
	ft.Fuzz(f, all, ft.Part("", podsTable), ft.Part("", ft.File(f, "describe.txt")), ft.Part("", ft.File(f, "events-v1.yaml")))
}
