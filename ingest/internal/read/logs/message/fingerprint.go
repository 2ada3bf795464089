package message

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
	"strings"
)

// seed is random, so that no text can be made to pass for another.
var seed = rand.Uint64()

// Fingerprint is equal for texts that differ only in their digits, or in the member's id.
func Fingerprint(text string) uint64 {
	// The numbers and the member id of a closing Generation{…} are new at each rebalance.
	if strings.HasSuffix(text, "'}") {
		if at := strings.Index(text, "{generationId="); at >= 0 && strings.IndexByte(text[at+1:], '{') < 0 {
			return hashMasked(hashMasked(seed, text[:at]), text[max(strings.LastIndexByte(text, ','), at):])
		}
	}
	return hashMasked(seed, text)
}

// hashMasked goes on from a hash as if every digit of text were 0. Unlike maphash, it needs no masked copy.
func hashMasked(hash uint64, text string) uint64 {
	const word = 8
	hash = scramble(hash + uint64(len(text)))
	if len(text) < word {
		var padded [word]byte
		copy(padded[:], text)
		return scramble(hash ^ maskDigits(binary.LittleEndian.Uint64(padded[:])))
	}
	last := binary.LittleEndian.Uint64([]byte(text[len(text)-word:])) // it may overlap the one before
	for ; len(text) > word; text = text[word:] {
		hash = scramble(hash ^ maskDigits(binary.LittleEndian.Uint64([]byte(text[:word]))))
	}
	return scramble(hash ^ maskDigits(last))
}

func scramble(hash uint64) uint64 {
	high, low := bits.Mul64(hash, 0x9E3779B97F4A7C15)
	return high ^ low
}

// maskDigits turns the digits among eight bytes into 0.
func maskDigits(word uint64) uint64 {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	value := word ^ '0'*ones // below 10 in the bytes that are digits
	digits := ^(value&^highs + (0x80-10)*ones | value) & highs
	return word &^ (digits >> 7 * 0x0f)
}
