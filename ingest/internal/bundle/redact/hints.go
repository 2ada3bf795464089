package redact

import (
	"slices"
	"strings"
)

// hints is a set of words. A line that holds none of a rule's is spared its regular expression.
type hints uint64

type hintWord struct {
	text string
	bit  hints
	last bool // counts only at the end of a name
}

// wordsByStart finds all words in one pass. Its index is a hash of a word's first three letters.
var (
	wordsByStart [1 << 12][]hintWord
	hintSets     int
)

func startHash(a, b, c byte) uint {
	return (uint(a|0x20)<<7 ^ uint(b|0x20)<<3 ^ uint(c|0x20)*31) % uint(len(wordsByStart))
}

// anyOf registers a set of words, each in lower case and of three letters or more.
func anyOf(words ...string) hints { return register(words, false) }

// anyEnding is anyOf for words that count only at the end of a name: "sig", but not in "assigned".
func anyEnding(words ...string) hints { return register(words, true) }

func register(words []string, last bool) hints {
	hintSets++
	bit := atSign << hintSets
	for _, word := range words {
		start := startHash(word[0], word[1], word[2])
		wordsByStart[start] = append(wordsByStart[start], hintWord{word, bit, last})
	}
	return bit
}

const atSign hints = 1

func hintsIn(line string) (found hints) {
	if strings.IndexByte(line, '@') >= 0 {
		found = atSign
	}
	for i := 0; i+2 < len(line); i++ {
		for _, word := range wordsByStart[startHash(line[i], line[i+1], line[i+2])] {
			end := i + len(word.text)
			if end <= len(line) && strings.EqualFold(line[i:end], word.text) && (!word.last || endsName(line[end:])) {
				found |= word.bit
			}
		}
	}
	return found
}

func endsName(rest string) bool {
	rest = strings.TrimPrefix(rest, "s")
	return rest == "" || rest[0] < 'a' || rest[0] > 'z' ||
		slices.ContainsFunc(keySuffixes, func(suffix string) bool { return strings.HasPrefix(rest, suffix) })
}

var keySuffixes = strings.Split(keySuffix, "|")
