package format

import "strings"

// WithoutPrivate leaves out of text what the format marks as private. Every line keeps its number.
func (f *Format) WithoutPrivate(text string) string {
	if f.Private == nil {
		return text
	}
	var kept strings.Builder
	from := 0
	for _, match := range f.Private.FindAllStringSubmatchIndex(text, -1) {
		kept.WriteString(text[from:match[2]])
		kept.WriteString(strings.Repeat("\n", strings.Count(text[match[2]:match[3]], "\n")))
		from = match[3]
	}
	kept.WriteString(text[from:])
	return kept.String()
}
