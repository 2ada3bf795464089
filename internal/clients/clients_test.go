package clients

import (
	"io/fs"
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"

	ev "github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

func file(form ev.SettingsForm, lines ...string) ev.Settings {
	settings := ev.Settings{Form: form, Values: map[string]ev.Setting{}}
	for _, line := range lines {
		key, value, _ := strings.Cut(line, "=")
		meant, _ := Interpret(key)
		settings.Values[meant.Key] = ev.Setting{Value: value, Text: line}
	}
	return settings
}

func TestIdentify(t *testing.T) {
	ids := func(id string) Clues { return Clues{ClientIDs: []string{id}} }
	failure := func(detail string) Clues { return Clues{Events: []*ev.Event{{Kind: ev.OtherError, Detail: detail}}} }
	for name, test := range map[string]struct {
		clues   Clues
		want    string
		runtime *runtimes.Runtime
	}{
		"nothing":                {Clues{}, "", runtimes.Unknown},
		"an id of the user's":    {ids("invoices-7"), "", runtimes.Unknown},
		"a plain settings file":  {Clues{Settings: []ev.Settings{file(ev.Properties, "group.id=shop")}}, "", runtimes.Unknown},
		"Java's default id":      {ids("consumer-shop-1"), "java", runtimes.JVM},
		"a JVM's dump":           {Clues{Runtime: ev.JVM}, "java", runtimes.JVM},
		"a Java exception":       {failure("java.net.SocketTimeoutException: Read timed out"), "java", runtimes.JVM},
		"a config dump":          {Clues{Settings: []ev.Settings{file(ev.ConfigDump)}}, "java", runtimes.JVM},
		"Spring's thread":        {Clues{Threads: []string{"ntainer#0-12-C-1"}}, "java spring", runtimes.JVM},
		"Connect's id":           {ids("connector-consumer-jdbc-0"), "java connect", runtimes.JVM},
		"a Go error":             {failure("dial tcp 10.0.0.7:5432: connect: connection refused"), "", runtimes.Go},
		"librdkafka alone":       {ids("rdkafka"), "librdkafka", runtimes.Unknown},
		"librdkafka in Python":   {Clues{ClientIDs: []string{"rdkafka"}, Runtime: ev.Python}, "librdkafka", runtimes.Python},
		"sarama beside some JVM": {Clues{ClientIDs: []string{"sarama"}, Runtime: ev.JVM}, "sarama", runtimes.Go},
		"aiokafka in kafka-python's words": {
			Clues{Events: []*ev.Event{{Client: ev.KafkaPython}}, ClientIDs: []string{"aiokafka-0.15.0"}}, "aiokafka", runtimes.Python,
		},
		"kafka-go's id":      {ids("shop@app-1 (github.com/segmentio/kafka-go)"), "kafka-go", runtimes.Go},
		"Karafka's id":       {ids("karafka"), "librdkafka karafka", runtimes.Unknown},
		"the collector's id": {ids("otel-collector"), "franz-go otel-collector", runtimes.Go},
		"librdkafka in JavaScript": {
			Clues{Events: []*ev.Event{{Client: ev.Librdkafka, Framework: ev.ConfluentJS}}}, "librdkafka confluent-js", runtimes.Node,
		},
		"Streams in Spring Boot": {
			Clues{ClientIDs: []string{"shop-StreamThread-1-consumer"}, Settings: []ev.Settings{file(ev.SpringYAML)}}, "java streams", runtimes.JVM,
		},
	} {
		got := Identify(test.clues)
		if names := strings.TrimSpace(string(got.Family) + " " + string(got.Framework)); names != test.want || got.Runtime() != test.runtime {
			t.Errorf("%s: got %q on %q", name, names, got.Runtime().ID)
		}
	}
	if session, _ := Identify(ids("kafka-python-3.0.1")).Default(SessionTimeout); session != 45_000 {
		t.Errorf("the version in a client id gives a session of %d", session)
	}
}

func TestAnUnknownClientHasNothingOfJavas(t *testing.T) {
	var p Profile
	for _, key := range []string{MaxPollRecords, SessionTimeout, RequestTimeout} {
		if value, known := p.Default(key); known {
			t.Errorf("%s is %d by default", key, value)
		}
	}
	said := p.Name() + p.EvenAssignment() + p.Runtime().Dump.Command + p.Runtime().MoreMemory.Text + p.Runtime().FindLeak.Text
	if p.Traits() != (Traits{}) || p.OnJVM() || regexp.MustCompile(`Java|org\.apache|jstack|-X`).MatchString(said) {
		t.Errorf("%+v: %s", p.Traits(), said)
	}
}

func TestSnippet(t *testing.T) {
	with := func(id string, settings ...ev.Settings) Profile {
		return Identify(Clues{ClientIDs: []string{id}, Settings: settings})
	}
	const streams, plain = "shop-StreamThread-1-consumer", "consumer-shop-1"
	ownPrefix := file(ev.SpringProperties, "shop.kafka.max-poll-records=500")
	for want, profile := range map[string]Profile{
		"max.poll.records=7": with(plain),
		"spring:\n  kafka:\n    consumer:\n      properties:\n        max.poll.records: 7": with(plain, file(ev.SpringYAML)),
		"spring.kafka.consumer.properties.max.poll.records=7":                              with(plain, ownPrefix, file(ev.ConfigDump, "max.poll.records=100")),
		"shop.kafka.max-poll-records=7":                                                    with(plain, ownPrefix),
		"KAFKA_MAX_POLL_RECORDS=7":                                                         with(plain, file(ev.Properties, "KAFKA_MAX_POLL_RECORDS=500")),
		"spring.kafka.consumer.properties[max.poll.records]=7": with(plain,
			file(ev.SpringProperties, "spring.kafka.consumer.properties[max.poll.records]=500")),
		"main.consumer.max.poll.records=7":                                 with(streams),
		"spring.kafka.streams.properties.main.consumer.max.poll.records=7": with(streams, file(ev.SpringProperties)),
		"{\n  \"consumer.override.max.poll.records\": \"7\"\n}":            with("connector-consumer-jdbc-0"),
		"max_poll_records=7,":                                              with("kafka-python-2.0.2"),
	} {
		if got := profile.Snippet(map[string]int64{MaxPollRecords: 7}).Text; got != want+"\n" {
			t.Errorf("got\n%swant\n%s", got, want)
		}
	}
}

func TestSnippetsInOtherLanguages(t *testing.T) {
	values := map[string]int64{MaxPollRecords: 7, MaxPollInterval: 90_000, SessionTimeout: 60_500}
	for want, p := range map[string]Profile{
		"session_timeout: 61,\n":                                                   Of(ev.RubyKafka),
		"SessionTimeout: 60500 * time.Millisecond,\n":                              Of(ev.KafkaGo),
		"receivers:\n  kafka:\n    session_timeout: 61s\n":                         {Family: ev.FranzGo, Framework: ev.OTelCollector},
		"MaxPollIntervalMs = 90000,\nSessionTimeoutMs = 60500,\n":                  {Family: ev.Librdkafka, Framework: ev.DotNet},
		"'max.poll.interval.ms': 90000,\n":                                         {Family: ev.Librdkafka, Framework: ev.ConfluentJS},
		"config.max_messages = 7\nconfig.kafka[:'max.poll.interval.ms'] = 90000\n": {Family: ev.Librdkafka, Framework: ev.Karafka},
		"<kafka>\n  <max_poll_interval_ms>90000</max_poll_interval_ms>\n":          {Family: ev.Librdkafka, Framework: ev.ClickHouse},
	} {
		own := maps.Clone(values)
		maps.DeleteFunc(own, func(key string, _ int64) bool { return !p.Has(key) })
		if got := p.Snippet(own).Text; !strings.HasPrefix(got, want) {
			t.Errorf("got\n%swant it to begin\n%s", got, want)
		}
	}
}

func TestEveryClientsAdviceReadsBack(t *testing.T) {
	for _, c := range all() {
		if c.localSpellings {
			continue
		}
		p := c.profile()
		for _, key := range Keys {
			if meant, known := Interpret(p.KeyToSet(key)); p.Has(key) && (!known || meant.Key != key || meant.Misspelt) {
				t.Errorf("%s %s: %s reads as %+v", c.library, c.framework, p.KeyToSet(key), meant)
			}
		}
	}
}

func TestTheAssignorIsOneThatTheClientAccepts(t *testing.T) {
	for want, p := range map[string]Profile{
		"CooperativeStickyAssignor": {Family: ev.Java},
		"RoundRobinAssignor":        {Family: ev.Java, Version: Version{2, 3}},
		"to cooperative-sticky":     {Family: ev.Librdkafka},
		"group.remote.assignor":     {Family: ev.Librdkafka, Protocol: ev.ProtocolConsumer},
		"num.stream.threads":        {Family: ev.Java, Framework: ev.Streams},
	} {
		if got := p.EvenAssignment(); !strings.Contains(got, want) {
			t.Errorf("%+v: %s", p, got)
		}
	}
}

func TestNoOtherPackageAsksForAClientsName(t *testing.T) {
	asks := regexp.MustCompile(`([=!]= |case )\w+\.(Java|Scala|Librdkafka|KafkaPython|KafkaJS|Sarama|FranzGo|AIOKafka|KafkaGo|RubyKafka|ConfluentJS|DotNet|Karafka|ClickHouse|OTelCollector|Spring|Streams|Connect)\b`)
	root := os.DirFS("../..")
	err := fs.WalkDir(root, ".", func(path string, _ fs.DirEntry, err error) error {
		if path == "internal/clients" || path == "fixtures" {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := fs.ReadFile(root, path)
		if found := asks.Find(source); found != nil {
			t.Errorf("%s has %q; ask for a trait", path, found)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
