package kubernetes

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Objects reads `kubectl get -o json` and `-o yaml`, and manifests.
var Objects = format.Format{
	Name: "Kubernetes objects", Kind: evidence.KindKubernetes, Detect: detectObjects, Sift: siftObjects, Parse: parseObjects,
}

var (
	anyKind   = `(?:(?:` + strings.Join(kinds, "|") + `|Secret)(?:List)?|List)`
	jsonStart = regexp.MustCompile(`(?m)^[ \t]*\[?\s*\{\s*"(?:apiVersion|kind|items|metadata|data)"\s*:`)
	jsonKind  = regexp.MustCompile(`"kind"\s*:\s*"` + anyKind + `"|"items"\s*:\s*\[\s*\{\s*"apiVersion"`)
	yamlStart = regexp.MustCompile(`(?m)^[ \t-]*apiVersion: +["']?[\w./]+["']?[ \t]*$`)
	yamlKind  = regexp.MustCompile(`(?m)^[ \t-]*kind: +["']?` + anyKind + `["']?[ \t]*$|^ *items:\n *- apiVersion:`)
)

func detectObjects(text string) bool {
	if !strings.Contains(text, "apiVersion") || strings.Contains(text, `"audit.k8s.io/`) {
		return false
	}
	return jsonStart.MatchString(text) && jsonKind.MatchString(text) || yamlStart.MatchString(text) && yamlKind.MatchString(text)
}

func parseObjects(part format.Part, into *evidence.Set) (format.Result, error) {
	r := newReader(part, into)
	objects, _ := scanObjects(part.Text)
	for i := range objects {
		r.add(&objects[i])
	}
	return r.finish()
}

// siftObjects writes each object as one line of JSON, on the line where it began.
func siftObjects(text string) (kept, foreign string) {
	objects, others := scanObjects(text)
	lines := make([]string, len(others))
	for _, o := range objects {
		if data, err := json.Marshal(o); err == nil {
			lines[min(o.index, len(lines)-1)] += string(data)
		}
	}
	return strings.Join(lines, "\n"), strings.Join(others, "\n")
}

// damaged stands for the kind of an object that could not be decoded.
const damaged = "damaged"

var (
	// yamlKey matches the keys that an object may start with, and yamlLine the lines at its own level.
	yamlKey  = regexp.MustCompile(`^(?:- )?(?:apiVersion|kind|items|metadata|spec|data|stringData|type):(?: |$)`)
	yamlLine = regexp.MustCompile(`^(?:$|[ \t#]|- |\{\{|[a-zA-Z]+:(?: |$))`)
)

// scanObjects returns the objects in a text, and its lines with theirs left blank.
func scanObjects(text string) (objects []object, foreign []string) {
	lines := strings.Split(strings.ReplaceAll(text, "\u00a0", " "), "\n")
	for index := 0; index < len(lines); index++ {
		line, end := strings.TrimSpace(lines[index]), index+1
		switch {
		case line == "[", strings.HasPrefix(line, "{"), strings.HasPrefix(line, "[{"):
			end = endOfJSON(lines, index)
			block := strings.Join(lines[index:end], "\n")
			if !strings.Contains(block, `"kind"`) && !strings.Contains(block, `"apiVersion"`) {
				index = end - 1
				continue
			}
			objects = append(objects, fromJSON(block, index)...)
		case yamlKey.MatchString(line):
			end = endOfYAML(lines, index)
			objects = append(objects, fromYAML(strings.Join(lines[index:end], "\n"), index)...)
		case line != "---" && !strings.HasPrefix(line, "# "):
			continue
		}
		clear(lines[index:end])
		index = end - 1
	}
	return objects, lines
}

var insideJSON = regexp.MustCompile(`^(?:$|[ \t"\]}])`)

// endOfJSON goes by the look of the lines, so that it also finds the end of a damaged value.
func endOfJSON(lines []string, start int) int {
	if json.Valid([]byte(lines[start])) {
		return start + 1
	}
	end := start + 1
	for end < len(lines) && insideJSON.MatchString(lines[end]) {
		end++
	}
	return end
}

