package settings

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	ft "github.com/lagmortem/lagmortem/ingest/internal/read/format/formattest"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

func values(settings map[string]evidence.Setting) map[string]string {
	plain := map[string]string{}
	for key, setting := range settings {
		plain[key] = setting.Value
	}
	return plain
}

const springYAML = `batch: 20
spring:
  application:
    name: @project.name@
  kafka:
    consumer:
      groupId: mail
      max-poll-records: ${batch}
      properties:
        "[max.poll.interval.ms]": ${POLL_LIMIT:600000}
        sasl.jaas.config: password="hunter2";
`

// sameSettings each say: group mail, 20 records, ten minutes.
var sameSettings = map[string]string{
	"properties": "# tuned\ngroup.id: mail\nmax.poll.records 20\nmax.poll.interval.ms = 600\\\n  000\nssl.key.password=hunter2\nzookeeper.session.timeout.ms=6000",
	"Streams":    "application.id=mail\nmain.consumer.max.poll.records=20\nconsumer.max.poll.records=99\nrestore.consumer.max.poll.records=5\nmax.poll.interval.ms=600000",
	"Connect":    "group.id=workers\nsession.timeout.ms=1\noffset.storage.topic=o\nconsumer.group.id=mail\nconsumer.max.poll.records=20\nconsumer.max.poll.interval.ms=600000",
	"Spring": "spring.kafka.consumer.group_id=mail\nspring.kafka.consumer.max-poll-records=20\nspring.kafka.properties.max.poll.records=99\n" +
		"spring.kafka.consumer.max-poll-interval=PT10M\nspring.kafka.producer.properties.request.timeout.ms=5",
	"Spring YAML": springYAML,
	"tabs":        strings.NewReplacer("\n        ", "\n\t\t\t\t", "\n      ", "\n\t\t\t", "\n    ", "\n\t\t", "\n  ", "\n\t").Replace(springYAML),
	"profiles": "spring.profiles.active: prod\n---\n" + strings.Replace(springYAML, "20", "99", 1) +
		"---\nspring.config.activate.on-profile: prod\nbatch: 20\n---\nspring.profiles: dev\nspring.kafka.consumer.group-id: test\n",
	"ConfigMap":   "kind: ConfigMap\ndata:\n  application.yml: |\n    " + strings.ReplaceAll(springYAML, "\n", "\n    "),
	"environment": "export SPRING_KAFKA_CONSUMER_GROUP_ID='mail'\nSPRING_KAFKA_CONSUMER_MAXPOLLRECORDS=20\nKAFKA_MAX_POLL_INTERVAL_MS=${LIMIT:-600000}",
	"pod":         "container:\n  env:\n  - name: KAFKA_GROUP_ID\n    value: mail\n  - name: KAFKA_MAX_POLL_RECORDS\n    value: '20'\n  - name: KAFKA_MAX_POLL_INTERVAL_MS\n    value: '600000'\n",
	"merged": "base: &base\n  max-poll-records: 99\n  group-id: mail\n  max-poll-interval: 10m\n" +
		"spring:\n  kafka:\n    consumer:\n      max-poll-records: 20\n      <<: *base\n",
	"own prefix": "shop:\n  kafka:\n    groupId: mail\n    max-poll-records: 20\n    max-poll-interval: 10m\n  redis:\n    session-timeout-ms: 5\n",
}

func TestEveryWayToWriteSettings(t *testing.T) {
	for name, text := range sameSettings {
		t.Run(name, func(t *testing.T) {
			set, _ := ft.Read(t, File, ft.Part("", text))
			got := values(set.Settings[0].Values)
			delete(got, "application.id")
			ft.Equal(t, got, map[string]string{"group.id": "mail", "max.poll.records": "20", "max.poll.interval.ms": "600000"})
			ft.Equal(t, len(set.Settings[0].Ignored), 0)
			if strings.Contains(fmt.Sprint(set), "hunter2") {
				t.Error("a secret was kept")
			}
		})
	}
}

func TestFormAndLine(t *testing.T) {
	for name, want := range map[string]struct {
		form evidence.SettingsForm
		line int
	}{"properties": {evidence.Properties, 3}, "Spring": {evidence.SpringProperties, 2}, "Spring YAML": {evidence.SpringYAML, 8}, "ConfigMap": {evidence.SpringYAML, 11}} {
		got, _, err := Parse("settings", sameSettings[name])
		if err != nil || got.Form != want.form || got.Values["max.poll.records"].Line != want.line {
			t.Errorf("%s: got %s, line %d, %v", name, got.Form, got.Values["max.poll.records"].Line, err)
		}
	}
}

func TestSpringConvertsValues(t *testing.T) {
	got, _, _ := Parse("a", "spring.kafka.consumer.fetch-min-size=2KB\nspring.kafka.consumer.heartbeat-interval=3s\n"+
		"spring.kafka.consumer.isolation-level=READ_COMMITTED\nspring.kafka.listener.concurrency=3")
	ft.Equal(t, values(got.Values), map[string]string{
		"fetch.min.bytes": "2048", "heartbeat.interval.ms": "3000", "isolation.level": "read_committed", evidence.ListenerConcurrency: "3",
	})
}

