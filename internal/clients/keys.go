package clients

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"
)

// sharedKeys are the settings that bear on lag and that most clients have, beyond the Keys.
var sharedKeys = strings.Fields(`
	enable.auto.commit auto.commit.interval.ms auto.offset.reset isolation.level fetch.min.bytes fetch.max.bytes
	fetch.max.wait.ms max.partition.fetch.bytes group.id group.instance.id group.protocol group.remote.assignor client.id
	partition.assignment.strategy`)

var connectionKeys = []string{"bootstrap.servers", "security.protocol"}

// IsConnectionKey reports whether a setting says how the brokers are reached, which only printed commands need.
func IsConnectionKey(key string) bool { return slices.Contains(connectionKeys, key) }

// Where a key is set in several ways, the higher rank wins.
type rank int

const (
	rankOwnPrefix rank = iota // the application's own, which we can only suppose is passed on
	rankCommon
	rankConsumer
	rankOverride
)

// Meaning is what a key, as a user wrote it, says about a Kafka setting.
type Meaning struct {
	Key string
	// Misspelt means that it has no effect. Correct is then how to write it.
	Misspelt bool
	Correct  string
	// Typed means that its value may have a unit: "5m", "1MB".
	Typed bool
	// Spring means that it stands among Spring's properties.
	Spring bool

	prefix      rank // of the prefix that reaches Streams or Connect
	section     rank // of the section of Spring's that it stands in
	environment rank // a variable wins over the same key in a file
}

// Compare is positive if the one key wins over the other, and 0 if the later of them does.
func (m Meaning) Compare(other Meaning) int {
	return cmp.Or(cmp.Compare(m.prefix, other.prefix), cmp.Compare(m.section, other.section), cmp.Compare(m.environment, other.environment))
}

var (
	// Other clients and the broker have settings that end in the same words.
	foreignPrefix = regexp.MustCompile(`(?i)producer|admin|restore|global|zookeeper|outgoing|replica|controller|schema|` +
		`^(?:kafka.(?:cfg.)?)?group.|(?:min|max|broker|share).$`)
	ownPrefix  = regexp.MustCompile(`(?i)kafka|consumer|incoming`)
	separators = strings.NewReplacer(".", "", "-", "", "_", "")
	brackets   = strings.NewReplacer(".[", ".", "[", ".", "]", "")
)

// vocabulary indexes the keys of all clients.
type vocabulary struct {
	byStem, bySpelling map[string]string
	ranks              map[string]rank
}

var knownKeys = sync.OnceValue(func() vocabulary {
	v := vocabulary{byStem: map[string]string{}, bySpelling: map[string]string{}, ranks: map[string]rank{"": rankCommon}}
	for _, c := range all() {
		for _, key := range slices.Concat(Keys, sharedKeys, connectionKeys, c.keys) {
			v.byStem[stem(key)] = key
		}
		for key, spelling := range c.spellings {
			if !c.localSpellings {
				v.bySpelling[spelling] = key
			}
		}
		maps.Copy(v.ranks, c.ranks)
	}
	return v
})

// Squash makes max-poll-records, maxPollRecords and MAX_POLL_RECORDS equal.
func Squash(key string) string { return strings.ToLower(separators.Replace(key)) }

// stem also forgives a missing unit, and a plural too many or too few.
func stem(key string) string {
	return strings.ReplaceAll(strings.TrimSuffix(Squash(key), "ms"), "s", "")
}

// mistyped finds the one of the Keys that a name misses by a wrong letter, or by two that changed places.
// They are long, so that no other setting comes as near.
func mistyped(name string) (key string, near bool) {
	const mostSlips = 2
	name = Squash(name)
	for _, key := range Keys {
		if meant := Squash(key); max(len(name)-len(meant), len(meant)-len(name)) <= 1 && levenshtein.ComputeDistance(name, meant) <= mostSlips {
			return key, true
		}
	}
	return "", false
}

// Interpret reads a key of a settings file, and reports whether it is meant as a consumer's setting that bears on lag.
func Interpret(written string) (Meaning, bool) {
	const longest = 200 // no key is, and each of its endings would be tried
	if len(written) > longest {
		return Meaning{}, false
	}
	if key, known := knownKeys().bySpelling[written]; known {
		return Meaning{Key: key, prefix: rankCommon}, true
	}
	key := brackets.Replace(written)
	for _, c := range all() {
		if c.interpret == nil {
			continue
		}
		if meant, known, its := c.interpret(key); its {
			return meant, known
		}
	}
	return interpretPlain(key)
}

func interpretPlain(key string) (Meaning, bool) {
	for start := range len(key) {
		if start > 0 && !strings.ContainsRune("._-", rune(key[start-1])) {
			continue
		}
		prefix, name := key[:start], key[start:]
		kafkaKey, near := knownKeys().byStem[stem(name)]
		if _, standard := knownKeys().ranks[prefix]; standard && !near {
			kafkaKey, near = mistyped(name)
		}
		if !near {
			continue
		}
		distinctive := strings.Count(kafkaKey, ".") > 1 // enough that a near miss is no coincidence
		if prefixRank, standard := knownKeys().ranks[prefix]; standard {
			// Python's clients and environment files write underscores.
			exact := name == kafkaKey || strings.EqualFold(name, strings.ReplaceAll(kafkaKey, ".", "_"))
			return Meaning{Key: kafkaKey, prefix: prefixRank, Misspelt: !exact, Correct: kafkaKey}, exact || distinctive
		}
		isConsumers := ownPrefix.MatchString(prefix) && !foreignPrefix.MatchString(prefix)
		meant := Meaning{Key: kafkaKey, prefix: rankOwnPrefix, Typed: true, Spring: strings.HasPrefix(key, "spring.")}
		return meant, isConsumers && (Squash(name) == Squash(kafkaKey) || distinctive)
	}
	return Meaning{}, false
}

// ReachesConsumer reports whether a key is the consumer's, given all that its file sets.
func (m Meaning) ReachesConsumer(written map[string]string) bool {
	owner := find(func(c *client) bool { return c.keepsPlainKeys != nil && c.keepsPlainKeys(written) })
	return owner == nil || m.prefix != rankCommon || m.Key == owner.commits.Key
}

// GroupKey returns the key from which a framework makes its group's id, and what it puts before the key's value.
func GroupKey(written map[string]string) (key, prefix string) {
	for _, c := range all() {
		if c.groupKey != nil && key == "" {
			key, prefix = c.groupKey(written)
		}
	}
	return key, prefix
}
