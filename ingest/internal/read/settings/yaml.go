package settings

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
)

var (
	// Maven's @name@ and Helm's {{ name }} are filled in before YAML is parsed.
	template    = regexp.MustCompile(`^(\s*[\w.-]+:\s+)(@.*|\{\{.*)$`)
	tabIndent   = regexp.MustCompile(`^[ \t]*\t`)
	spaceIndent = regexp.MustCompile(`^ +[^\s#]`)
	// A password that starts with a star passes for an alias, and the error would quote it.
	anchorName = regexp.MustCompile(`anchor '.*'`)
)

// mostEntries bounds what aliases, which can repeat each other, expand to.
const mostEntries = 200_000

// flattener turns nested keys into dotted ones.
type flattener struct {
	result         *format.Result
	documents      []document
	embedded       []document // files inside a ConfigMap
	visited, depth int
}

func splitYAML(lines []string, result *format.Result) ([]document, error) {
	// YAML allows no tabs. Where nothing else indents, they can mean only one thing.
	onlyTabs := !slices.ContainsFunc(lines, spaceIndent.MatchString)
	cleaned := make([]string, len(lines))
	for i, line := range lines {
		if strings.HasPrefix(line, "```") {
			continue
		}
		if onlyTabs {
			line = tabIndent.ReplaceAllStringFunc(line, func(tabs string) string { return strings.ReplaceAll(tabs, "\t", "    ") })
		}
		cleaned[i] = template.ReplaceAllString(line, "${1}$${template}")
	}
	f := flattener{result: result}
	if err := f.decode(strings.Join(cleaned, "\n"), 0); err != nil {
		if i := slices.IndexFunc(cleaned, tabIndent.MatchString); i >= 0 {
			return nil, fmt.Errorf("%w; its line %d is indented with a tab, and others with spaces", err, i+1)
		}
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
			return fmt.Errorf("not valid YAML: %s", anchorName.ReplaceAllString(strings.TrimPrefix(err.Error(), "yaml: "), "anchor"))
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
		f.visited = mostEntries // ends the whole walk, with the same refusal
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

// walkMapping takes what "<<" merges in first, as the mapping's own keys win wherever they stand.
func (f *flattener) walkMapping(node *yaml.Node, key string, firstIndex int, into *document) {
	for name, value := range pairs(node) {
		if name == mergeKey {
			f.walk(value, key, firstIndex, into)
		}
	}
	for name, value := range pairs(node) {
		if name == mergeKey {
			continue
		}
		if key != "" && !holdsVariables(key) {
			name = key + "." + name
		}
		f.walk(value, name, firstIndex, into)
	}
}

const mergeKey = "<<"

// pairs yields a mapping's keys and values in order.
func pairs(mapping *yaml.Node) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		for i := 0; i+1 < len(mapping.Content); i += 2 {
			if !yield(mapping.Content[i].Value, mapping.Content[i+1]) {
				return
			}
		}
	}
}

// holdsVariables reports whether a key's children stand for themselves: a
// container's environment, a ConfigMap's data or a connector's config.
func holdsVariables(key string) bool {
	return key == "data" || key == "config" || key == "spec.config" ||
		strings.HasSuffix(key, ".env") || strings.HasSuffix(key, ".environment")
}

// variable reads "NAME=value" in a compose file, or a name and a value in a pod's.
func variable(key string, item *yaml.Node) (name, value string, found bool) {
	if !holdsVariables(key) {
		return "", "", false
	}
	if item.Kind != yaml.MappingNode {
		return strings.Cut(item.Value, "=")
	}
	fields := maps.Collect(pairs(item))
	switch {
	case fields["name"] == nil:
	case fields["value"] != nil:
		return fields["name"].Value, fields["value"].Value, true
	case fields["valueFrom"] != nil:
		return fields["name"].Value, "${valueFrom}", true // set, to a value that this file does not give
	}
	return "", "", false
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
	if !hasYAMLName(key) {
		return false
	}
	inner := flattener{visited: f.visited}
	if err := inner.decode(node.Value, node.Line); err != nil {
		f.result.Warn(fmt.Sprintf("%s was left out, as it is %v", format.Excerpt(key), err))
		return true
	}
	f.embedded, f.visited = append(f.embedded, inner.documents...), inner.visited
	return true
}

func hasYAMLName(file string) bool {
	extension := strings.ToLower(path.Ext(file))
	return extension == ".yml" || extension == ".yaml"
}
