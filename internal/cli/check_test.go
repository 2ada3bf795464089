package cli

import (
	"strings"
	"testing"
)

func TestCheckAFileAlone(t *testing.T) {
	t.Chdir(t.TempDir())
	const spring = "spring:\n  kafka:\n    consumer:\n      group-id: orders\n"
	for _, c := range []struct {
		file, content, flags string
		code                 int
		says                 []string
	}{
		{"a.yml", spring, "", 0, []string{"batch was not checked", "up to 300 ms", "assumed to be spring", "1 without a check"}},
		{"a.yml", spring, "--record-time 300ms", 0, []string{"150 s, 50% of the assumed 300 s limit", "1 file passed."}},
		{"a.yml", spring, "--record-time 301ms", 1, []string{"It may take 150 s", "Set max.poll.records to 400."}},
		{"a.yml", spring, "--record-time 301ms --margin 80%", 0, nil},
		{"a.yml", spring, "--record-time 200ms --margin 0.25", 1, []string{"It may take 75 s"}},
		{"a.yml", "server:\n  port: 80\n", "--record-time 1s", 1, []string{"500 (assumed"}},
		{"a.yml", spring + "      max-poll-interval-ms: 900000\n", "", 1,
			[]string{"a.yml:5: spring.kafka.consumer.max-poll-interval-ms never takes effect", "consumer.properties.max.poll.interval.ms."}},
		{"a.yml", spring + "      max-pol-records: 50\n", "", 1, []string{"a.yml:5:", "never takes effect"}},
		{"a.yml", spring + "      max-poll-records: ${RECORDS}\n", "", 0, []string{"set outside this file", "500 (assumed"}},

		{"c.properties", "\ufeffgroup.id=a\r\nmax.poll.reocrds=50\r\n", "", 1, []string{"c.properties:2:", "The setting is max.poll.records."}},
		{"c.properties", "max.poll.records=0\n", "", 1, []string{"would refuse max.poll.records"}},
		{"c.properties", "heartbeat.interval.ms=45000\n", "", 1, []string{"must be below session.timeout.ms (an assumed 45,000)"}},
		{"c.properties", "heartbeat.interval.ms=15000\n", "--client java:2.8", 1, []string{"an assumed 10,000"}},
		{"c.properties", "group.protocol=consumer\nsession.timeout.ms=60000\n", "", 1, []string{"the broker's to set"}},
		{"c.properties", "group.remote.assignor=uniform\n", "", 1, []string{"without group.protocol=consumer"}},
		{"c.properties", "session.timeout.ms=5000\n", "", 0, []string{"By default, brokers refuse"}},
		{"c.properties", "max.poll.interval.ms=30000\n", "", 0, []string{"assumed to be java"}},
		{"c.properties", "max.poll.interval.ms=30000\n", "--client librdkafka", 1, []string{"must be at most max.poll.interval.ms"}},
		{"c.properties", "queued.min.messages=10\nmax.poll.records=10\n", "", 1, []string{"c.properties:2:", "assumed to be librdkafka"}},
		{"c.properties", "queued.min.messages=10\n", "--client java", 1, []string{"c.properties:1:"}},
		{"c.properties", "group.id=a\n", "--client librdkafka --record-time 100s", 0, []string{"in the application's code"}},

		{"streams.properties", "application.id=a\n", "--record-time 200ms", 1, []string{"assumed to be streams", "1,000 records"}},
		{"sink.json", `{"name":"a","config":{"connector.class":"X","consumer.override.max.poll.records":"50"}}`, "--record-time 1s", 0,
			[]string{"assumed to be connect", "50 records × 1 s"}},
		{"py.yml", "max_poll_records: 400\n", "--record-time 1s", 1, []string{"assumed to be kafka-python", "Set max_poll_records to 100."}},
		{"py.yml", "group_id: a\n", "--client aiokafka --record-time 1s", 1, []string{"A batch has no bound", "Set max_poll_records to 100."}},
		{"js.json", `{"sessionTimeout": 10000}`, "--record-time 6s", 1, []string{"assumed to be kafkajs", "raise sessionTimeout"}},
		{"js.json", `{"sessionTimeout": 2000}`, "", 1, []string{"heartbeatInterval (an assumed 3,000) must be below sessionTimeout"}},
		{"rb.yml", "group_id: a\nsession_timeout: 60\n", "--client ruby-kafka --record-time 20s", 0, []string{"of the 60 s limit"}},
		{"go.env", "KAFKA_SESSION_TIMEOUT_MS=20000\n", "--client sarama --record-time 1h", 0, []string{"no poll limit"}},
		{"q.properties", "mp.messaging.incoming.orders.max.poll.records=10\n", "--record-time 1s", 0, []string{"10 records × 1 s"}},

		{"c.properties", "group.id=a\n", "--margin 50", 2, []string{"80% or 0.8"}},
		{"c.properties", "group.id=a\n", "--client librdkafak", 2, []string{"Did you mean librdkafka?"}},
		{"c.properties", "group.id=a\n", "missing.yml", 1, []string{"missing.yml"}},
	} {
		writeFile(t, c.file, c.content)
		expect(t, strings.TrimSpace("check "+c.file+" "+c.flags), c.code, c.says...)
	}
}

func TestCheckLaysAProfileOverItsApplication(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "application.properties", "spring.kafka.consumer.max-poll-records=100\n")
	writeFile(t, "application-prod.properties", "spring.kafka.consumer.properties.max.poll.interval.ms=60000\n")
	writeFile(t, "other.properties", "max.poll.interval.ms=2000000\n")
	expect(t, "check application-prod.properties application.properties other.properties --record-time 1s", 1,
		"FAIL  application-prod.properties", "takes 100 s, over the 60 s limit", "ok    application.properties", "500 records × 1 s", "1 of 3 files failed")
}

func TestCheckWithEvidence(t *testing.T) {
	inWorkspace(t)
	const records = "spring.kafka.consumer.group-id=orders\nspring.kafka.consumer.max-poll-records="
	writeFile(t, "fixed.properties", records+"200\n")
	writeFile(t, "narrow.properties", records+"300\n")
	writeFile(t, "other.properties", "group.id=billing\n")
	expect(t, "check in fixed.properties", 0, "A full batch takes 141 s", "1 file passed.")
	// The same arithmetic, and a stricter bar.
	expect(t, "ingest in -o INC-1.zip", 0)
	expect(t, "replay INC-1.zip --consumer-config narrow.properties", 0, "narrowly: a full batch takes 211 s")
	expect(t, "check narrow.properties INC-1.zip", 1, "A full batch takes 211 s", "Set max.poll.records to 200.")
	expect(t, "check narrow.properties INC-1.zip --record-time 100ms", 0, "A full batch takes 30 s")
	expect(t, "check other.properties in", 1, "The evidence was not used", "--group")
	expect(t, "check other.properties in --group orders", 1, "A full batch takes 352 s")
	expect(t, "check INC-1.zip", 1, "INC-1.zip: ")

	writeFile(t, "in/application.properties", records+"200\n")
	writeFile(t, "in/start.log", "2026-03-14 09:00:00,000 INFO [main] org.apache.kafka.clients.consumer.ConsumerConfig - ConsumerConfig values: \n"+
		"\tgroup.id = orders\n\tmax.poll.interval.ms = 300000\n\tmax.poll.records = 500\n\n")
	expect(t, "check fixed.properties in", 1, "fixed.properties:2:", "the consumer ran with 500")
}
