package redact

import (
	"encoding/binary"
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

const hashBits = 15

// wordsByStart finds all words in one pass. Its index is a hash of a word's first three letters.
var (
	wordsByStart [1 << hashBits][]hintWord
	startsWord   [len(wordsByStart)]bool // small enough for the processor's nearest cache
	hintSets     int
)

// startHash takes three letters in either case, the first in the lowest byte. It passes over any further ones.
func startHash(letters uint64) uint32 {
	const scatter = 0x9e3779b1
	return (uint32(letters) | 0x202020) << 8 * scatter >> (32 - hashBits)
}

func threeLetters(text string) uint64 {
	return uint64(text[0]) | uint64(text[1])<<8 | uint64(text[2])<<16
}

// anyOf registers a set of words, each in lower case and of three letters or more.
func anyOf(words ...string) hints { return register(words, false) }

// anyEnding is anyOf for words that count only at the end of a name: "sig", but not in "assigned".
func anyEnding(words ...string) hints { return register(words, true) }

func register(words []string, last bool) hints {
	hintSets++
	bit := atSign << hintSets
	for _, word := range words {
		start := startHash(threeLetters(word))
		startsWord[start] = true
		wordsByStart[start] = append(wordsByStart[start], hintWord{word, bit, last})
	}
	return bit
}

// Hints that are forms, and no words.
const (
	likeCard hints = 1 << iota
	likeIBAN
	longWord
	atSign
)

func hintsIn(line string) hints {
	found := formsIn(line)
	for at := 0; at+3 <= len(line); at++ {
		if at = skipWordless(line, at); at+3 > len(line) {
			break
		}
		start := startHash(threeLetters(line[at:]))
		if !startsWord[start] {
			continue
		}
		for _, word := range wordsByStart[start] {
			end := at + len(word.text)
			if end <= len(line) && strings.EqualFold(line[at:end], word.text) && (!word.last || endsName(line[end:])) {
				found |= word.bit
			}
		}
	}
	return found
}

// skipWordless passes over the places at which no word starts, six at a time.
func skipWordless(line string, at int) int {
	for ; at+8 <= len(line); at += 6 {
		letters := binary.LittleEndian.Uint64([]byte(line[at : at+8]))
		switch {
		case startsWord[startHash(letters)]:
			return at
		case startsWord[startHash(letters>>8)]:
			return at + 1
		case startsWord[startHash(letters>>16)]:
			return at + 2
		case startsWord[startHash(letters>>24)]:
			return at + 3
		case startsWord[startHash(letters>>32)]:
			return at + 4
		case startsWord[startHash(letters>>40)]:
			return at + 5
		}
	}
	return at
}

var isEncoded = func() (is [256]bool) {
	for b := range is {
		is[b] = isDigit(byte(b)) || isUpper(byte(b)) || 'a' <= b && b <= 'z' || b == '+' || b == '/'
	}
	return is
}()

// formsIn looks only at the start and the length of each run of letters and digits.
func formsIn(line string) (found hints) {
	if strings.IndexByte(line, '@') >= 0 {
		found = atSign
	}
	for start := 0; start < len(line); start++ {
		if !isEncoded[line[start]] {
			continue
		}
		end := start
		for end < len(line) && isEncoded[line[end]] {
			end++
		}
		if end-start >= shortestEncoded {
			found |= longWord
		}
		if inID := start > 8 && line[start-1] == '-' && isDigit(line[start-2]); end-start >= 4 && !inID {
			found |= formAt(line[start:])
			for i := start + 1; end-start > shortestCard && i < end; i++ { // in a path
				if line[i-1] == '/' {
					found |= formAt(line[i:])
				}
			}
		}
		start = end
	}
	return found
}

const shortestCard, longestCard = 14, 19

func formAt(text string) hints {
	switch {
	case len(text) < shortestCard || !isDigit(text[2]) || !isDigit(text[3]):
	case isUpper(text[0]) && isUpper(text[1]):
		return likeIBAN
	case '2' <= text[0] && text[0] <= '6':
		digits := make([]byte, 0, longestCard)
		for i := 0; i < len(text) && len(digits) < longestCard; i++ {
			if isDigit(text[i]) {
				digits = append(digits, text[i])
			} else if betweenGroups := i == 4 || i == 9 || i == 11 || i == 14 && len(digits) == 12; !betweenGroups || text[i] != ' ' && text[i] != '-' {
				break
			}
		}
		if len(digits) >= shortestCard && passesLuhn(digits) {
			return likeCard
		}
	}
	return 0
}

func endsName(rest string) bool {
	rest = strings.TrimPrefix(rest, "s")
	return rest == "" || rest[0] < 'a' || rest[0] > 'z' ||
		slices.ContainsFunc(keySuffixes, func(suffix string) bool { return strings.HasPrefix(rest, suffix) })
}

var keySuffixes = strings.Split(keySuffix, "|")
