package format

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"
)

// Document is one JSON value in a part.
type Document struct {
	Index int    // of the line that it starts on
	Above string // the text since the one before, such as HTTP headers
	JSON  []byte
}

// A log line may start with a bracket too, but not with one of these.
var documentStart = regexp.MustCompile(`(?m)^[ \t]*(?:\{\s*"|\[\s*\{)`)

// HasJSON reports whether text holds JSON with all of these keys.
func HasJSON(text string, keys ...string) bool {
	for _, key := range keys {
		if !strings.Contains(text, `"`+key+`":`) && !strings.Contains(text, `"`+key+`" :`) {
			return false
		}
	}
	return documentStart.MatchString(text)
}

// Documents finds the JSON values among whatever else curl or a loop printed.
// One that is damaged is counted in the result.
func Documents(part Part, result *Result) []Document {
	var documents []Document
	EachDocument(part, result, func(document Document, decoder *json.Decoder) (keep func(), err error) {
		err = decoder.Decode((*json.RawMessage)(&document.JSON))
		return func() { documents = append(documents, document) }, err
	})
	return documents
}

// EachDocument is Documents for values that are too large to copy. read takes one whole value from the decoder,
// and its keep is called unless that is damaged.
func EachDocument(part Part, result *Result, read func(Document, *json.Decoder) (keep func(), err error)) {
	index, rest, damaged := 0, part.Text, false
	for found := documentStart.FindStringIndex(rest); found != nil; found = documentStart.FindStringIndex(rest) {
		above := rest[:found[0]]
		index, rest = index+strings.Count(above, "\n"), rest[found[0]:]
		decoder := json.NewDecoder(strings.NewReader(rest))
		keep, err := read(Document{Index: index, Above: above}, decoder)
		length := int(decoder.InputOffset())
		// What is indented after a damaged value is the rest of that value.
		fragment := damaged && (rest[0] == ' ' || rest[0] == '\t')
		switch {
		case err != nil:
			if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
				length = max(1, int(syntax.Offset)-1, length)
			} else {
				length = len(rest)
			}
			if !fragment {
				result.Skip(part, index, rest[:min(len(rest), 40)], "the JSON that starts there is damaged or cut off")
			}
			damaged = true
		case !fragment:
			keep()
			damaged = false
		}
		index, rest = index+strings.Count(rest[:length], "\n"), rest[length:]
	}
}

// Decode fills value from a document, or counts the document as unread.
func (d Document) Decode(part Part, value any, result *Result) bool {
	err := json.Unmarshal(d.JSON, value)
	if err != nil {
		result.Skip(part, d.Index, err.Error(), "its JSON has an unexpected shape")
	}
	return err == nil
}
