package settings

import (
	"strings"

	"github.com/magiconair/properties"
)

// splitProperties hands the library one entry at a time, as it keeps no line numbers.
func splitProperties(lines []string, firstIndex int) []document {
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	documents := []document{nil}
	for index := 0; index < len(lines); index++ {
		start, line := index, strings.TrimSpace(lines[index])
		if line == "#---" || line == "!---" {
			documents = append(documents, nil)
		}
		if line == "" || line[0] == '#' || line[0] == '!' {
			continue
		}
		for index+1 < len(lines) && continues(lines[index]) {
			index++
		}
		text := strings.TrimPrefix(strings.TrimSpace(strings.Join(lines[start:index+1], "\n")), "export ")
		parsed, err := loader.LoadBytes([]byte(text))
		if err != nil {
			continue // a bad escape, which none of the keys that we keep can have
		}
		for key, value := range parsed.Map() {
			last := &documents[len(documents)-1]
			// Environment, INI and HOCON files quote their values.
			*last = append(*last, entry{key, strings.Trim(value, " \t\"'"), firstIndex + start})
		}
	}
	return documents
}

func continues(line string) bool {
	return (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1
}
