// Package literal searches text for hundreds of fixed strings at once, ignoring
// ASCII case, in a fraction of a nanosecond a byte.
//
// It hashes four bytes at every third position. Each literal registers three
// overlapping four-byte grams, so wherever it stands, one of them is probed.
package literal

import (
	"iter"
	"slices"
)

// MinLength is the length of the shortest literal that a Set takes.
const MinLength = 4

const (
	gramSize   = 4
	stride     = 3
	window     = gramSize + stride - 1
	foldCase   = 0x5f5f5f5f // drops the bit of ASCII case, and the top one
	filterBits = 18         // few false hits, and a log touches little of it
	bucketBits = 13
)

// Set is an immutable set of literals.
type Set struct {
	filter   [1 << filterBits]uint8
	places   []place                  // by the top bits of their gram's hash
	buckets  [1<<bucketBits + 1]int32 // where each run of places starts
	literals []string
}

// place says that a gram stands at an offset within a literal.
type place struct {
	gram            uint32
	literal, offset int32
}

// NewSet builds a set. It panics on a literal shorter than MinLength.
func NewSet(literals []string) *Set {
	s := &Set{}
	for i, text := range literals {
		if len(text) < MinLength {
			panic("literal: too short: " + text)
		}
		text = lowerASCII(text)
		s.literals = append(s.literals, text)
		first := rarestWindow(text)
		for offset := first; offset < first+stride; offset++ {
			for _, gram := range gramsAt(text, offset) {
				s.filter[hash(gram)] = 1
				s.places = append(s.places, place{gram, int32(i), int32(offset)})
				s.buckets[bucket(gram)+1]++
			}
		}
	}
	slices.SortFunc(s.places, func(a, b place) int { return int(bucket(a.gram)) - int(bucket(b.gram)) })
	for i := range 1 << bucketBits {
		s.buckets[i+1] += s.buckets[i]
	}
	return s
}

// gramsAt lists the grams that may stand at an offset of text: one, or all of
// them where the gram reaches a byte past either end of a short literal.
func gramsAt(text string, offset int) []uint32 {
	if offset >= 0 && offset+gramSize <= len(text) {
		return []uint32{gramOf(text[offset:])}
	}
	var grams []uint32
	for b := range 256 {
		if b&foldCase == b {
			outside := string([]byte{byte(b)})
			grams = append(grams, gramOf((outside + text + outside)[offset+1:]))
		}
	}
	return grams
}

// Find returns the position of some literal in the first line of text that
// holds one, or -1.
func (s *Set) Find(text string) int {
	for _, position := range s.All(text) {
		return position
	}
	return -1
}

// All yields the index and position of every occurrence of every literal.
func (s *Set) All(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for at := s.skip(text, 0); at < len(text); at = s.skip(text, at+stride) {
			gram := gramOf(text[at:])
			for _, p := range s.places[s.buckets[bucket(gram)]:s.buckets[bucket(gram)+1]] {
				start := at - int(p.offset)
				if p.gram == gram && start >= 0 && HasPrefix(text[start:], s.literals[p.literal]) && !yield(int(p.literal), start) {
					return
				}
			}
		}
	}
}

// skip returns the next probed position, from at, that passes the filter.
func (s *Set) skip(text string, at int) int {
	for ; at+3*stride+gramSize <= len(text); at += 4 * stride {
		t := text[at : at+3*stride+gramSize]
		if s.probe(load(t))|s.probe(load(t[stride:]))|s.probe(load(t[2*stride:]))|s.probe(load(t[3*stride:])) != 0 {
			break
		}
	}
	for at < len(text) && s.probe(gramOf(text[at:])) == 0 {
		at += stride
	}
	return at
}

func (s *Set) probe(gram uint32) uint8 { return s.filter[hash(gram)] }

func hash(gram uint32) uint32 { return gram * 0x9E3779B1 >> (32 - filterBits) }

func bucket(gram uint32) uint32 { return hash(gram) >> (filterBits - bucketBits) }

func load(t string) uint32 {
	_ = t[3]
	return (uint32(t[0]) | uint32(t[1])<<8 | uint32(t[2])<<16 | uint32(t[3])<<24) & foldCase
}

// gramOf is load for text that may end within the gram.
func gramOf(t string) uint32 {
	if len(t) >= gramSize {
		return load(t)
	}
	var gram uint32
	for i := range len(t) {
		gram |= uint32(t[i]) << (8 * i)
	}
	return gram & foldCase
}

// HasPrefix reports whether text, ignoring ASCII case, starts with lower.
func HasPrefix(text, lower string) bool {
	if len(text) < len(lower) {
		return false
	}
	for i := range len(lower) {
		if lowerCase[text[i]] != lower[i] {
			return false
		}
	}
	return true
}

// Contains reports whether text, ignoring ASCII case, holds lower.
func Contains(text, lower string) bool {
	first, last := lower[0]|0x20, lower[len(lower)-1]|0x20
	for i := 0; i+len(lower) <= len(text); i++ {
		if (text[i]|0x20^first)|(text[i+len(lower)-1]|0x20^last) == 0 && HasPrefix(text[i:], lower) {
			return true
		}
	}
	return false
}

// ContainsAny reports whether text, ignoring ASCII case, holds one of lowers.
func ContainsAny(text string, lowers ...string) bool {
	for _, lower := range lowers {
		if Contains(text, lower) {
			return true
		}
	}
	return false
}

var lowerCase = func() (table [256]byte) {
	for b := range table {
		if table[b] = byte(b); b >= 'A' && b <= 'Z' {
			table[b] |= 0x20
		}
	}
	return table
}()

func lowerASCII(text string) string {
	lower := []byte(text)
	for i, b := range lower {
		lower[i] = lowerCase[b]
	}
	return string(lower)
}