func TestMisspeltKeysHaveNoEffect(t *testing.T) {
	for _, key := range []string{
		"spring.kafka.consumer.max-poll-interval-ms", "spring.kafka.consumer.max.poll.interval.ms", "spring.kafka.listener.max-poll-interval",
		"spring.kafka.consumer.properties.max-poll-interval-ms", "max.poll.interval", "consumer.max.poll.intervals.ms",
	} {
		set, result := ft.Read(t, File, ft.Part("", key+"=600000"))
		ft.Equal(t, values(set.Settings[0].Ignored), map[string]string{"max.poll.interval.ms": "600000"})
		ft.Equal(t, len(set.Settings[0].Values), 0)
		ft.Warned(t, result, key+" has no effect")
	}
}

func TestUnknownAndBadValues(t *testing.T) {
	set, result := ft.ReadDamaged(t, File, ft.Part("", "max.poll.records=${BATCH}\nsession.timeout.ms=45s\ndb.password=hunter2\nclient.id=${db.password}"))
	ft.Equal(t, values(set.Settings[0].Values), map[string]string{"session.timeout.ms": "45s"})
	ft.Warned(t, result, "line 1: max.poll.records is set outside this file")
	ft.Warned(t, result, "no whole number")
	ft.Refused(t, File, ft.Part("", "spring:\n  kafka:\n x: [\n"), "not valid YAML")
}

func TestNothingIsLeftOutInSilence(t *testing.T) {
	_, result := ft.Read(t, File, ft.Part("", "container:\n  env:\n  - name: KAFKA_MAX_POLL_RECORDS\n    valueFrom:\n      configMapKeyRef:\n        key: batch\n"))
	ft.Warned(t, result, "KAFKA_MAX_POLL_RECORDS is set outside this file")
	_, result = ft.Read(t, File, ft.Part("", strings.Replace(sameSettings["ConfigMap"], "groupId: mail", "groupId: [mail", 1)))
	ft.Warned(t, result, "application.yml was left out, as it is not valid YAML")
	ft.Refused(t, File, ft.Part("", strings.Replace(springYAML, "      groupId", "\tgroupId", 1)), "line 7 is indented with a tab")
}

func TestConnectorNamesItsGroup(t *testing.T) {
	set, _ := ft.Read(t, File, ft.Part("", "{\n\"name\": \"jdbc\",\n\"config\": {\n\"connector.class\": \"Sink\",\n\"consumer.override.max.poll.records\": \"20\"\n}\n}"))
	ft.Equal(t, values(set.Settings[0].Values), map[string]string{"group.id": "connect-jdbc", "max.poll.records": "20"})
}

func TestLogsAreNoSettings(t *testing.T) {
	for _, text := range []string{
		"INFO ConsumerConfig values:\n\tmax.poll.records = 500\n\tgroup.id = mail\n",
		"kafka: error while consuming outbox/0\n",
		"level=info msg=started max.poll.records=5\n",
		"broker.id=1\ngroup.max.session.timeout.ms=9\nreplica.fetch.min.bytes=1\n",
	} {
		if File.Detect(text) {
			t.Errorf("detected %q", text)
		}
	}
}

func FuzzSettings(f *testing.F) {
	seeds := []format.Part{ft.Part("", "a: &a\n  b: [*a, *a]\n  <<: *a\nkafka:\n")}
	for _, text := range sameSettings {
		seeds = append(seeds, ft.Part("", text))
	}
	ft.Fuzz(f, []format.Format{File}, seeds...)
}

func TestTheAdviceForOtherClientsReadsBack(t *testing.T) {
	for _, text := range []string{"sessionTimeout: 12000,\n", "session_timeout_ms=12000,\n"} {
		found, warnings, err := Parse("options.txt", text)
		if got := found.Values["session.timeout.ms"].Value; got != "12000" || len(warnings) > 0 || err != nil {
			t.Errorf("%q gave %q, %v, %v", text, got, warnings, err)
		}
	}
}

func TestYAMLWithOnlyBracketedKeysIsDetected(t *testing.T) {
	const text = "spring:\n  kafka:\n    consumer:\n      properties:\n" +
		"        \"[max.poll.records]\": 2\n        \"[max.poll.interval.ms]\": 60000\n"
	if !File.Detect(text) {
		t.Error("not detected")
	}
}

func TestAVariableWinsOnlyOverItsOwnKey(t *testing.T) {
	const variable = "SPRING_KAFKA_CONSUMER_MAXPOLLRECORDS=5\n"
	for key, want := range map[string]string{"max-poll-records": "5", "properties.max.poll.records": "9"} {
		got, _, _ := Parse("a", variable+"spring.kafka.consumer."+key+"=9")
		ft.Equal(t, got.Values["max.poll.records"].Value, want)
	}
}
