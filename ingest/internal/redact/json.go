package redact

import (
	"encoding/json"
	"regexp"
	"strings"
	"time"
)

// jsonString matches a string, and the colon that makes it a key.
var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*":?`)

// JSON cleans the string values of our own JSON Lines, which stay valid.
func (r *Redactor) JSON(data string) string {
	cleaned := map[string]string{}
	return jsonString.ReplaceAllStringFunc(data, func(quoted string) string {
		if known, ok := cleaned[quoted]; ok {
			return known
		}
		cleaned[quoted] = r.jsonValue(quoted)
		return cleaned[quoted]
	})
}

func (r *Redactor) jsonValue(quoted string) string {
	var text string
	if strings.HasSuffix(quoted, ":") || json.Unmarshal([]byte(quoted), &text) != nil {
		return quoted
	}
	if _, err := time.Parse(time.RFC3339, text); err == nil {
		return quoted
	}
	clean := r.Text(text)
	if clean == text {
		return quoted
	}
	encoded, _ := json.Marshal(clean) // a string always encodes
	return string(encoded)
}
