package message

import (
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/literal"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Place is the record that a text is about.
type Place struct {
	Partition evidence.Maybe[evidence.Partition] // the topic may be empty
	Offset    evidence.Maybe[int64]
}

// Locate finds "partition=3 offset=17", "partition orders-3 at offset 17",
// "orders-3@17" and the like. It does not allocate.
func Locate(text string) Place {
	var place Place
	var topic string
	for at := 0; at < len(text); at++ {
		switch rest := text[at:]; text[at] | 0x20 {
		case 'o':
			if value, ok := valueAfter(rest, "offset"); ok && !place.Offset.Known {
				place.Offset = number(value)
			}
		case 'p':
			if value, ok := valueAfter(rest, "partition"); ok && !place.Partition.Known {
				place.Partition = partition(value)
			}
		case 't':
			if value, ok := valueAfter(rest, "topic"); ok && topic == "" && value != "partition" && value != "and" && value != "or" {
				topic = value
			}
		case '@' | 0x20:
			if text[at] == '@' && !place.Offset.Known {
				place.locateCompact(text, at)
			}
		}
	}
	if place.Partition.Known && place.Partition.Value.Topic == "" {
		place.Partition.Value.Topic = topic
	}
	return place
}

func (p *Place) locateCompact(text string, at int) {
	start := at
	for start > 0 && isTopicByte(text[start-1]) {
		start--
	}
	found, offset := partition(text[start:at]), number(topicWord(text[at+1:]))
	if found.Value.Topic != "" && offset.Known {
		p.Partition, p.Offset = found, offset
	}
}

// valueAfter returns the word after a key that text starts with.
func valueAfter(text, key string) (string, bool) {
	if !literal.HasPrefix(text, key) {
		return "", false
	}
	rest := strings.TrimLeft(text[len(key):], ` =:"'[(#：`)
	return topicWord(rest), len(rest) < len(text)-len(key)
}

func topicWord(text string) string {
	end := 0
	for end < len(text) && isTopicByte(text[end]) {
		end++
	}
	return strings.TrimRight(text[:end], ".")
}

// partition reads "3" or "orders-3".
func partition(word string) evidence.Maybe[evidence.Partition] {
	dash := strings.LastIndexByte(word, '-')
	n := number(word[dash+1:])
	if !n.Known || dash == 0 || n.Value > 1<<30 {
		return evidence.Maybe[evidence.Partition]{}
	}
	return evidence.Known(evidence.Partition{Topic: word[:max(dash, 0)], Number: int32(n.Value)})
}