func endOfYAML(lines []string, start int) int {
	margin := lines[start][:indentOf(lines[start])]
	hasVersion := false
	for end := start; end < len(lines); end++ {
		line := strings.TrimPrefix(lines[end], margin)
		// Outputs that were appended to one file have no line between them.
		isVersion := strings.HasPrefix(line, "apiVersion:")
		if !yamlLine.MatchString(line) || isVersion && hasVersion {
			return end
		}
		hasVersion = hasVersion || isVersion
	}
	return len(lines)
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// header is what is read of any object before its kind is known.
type header struct {
	Kind  string            `json:"kind"`
	Items []json.RawMessage `json:"items"`
}

func fromJSON(text string, index int) (objects []object) {
	position := 0
	for decoder := json.NewDecoder(strings.NewReader(text)); decoder.More(); {
		var value json.RawMessage
		var list header
		err := decoder.Decode(&value)
		if err == nil && value[0] == '[' {
			err = json.Unmarshal(value, &list.Items)
		} else if err == nil {
			err = json.Unmarshal(value, &list)
		}
		if err != nil {
			return append(objects, leftOut(damaged, index))
		}
		if list.Items == nil {
			list.Items = []json.RawMessage{value}
		}
		for _, item := range list.Items {
			skipped := max(strings.Index(text[position:], string(item)), 0)
			index, position = index+strings.Count(text[position:position+skipped], "\n"), position+skipped
			objects = append(objects, decode(item, list.Kind, index))
		}
	}
	return objects
}

// placeholder matches a value that Helm or Maven has yet to fill in.
var placeholder = regexp.MustCompile(`(?m)^([ \t-]*[\w.-]+: +)(?:@|\{\{).*$`)

func fromYAML(text string, index int) (objects []object) {
	text = placeholder.ReplaceAllString(text, "${1}$$(template)")
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(text), &root); err != nil || len(root.Content) == 0 {
		return []object{leftOut(damaged, index)}
	}
	var list struct {
		Kind  string
		Items []yaml.Node
	}
	switch top := root.Content[0]; {
	case top.Kind == yaml.SequenceNode && top.Decode(&list.Items) == nil:
	case top.Decode(&list) != nil || list.Items == nil:
		list.Items = []yaml.Node{*top}
	}
	for _, item := range list.Items {
		var fields map[string]any // on their way to JSON, whose names are the API's
		err := item.Decode(&fields)
		data, notJSON := json.Marshal(fields)
		if at := index + item.Line - 1; errors.Join(err, notJSON) != nil {
			objects = append(objects, leftOut(damaged, at))
		} else {
			objects = append(objects, decode(data, list.Kind, at))
		}
	}
	return objects
}

var kindName = regexp.MustCompile(`^[A-Z][A-Za-z\d]{1,62}$`)

// decode takes the kind of the list that the object is in, as the API itself gives its items none.
func decode(data []byte, listKind string, index int) object {
	var named header
	if json.Unmarshal(data, &named) != nil {
		return leftOut(damaged, index)
	}
	o := object{index: index}
	kind := cmp.Or(named.Kind, strings.TrimSuffix(listKind, kindList))
	switch {
	case kind == kindConfigMap:
		o.Settings = settingsOfConfigMap(data)
	case !kindName.MatchString(kind):
		return leftOut(damaged, index)
	case !slices.Contains(kinds, kind) && kind != kindList:
		return leftOut(kind, index)
	case json.Unmarshal(data, &o) != nil:
		return leftOut(damaged, index)
	}
	o.APIVersion, o.Kind = "v1", kind
	o.dropUnneeded()
	return o
}

// dropUnneeded leaves out the free text that nothing reads.
func (o *object) dropUnneeded() {
	for _, containers := range [][]container{o.Spec.Containers, o.Spec.Template.Spec.Containers, o.Data.Spec.Template.Spec.Containers} {
		for i := range containers {
			containers[i].Env = slices.DeleteFunc(containers[i].Env, func(v variable) bool { return !isSetting(v.Name) })
		}
	}
	o.Message, o.Note = firstLine(cmp.Or(o.Message, o.Note)), ""
	if _, known := meaningOf(o.Reason, o.Message); !known {
		o.Message = ""
	}
}

func firstLine(message string) string {
	const longest = 300
	line, _, _ := strings.Cut(message, "\n")
	return strings.ToValidUTF8(line[:min(len(line), longest)], "")
}
