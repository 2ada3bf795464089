package settings

import (
	"regexp"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// kafkaKeys are the settings that are kept: the Java client's, librdkafka's, the
// old consumer's, and those of Streams and Connect that shape consumption.
var kafkaKeys = strings.Fields(`
	max.poll.records max.poll.interval.ms session.timeout.ms heartbeat.interval.ms request.timeout.ms
	default.api.timeout.ms enable.auto.commit auto.commit.interval.ms auto.offset.reset isolation.level
	fetch.min.bytes fetch.max.bytes fetch.max.wait.ms max.partition.fetch.bytes receive.buffer.bytes
	group.id group.instance.id group.protocol group.remote.assignor client.id partition.assignment.strategy
	enable.auto.offset.store fetch.wait.max.ms fetch.message.max.bytes queued.min.messages queued.max.messages.kbytes
	auto.commit.enable offsets.storage dual.commit.enabled num.consumer.fetchers
	application.id commit.interval.ms num.stream.threads processing.guarantee offset.flush.interval.ms tasks.max`)

// springKeys are the properties that Spring Boot has below spring.kafka, squashed.
var springKeys = map[string]string{
	"clientid":                   "client.id",
	"consumerautocommitinterval": "auto.commit.interval.ms",
	"consumerautooffsetreset":    "auto.offset.reset",
	"consumerclientid":           "client.id",
	"consumerenableautocommit":   "enable.auto.commit",
	"consumerfetchmaxwait":       "fetch.max.wait.ms",
	"consumerfetchminsize":       "fetch.min.bytes",
	"consumergroupid":            "group.id",
	"consumerheartbeatinterval":  "heartbeat.interval.ms",
	"consumerisolationlevel":     "isolation.level",
	"consumermaxpollinterval":    "max.poll.interval.ms",
	"consumermaxpollrecords":     "max.poll.records",
	"listenerconcurrency":        evidence.ListenerConcurrency,
	"streamsapplicationid":       "application.id",
}

// kafkaJSKeys are the options that the advice for KafkaJS is written in.
var kafkaJSKeys = map[string]string{"sessionTimeout": "session.timeout.ms", "heartbeatInterval": "heartbeat.interval.ms"}

// Where a key is set in several ways, the higher rank wins, as in the frameworks.
const (
	rankOwnPrefix = iota // the application's own, which we can only suppose is passed on
	rankCommon
	rankConsumer
	rankOverride
	rankEnvironment
)

// meaning is what a key, as written, says about a Kafka setting.
type meaning struct {
	key      string
	rank     int
	spring   bool
	typed    bool // Spring converts its value: "5m", "1MB"
	misspelt bool
}

var (
	prefixRanks = map[string]int{"": rankCommon, "consumer.": rankConsumer, "main.consumer.": rankOverride, "consumer.override.": rankOverride}
	springRanks = map[string]int{"properties.": rankCommon, "streams.properties.": rankConsumer, "consumer.properties.": rankOverride}
	// Other clients and the broker have settings that end in the same words.
	foreignPrefix = regexp.MustCompile(`(?i)producer|admin|restore|global|zookeeper|outgoing|replica|controller|schema|` +
		`^(?:kafka.(?:cfg.)?)?group.|(?:min|max|broker|share).$`)
	ownPrefix  = regexp.MustCompile(`(?i)kafka|consumer|incoming`)
	separators = strings.NewReplacer(".", "", "-", "", "_", "")
	brackets   = strings.NewReplacer(".[", ".", "[", ".", "]", "")
	bySquashed = index(squash)
	byStem     = index(stem)
)

func index(spelling func(string) string) map[string]string {
	keys := map[string]string{}
	for _, key := range kafkaKeys {
		keys[spelling(key)] = key
	}
	return keys
}

// squash makes max-poll-records, maxPollRecords and MAX_POLL_RECORDS equal.
func squash(key string) string { return strings.ToLower(separators.Replace(key)) }

// stem also forgives a missing unit, and a plural too many or too few.
func stem(key string) string {
	return strings.ReplaceAll(strings.TrimSuffix(squash(key), "ms"), "s", "")
}

func interpret(written string) (meaning, bool) {
	const longest = 200
	if len(written) > longest {
		return meaning{}, false
	}
	if kafkaKey, known := kafkaJSKeys[written]; known {
		return meaning{key: kafkaKey, rank: rankCommon}, true
	}
	key := brackets.Replace(written)
	if rest, found := strings.CutPrefix(key, "SPRING_KAFKA_"); found {
		return interpretVariable(strings.ToLower(strings.ReplaceAll(rest, "_", ".")))
	}
	if rest, found := strings.CutPrefix(key, "spring.kafka."); found {
		return interpretSpring(rest)
	}
	return interpretPlain(key)
}

func interpretVariable(key string) (meaning, bool) {
	if kafkaKey, known := springKeys[squash(key)]; known {
		return meaning{key: kafkaKey, rank: rankEnvironment, spring: true, typed: true}, true
	}
	found, known := interpretSpring(key)
	found.rank = rankEnvironment
	return found, known
}

func interpretSpring(key string) (meaning, bool) {
	for prefix, rank := range springRanks {
		// Spring hands these to Kafka just as they are written.
		if rest, found := strings.CutPrefix(key, prefix); found {
			passed, known := interpretPlain(rest)
			passed.misspelt = passed.misspelt || !strings.HasSuffix(rest, passed.key)
			passed.rank, passed.spring = rank, true
			return passed, known && !foreignPrefix.MatchString(strings.TrimSuffix(rest, passed.key))
		}
	}
	section, name, nested := strings.Cut(key, ".")
	if kafkaKey, known := springKeys[squash(key)]; known && !strings.Contains(name, ".") {
		rank := rankCommon
		if nested {
			rank = rankConsumer
		}
		return meaning{key: kafkaKey, rank: rank, spring: true, typed: true}, true
	}
	if section != "consumer" && section != "listener" {
		name = key
	}
	kafkaKey, near := byStem[stem(name)]
	if squash(name) == "concurrency" {
		kafkaKey, near = evidence.ListenerConcurrency, true
	}
	// The listener has a client id of its own, which is no slip.
	return meaning{key: kafkaKey, spring: true, misspelt: true}, near && kafkaKey != "client.id"
}

func interpretPlain(key string) (meaning, bool) {
	for start := range len(key) {
		if start > 0 && !strings.ContainsRune("._-", rune(key[start-1])) {
			continue
		}
		prefix, name := key[:start], key[start:]
		kafkaKey, near := byStem[stem(name)]
		if !near {
			continue
		}
		distinctive := strings.Count(kafkaKey, ".") > 1 // enough that a near miss is no coincidence
		if rank, standard := prefixRanks[prefix]; standard {
			// Python's clients and environment files write underscores.
			exact := name == kafkaKey || strings.EqualFold(name, strings.ReplaceAll(kafkaKey, ".", "_"))
			return meaning{key: kafkaKey, rank: rank, misspelt: !exact}, exact || distinctive
		}
		_, spelt := bySquashed[squash(name)]
		isConsumers := ownPrefix.MatchString(prefix) && !foreignPrefix.MatchString(prefix)
		return meaning{key: kafkaKey, rank: rankOwnPrefix, spring: strings.HasPrefix(key, "spring.")}, isConsumers && (spelt || distinctive)
	}
	return meaning{}, false
}
