package redact

import "strings"

// hints is a set of words. A line that holds none of a rule's is spared its regular expression.
type hints uint64

type hintWord struct {
	text string
	bit  hints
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
func anyOf(words ...string) hints {
	hintSets++
	bit := atSign << hintSets
	for _, word := range words {
		start := startHash(word[0], word[1], word[2])
		wordsByStart[start] = append(wordsByStart[start], hintWord{word, bit})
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
			if end := i + len(word.text); end <= len(line) && strings.EqualFold(line[i:end], word.text) {
				found |= word.bit
			}
		}
	}
	return found
}
