package anonymize

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/who"
	"github.com/lagmortem/lagmortem/internal/parallel"
)

// replacer puts stand-ins in place of names, wherever one stands as a whole word. Once it has learnt
// the names, it is safe for concurrent use.
type replacer struct {
	key      *Key
	standIns map[string]string
	lengths  map[string][]int  // of the names that start with a word, longest first
	fields   map[string]string // replaced beforehand
	spaced   bool              // a name has a space in it, and so may span cells
}

func newReplacer(key *Key, found names) *replacer {
	r := &replacer{
		key: key, standIns: map[string]string{}, lengths: map[string][]int{},
	}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		r.add(name, key.standIn(found[name], name))
	}
	return r
}

func (r *replacer) add(name, standIn string) {
	r.standIns[name] = standIn
	word := firstWord(name)
	r.spaced = r.spaced || strings.Contains(name, " ")
	if at, found := slices.BinarySearchFunc(r.lengths[word], len(name), func(a, b int) int { return b - a }); !found {
		r.lengths[word] = slices.Insert(r.lengths[word], at, len(name))
	}
}

// firstWord is the letters and digits that text starts with, or else its first byte.
func firstWord(text string) string {
	end := 0
	for end < len(text) && isWordByte(text[end]) {
		end++
	}
	return text[:min(len(text), max(end, 1))]
}

// reserved is text that the rules go by. It is kept even if a host is called "kafka" or a topic "consumer".
var reserved = regexp.MustCompile(`^(?:(?:java|javax|jdk|sun|scala|org\.apache|org\.springframework|com\.sun|io\.netty|` +
	`kafka\.(?:consumer|utils|network|server|coordinator|javaapi))\.[\w.$]+|kafka-coordinator-heartbeat-thread|consumer_background_thread|` +
	`kafka-(?:producer|admin)-[a-z]+-thread)`)

func isWordByte(b byte) bool {
	return '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
}

func isBorder(text string, at int) bool {
	return at == 0 || at == len(text) || !isWordByte(text[at-1]) || !isWordByte(text[at])
}

func (r *replacer) text(text string) string {
	const usualLine = 512
	replaced := make([]byte, 0, usualLine)
	for at := 0; at < len(text); {
		if text[at] == ' ' {
			replaced, at = append(replaced, ' '), at+1
			continue
		}
		length, replacement := r.matchCell(text, at)
		if length == 0 {
			length, replacement = r.match(text, at)
		}
		replaced = append(replaced, replacement...)
		at += length
	}
	if string(replaced) == text {
		return text
	}
	return string(replaced)
}

// matchCell spares the cells of a table a search word by word: each is a number or a field. It returns 0 for any other text.
func (r *replacer) matchCell(text string, at int) (length int, replacement string) {
	if r.spaced || at > 0 && text[at-1] != ' ' {
		return 0, ""
	}
	cell := text[at:]
	if end := strings.IndexByte(cell, ' '); end >= 0 {
		cell = cell[:end]
	}
	if isNumber(cell) {
		return len(cell), cell
	}
	if replaced, known := r.fields[cell]; known {
		return len(cell), replaced
	}
	return 0, ""
}

// match takes the start of a word, and returns how much of the text from there is replaced, and by what.
func (r *replacer) match(text string, at int) (length int, replacement string) {
	word, kept := firstWord(text[at:]), ""
	if end := at + len(word); end < len(text) && (at == 0 || text[at-1] != '.') && mayBeReserved(word, text[end]) {
		kept = reserved.FindString(text[at:])
	}
	for _, length := range r.lengths[word] {
		if end := at + length; length >= len(kept) && end <= len(text) && isBorder(text, end) {
			if standIn, ok := r.standIns[text[at:end]]; ok && !isNumber(text[at:end]) {
				return length, standIn
			}
		}
	}
	kept = cmp.Or(kept, word)
	return len(kept), kept
}

func mayBeReserved(word string, next byte) bool {
	return next == '.' && strings.IndexByte("jsocik", word[0]) >= 0 || word == "kafka" || word == "consumer" && next == '_'
}

// isNumber matches a name that can't be told from an offset in free text.
func isNumber(name string) bool {
	for i := range len(name) {
		if name[i] < '0' || name[i] > '9' {
			return false
		}
	}
	return true
}

// field replaces a field that holds just a name, and so may hold a number.
func (r *replacer) field(text string) string {
	if replaced, known := r.fields[text]; known {
		return replaced
	}
	if standIn, known := r.standIns[text]; known {
		return standIn
	}
	return r.text(text)
}

// learnFields works out once what the fields of every row would ask for again.
func (r *replacer) learnFields(fields []string) {
	replaced := parallel.MapBatches(fields, fieldsInBatch, r.field)
	r.fields = make(map[string]string, len(fields))
	for i, field := range fields {
		r.fields[field] = replaced[i]
	}
}

// fieldsInBatch is enough work to be worth another core.
const fieldsInBatch = 1000

// cutThread is how much of a thread's name Spring Boot's log layout keeps: its end.
const cutThread = 15

// learnCutThread handles a thread's name whose start was cut off in the middle of a name that we replace.
func (r *replacer) learnCutThread(thread string, found []string) {
	const shortestTelling = 3
	if _, known := r.standIns[thread]; known || len(thread) != cutThread {
		return
	}
	for end := len(thread); end >= shortestTelling; end-- {
		at := slices.IndexFunc(found, func(name string) bool { return len(name) > end && strings.HasSuffix(name, thread[:end]) })
		if at >= 0 && isBorder(thread, end) {
			r.add(thread, r.standIns[found[at]]+r.text(thread[end:]))
			return
		}
	}
}

var fileEnding = regexp.MustCompile(`(?:[-_.][\d_.:T-]+|\.(?:log|txt|out|json|jsonl|csv|properties|ya?ml|gz|zst|zip|tar))*$`)

var fileWord = regexp.MustCompile(`[^-_.]+`)

// tellingPart is a name without the words at its ends that name nobody, such as the "gc" of "orders-gc".
func tellingPart(name string) (from, to int) {
	words := slices.DeleteFunc(fileWord.FindAllStringIndex(name, -1), func(at []int) bool { return who.IsPlain(name[at[0]:at[1]]) })
	if len(words) == 0 {
		return 0, 0
	}
	return words[0][0], words[len(words)-1][1]
}

// fileName replaces each element of a path, as any may name a service. It keeps
// endings and plain words, so that rotated files and a process's other files still belong together.
func (r *replacer) fileName(name string) string {
	elements := strings.Split(name, "/")
	for i, element := range elements {
		if standIn, ok := r.standIns[element]; ok {
			elements[i] = standIn
			continue
		}
		from, to := tellingPart(strings.TrimSuffix(element, fileEnding.FindString(element)))
		stem := element[from:to]
		if stem != "" && !r.key.issued[stem] {
			// The slash keeps a file apart from a group or a topic of the same name.
			stem = r.key.standIn(fileKind, "/"+stem)
		}
		elements[i] = r.text(element[:from]) + stem + r.text(element[to:])
	}
	return path.Join(elements...)
}
