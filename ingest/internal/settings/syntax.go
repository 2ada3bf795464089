package settings

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/magiconair/properties"
	"go.yaml.in/yaml/v3"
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

var (
	// Maven's @name@ and Helm's {{ name }} are filled in before YAML is parsed.
	template = regexp.MustCompile(`^(\s*[\w.-]+:\s+)(@.*|\{\{.*)$`)
	indent   = regexp.MustCompile(`^[ \t]*\t`)
)

// mostEntries bounds what aliases, which can repeat each other, expand to.
const mostEntries = 200_000

type flattener struct {
	documents      []document
	embedded       []document // files inside a ConfigMap
	visited, depth int
}

func splitYAML(lines []string) ([]document, error) {
	cleaned := make([]string, len(lines))
	for i, line := range lines {
		if strings.HasPrefix(line, "```") {
			continue
		}
		line = indent.ReplaceAllStringFunc(line, func(tabs string) string { return strings.ReplaceAll(tabs, "\t", "    ") })
		cleaned[i] = template.ReplaceAllString(line, "${1}$${template}")
	}
	var f flattener
	if err := f.decode(strings.Join(cleaned, "\n"), 0); err != nil {
		return nil, err
	}
	if f.visited > mostEntries {
		return nil, fmt.Errorf("YAML past the limit of %d entries or %d levels", mostEntries, deepest)
	}
	return append(f.documents, f.embedded...), nil
}

func (f *flattener) decode(text string, firstIndex int) error {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var root yaml.Node
		if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("not valid YAML: %s", strings.TrimPrefix(err.Error(), "yaml: "))
		}
		var entries document
		f.walk(&root, "", firstIndex, &entries)
		f.documents = append(f.documents, entries)
	}
}

// deepest ends the walk through an alias that holds itself.
const deepest = 100

func (f *flattener) walk(node *yaml.Node, key string, firstIndex int, into *document) {
	if f.depth > deepest {
		f.visited = mostEntries
	}
	if f.visited++; f.visited > mostEntries {
		return
	}
	f.depth++
	defer func() { f.depth-- }()
	switch node.Kind {
	case yaml.AliasNode:
		f.walk(node.Alias, key, firstIndex, into)
	case yaml.ScalarNode:
		if !f.embed(node, key, firstIndex) {
			*into = append(*into, entry{key, strings.TrimSpace(node.Value), firstIndex + node.Line - 1})
		}
	case yaml.MappingNode:
		f.walkMapping(node, key, firstIndex, into)
	default:
		for _, item := range node.Content {
			if name, value, isVariable := variable(key, item); isVariable {
				*into = append(*into, entry{name, value, firstIndex + item.Line - 1})
			} else {
				f.walk(item, key, firstIndex, into)
			}
		}
	}
}

func (f *flattener) walkMapping(node *yaml.Node, key string, firstIndex int, into *document) {
	for i := 0; i+1 < len(node.Content); i += 2 {
		name := node.Content[i].Value
		switch {
		case name == "<<":
			name = key
		case key != "" && !holdsVariables(key):
			name = key + "." + name
		}
		f.walk(node.Content[i+1], name, firstIndex, into)
	}
}

// holdsVariables reports whether a key's children stand for themselves: a
// container's environment, a ConfigMap's data or a connector's config.
func holdsVariables(key string) bool {
	return key == "data" || key == "config" || key == "spec.config" || strings.HasSuffix(key, ".env") || strings.HasSuffix(key, ".environment")
}

// variable reads "NAME=value" in a compose file, or a name and a value in a pod's.
func variable(key string, item *yaml.Node) (name, value string, found bool) {
	if !holdsVariables(key) {
		return "", "", false
	}
	if pair := item.Content; len(pair) == 4 && pair[0].Value == "name" && pair[2].Value == "value" {
		return pair[1].Value, pair[3].Value, true
	}
	return strings.Cut(item.Value, "=")
}

// embed reads a file that a ConfigMap holds as one value.
func (f *flattener) embed(node *yaml.Node, key string, firstIndex int) bool {
	if node.Style != yaml.LiteralStyle || firstIndex > 0 {
		return false
	}
	if strings.HasSuffix(key, ".properties") {
		f.embedded = append(f.embedded, splitProperties(strings.Split(node.Value, "\n"), node.Line)...)
		return true
	}
	inner := flattener{visited: f.visited}
	if !strings.HasSuffix(key, ".yml") && !strings.HasSuffix(key, ".yaml") || inner.decode(node.Value, node.Line) != nil {
		return false
	}
	f.embedded, f.visited = append(f.embedded, inner.documents...), inner.visited
	return true
}
