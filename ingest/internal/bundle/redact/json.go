package redact

import (
	"encoding/json"
	"regexp"
	"strings"
	"time"
)

const stringPattern = `"(?:[^"\\]|\\.)*"`

var (
	jsonString = regexp.MustCompile(stringPattern)
	// jsonToken matches one of the objects whose keys are topics, or else a string, with the colon that makes it a key.
	jsonToken = regexp.MustCompile(`"(?:assigned|[Tt]hreads)":\{[^{}]*\}|` + stringPattern + `:?`)
)

// JSON cleans our own JSON Lines, which stay valid and keep their field names.
func (r *Redactor) JSON(data string) string {
	cleaned := map[string]string{}
	clean := func(quoted string) string {
		if _, known := cleaned[quoted]; !known {
			cleaned[quoted] = r.jsonValue(quoted)
		}
		return cleaned[quoted]
	}
	return jsonToken.ReplaceAllStringFunc(data, func(token string) string {
		if strings.HasSuffix(token, "}") {
			field, byTopic, _ := strings.Cut(token, ":")
			return field + ":" + jsonString.ReplaceAllStringFunc(byTopic, clean)
		}
		key, isKey := strings.CutSuffix(token, ":")
		switch {
		case !isKey:
			return clean(token)
		case strings.Contains(key, "."): // a setting's name, as no field's has a dot
			return clean(key) + ":"
		}
		return token
	})
}

func (r *Redactor) jsonValue(quoted string) string {
	var text string
	if json.Unmarshal([]byte(quoted), &text) != nil {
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
