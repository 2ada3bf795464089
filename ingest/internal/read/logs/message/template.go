package message

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

const plainName = `[^\s,;'"()\[\]{}]+`

// placeholders are what a template may hold between its literal words.
var placeholders = map[string]string{
	"group": plainName, "client": plainName, "instance": plainName, "member": plainName, "detail": plainName, "node": plainName,
	"topic": `[\w.-]+`, "topics": `.+`, "partition": `\d+`, "partitions": `.*`, "added": `.*`, "removed": `.*`,
	"members": `.+`, "thread": `.+?`, "pattern": `.+`, "duration": `[\d.a-zµ]+`,
	"offset": `\d+`, "target": `\d+`, "generation": `\d+`, "count": `\d+`, "commits": `\d+`, "ms": `\d+`, "limit": `\d+`,
}

var (
	placeholder = regexp.MustCompile(`<([a-z]+)>`)
	compiled    sync.Map // of text to *template
)

// template takes values from a message, as "Stabilized group <group>" does.
type template struct {
	// word is its longest. Most templates miss, and this shows it faster than the pattern.
	word    string
	keys    []string // its placeholders
	pattern func() *regexp.Regexp
}

func compile(text string) *template {
	if found, ok := compiled.Load(text); ok {
		return found.(*template)
	}
	t := &template{word: longestWord(text), pattern: sync.OnceValue(func() *regexp.Regexp {
		source := strings.ReplaceAll(regexp.QuoteMeta(text), " ", `[ \t]+`)
		return regexp.MustCompile(placeholder.ReplaceAllStringFunc(source, func(match string) string {
			return "(?P" + match + placeholders[strings.Trim(match, "<>")] + ")"
		}))
	})}
	for _, match := range placeholder.FindAllStringSubmatch(text, -1) {
		t.keys = append(t.keys, match[1])
	}
	compiled.Store(text, t)
	return t
}

// fields are the values that templates took from a record, by placeholder.
type fields map[string]string

// notNames are words that follow "group" or "member" in a sentence, or stand for no value.
var notNames = strings.Fields(`a at because coordinator due epoch error group id in instance is since through to was will with
	MemberMetadata null None <nil> Optional.empty`)

// take fills the fields that are still empty.
func (f fields) take(text string, templates ...string) {
	for _, source := range templates {
		t := compile(source)
		if !strings.Contains(text, t.word) || !slices.ContainsFunc(t.keys, f.lacks) {
			continue
		}
		pattern := t.pattern()
		for i, value := range pattern.FindStringSubmatch(text) {
			key := pattern.SubexpNames()[i]
			value = strings.TrimRight(value, ".:")
			if i > 0 && f.lacks(key) && !slices.Contains(notNames, value) {
				f[key] = value
			}
		}
	}
}

func (f fields) lacks(key string) bool {
	_, taken := f[key]
	return !taken
}

func longestWord(text string) (longest string) {
	for part := range strings.SplitSeq(text, "<") {
		if _, after, found := strings.Cut(part, ">"); found {
			part = after
		}
		for word := range strings.SplitSeq(part, " ") {
			if len(word) > len(longest) {
				longest = word
			}
		}
	}
	return longest
}

func (f fields) number(key string) evidence.Maybe[int64] {
	n, err := strconv.ParseInt(f[key], 10, 64)
	if err != nil {
		return evidence.Maybe[int64]{}
	}
	return evidence.Known(n)
}

func (f fields) millis(key string) time.Duration {
	return time.Duration(min(f.number(key).Value, 1<<40)) * time.Millisecond
}

var (
	// orders-0
	dashedPartition = regexp.MustCompile(`([\w.-]+)-(\d+)\b`)
	// TopicPartition(topic='orders', partition=0), {topic:orders partition:0}
	namedPartition = regexp.MustCompile(`topic[=:](?:u?')?([\w.-]+)'?,? ?partition[=:](\d+)`)
	// orders[0 1], "orders":[0,1], orders [0], orders-[0,1], orders[0:#]
	listedPartitions = regexp.MustCompile(`([\w.-]*\w)"?[-:= ]?\[+(\d[\d, ]*)(?::[#\d]+)?\]`)
	// `orders`: 0, 1
	quotedPartitions = regexp.MustCompile("`([\\w.-]+)`: (\\d[\\d, ]*)")
)

// partitionsIn reads a list of partitions in any client's notation.
func partitionsIn(text string) []evidence.Partition {
	text, _, _ = strings.Cut(text, " for group ")
	pattern := dashedPartition
	switch {
	case strings.Contains(text, "topic="), strings.Contains(text, "{topic:"):
		pattern = namedPartition
	case strings.HasPrefix(text, "`"):
		pattern = quotedPartitions
	case strings.Contains(text, "[") && listedPartitions.MatchString(text):
		pattern = listedPartitions
	}
	var partitions []evidence.Partition
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		for _, digits := range splitList(match[2]) {
			if number, err := strconv.ParseInt(digits, 10, 32); err == nil {
				partitions = append(partitions, evidence.Partition{Topic: match[1], Number: int32(number)})
			}
		}
	}
	slices.SortFunc(partitions, evidence.Partition.Compare)
	return slices.Compact(partitions)
}

// splitList reads "a, b", "[a, b]" and "HashSet(a, b)".
func splitList(text string) []string {
	if _, inside, found := strings.Cut(text, "Set("); found {
		text, _, _ = strings.Cut(inside, ")")
	}
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(", []\t", r) })
}
