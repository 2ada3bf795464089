package settings

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/clients"
)

// A line that was left out becomes a comment. A blank one would cut the file into paragraphs.
const leftOutLine, leftOutValue = "#", "…"

// trimmedYAML matches the start of what trim makes of YAML: a list, as that allows any keys on any line.
var trimmedYAML = regexp.MustCompile(`\A(?:#\n|\n|---\n)*- \{?"[^"\n]+": "`)

// placed is an entry in the nth document of its file.
type placed struct {
	entry
	document int
}

// trim writes the entries that reading uses, each on its own line's number, and nothing else of the file.
func trim(part format.Part, result *format.Result) (string, error) {
	documents, isYAML, err := split(part, result)
	if err != nil {
		return "", err
	}
	lines := strings.Split(part.Text, "\n")
	for i, line := range lines {
		lines[i] = ""
		if strings.TrimSpace(line) != "" {
			lines[i] = leftOutLine
		}
	}
	kept, separator, write := neededEntries(documents), "#---", propertiesLine
	if isYAML {
		separator, write = "---", yamlLine
	}
	if len(kept) == 0 {
		// That a file of Kafka's settings changes none of a consumer's is evidence too.
		kept = []placed{{entry: entry{key: "bootstrap.servers", value: leftOutValue}}}
	}
	for start, end := 0, 0; start < len(kept); start = end {
		first := kept[start]
		for end < len(kept) && kept[end].index == first.index {
			end++
		}
		if start > 0 && kept[start-1].document != first.document && kept[start-1].index < first.index-1 {
			lines[first.index-1] = separator
		}
		lines[min(first.index, len(lines)-1)] = write(kept[start:end])
	}
	return strings.Join(lines, "\n"), nil
}

var escapes = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`)

func propertiesLine(entries []placed) string {
	return escapes.Replace(entries[0].key) + "=" + escapes.Replace(entries[0].value)
}

func yamlLine(entries []placed) string {
	var pairs []string
	for _, e := range entries {
		pairs = append(pairs, strconv.Quote(e.key)+": "+strconv.Quote(e.value))
	}
	if len(pairs) == 1 {
		return "- " + pairs[0]
	}
	return "- {" + strings.Join(pairs, ", ") + "}"
}

// neededEntries returns the entries that reading uses, in the order of their lines. A key that counts just by being
// there, as it shows the framework or that the file is Kafka's, loses its value.
func neededEntries(documents []document) (kept []placed) {
	wanted := wantedKeys(slices.Concat(documents...))
	for number, d := range documents {
		last := map[string]int{}
		for i, e := range d {
			last[e.key] = i
		}
		hasSpring, hasKafka := false, false
		for _, e := range d {
			meant, _ := clients.Interpret(e.key)
			isKafkas := e.key != "name" && concernsKafka(e.key, e.value)
			switch {
			case wanted[e.key] && d[last[e.key]].index < e.index: // overridden through an alias, which stands higher up
				continue
			case wanted[e.key], choosesProfile(e.key):
			case marksFramework(e.key), meant.Spring && !hasSpring, isKafkas && !hasKafka:
				e.value = leftOutValue
			default:
				continue
			}
			kept, hasSpring, hasKafka = append(kept, placed{e, number}), hasSpring || meant.Spring, hasKafka || isKafkas
		}
	}
	slices.SortStableFunc(kept, func(a, b placed) int { return cmp.Compare(a.index, b.index) })
	return kept
}

// wantedKeys are the consumer's settings, the key that names its group, and those that their placeholders take a value from.
func wantedKeys(entries document) map[string]bool {
	written, values := map[string]string{}, map[string][]string{}
	for _, e := range entries {
		written[e.key], values[e.key] = e.value, append(values[e.key], e.value)
	}
	wanted := map[string]bool{}
	var want func(key string)
	want = func(key string) {
		if wanted[key] {
			return
		}
		wanted[key] = true
		for _, match := range placeholderName.FindAllStringSubmatch(strings.Join(values[key], " "), -1) {
			if !secretName.MatchString(match[1]) {
				want(match[1])
			}
		}
	}
	groupKey, _ := clients.GroupKey(written)
	for key := range written {
		if _, known := clients.Interpret(key); known || key == groupKey && key != "" {
			want(key)
		}
	}
	return wanted
}

var placeholderName = regexp.MustCompile(`\$\{([^${}:]*)`)

// marksFramework reports whether a key changes how the others are read just by being there.
func marksFramework(key string) bool {
	alone := map[string]string{key: ""}
	groupKey, _ := clients.GroupKey(alone)
	plain, _ := clients.Interpret(clients.MaxPollInterval)
	return groupKey != "" || !plain.ReachesConsumer(alone)
}
