package envelope

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var jsonStart = regexp.MustCompile(`^\s*(?:\[\s*)?\{\s*"`)

func detectJSON(e *Export, head string) bool {
	if !jsonStart.MatchString(head[:min(len(head), 200)]) {
		return false
	}
	first, _, _ := strings.Cut(head, "\n")
	for _, p := range platforms {
		mayBe := p.list != nil && strings.Contains(head, `"`+p.list[len(p.list)-1]+`"`)
		if mayBe && e.trial(p.decodeJSON, head) && e.isReplyOf(p) {
			return true
		}
	}
	if _, oneALine := objectIn(first); oneALine {
		// An application's own JSON log is told by its first line, as it must stay quick to read.
		isExport := e.trial(decodeJSONLines, first) && isFromPlatform(e.sample[0])
		if !isExport || !e.trial(decodeJSONLines, head) || e.isShippersFile() {
			return false
		}
	} else if !e.trial(unnamed.decodeJSON, head) {
		e.refusal = damageAtStart(head)
		return e.refusal != nil
	}
	e.platform = platformOf(e.sample[0])
	return (e.platform != unnamed || e.sampleHas(timeFields)) && e.chooseField()
}

var exportsKey = regexp.MustCompile(`"(?:_source|logRecords|logStreamName|@message|insertId|_raw)"|"resultType": ?"streams"`)

// damageAtStart finds what spoils an export's first entry. Such a file would otherwise pass for a log.
func damageAtStart(head string) error {
	var first json.RawMessage
	damage, isDamaged := errors.AsType[*json.SyntaxError](json.NewDecoder(strings.NewReader(head)).Decode(&first))
	if !isDamaged || !exportsKey.MatchString(head) {
		return nil
	}
	line := 1 + strings.Count(head[:min(int(damage.Offset), len(head))], "\n")
	return fmt.Errorf("an export that is not valid JSON: its line %d has an %w", line, damage)
}

func isFromPlatform(r row) bool {
	return platformOf(r) != unnamed || fieldsOf(r).first(podFields) != ""
}

// isReplyOf tells a platform's reply from other JSON with a list in the same place, such as Prometheus's.
func (e *Export) isReplyOf(p *platform) bool {
	e.platform = p
	first := e.sample[0]
	switch signed := platformOf(first); {
	case p.line != nil && p.labels != nil && first.labels == nil:
		return false
	case signed != unnamed && slices.Equal(signed.list, p.list):
		e.platform = signed
	case !e.sampleHas(timeFields) || !e.sampleHas(p.textFields()):
		return false
	}
	return e.chooseField()
}

// isShippersFile recognises what Fluent Bit writes as it goes, which the reducer reads faster by itself.
func (e *Export) isShippersFile() bool {
	first, last := e.sample[0], e.sample[len(e.sample)-1]
	_, hasLine := first.fields["log"].(string)
	pod, _ := first.fields["kubernetes"].(object)
	inOrder := fieldsOf(first).first(timeFields) < fieldsOf(last).first(timeFields)
	return hasLine && pod["pod_name"] != nil && inOrder && e.options.MessageColumn == ""
}

// decodeJSONLines reads an object from each line, so that a bad line costs only itself.
func decodeJSONLines(source *window, _ *notes, take func(row) error) error {
	return eachLine(source, func(text string, line int) error {
		if decoded, ok := objectIn(text); ok {
			return take(row{fields: entryIn(decoded), lineOf: onLine(line)})
		}
		if isPadding(text) {
			return nil
		}
		return take(row{stray: text, lineOf: onLine(line)})
	})
}

// walker goes down to the entries token by token, and decodes only one of them at a time.
type walker struct {
	*json.Decoder
	platform *platform
	source   *window
	notes    *notes
	take     func(row) error
	nesting  int
}

// Both are far above what any platform's reply has.
const maxNesting, maxNotes = 20, 1000

// decodeJSON reads any number of documents: the pages of a reply, batches, lists of entries, or entries.
func (p *platform) decodeJSON(source *window, notes *notes, take func(row) error) error {
	w := walker{Decoder: json.NewDecoder(source), platform: p, source: source, notes: notes, take: take}
	w.UseNumber()
	for w.More() {
		if w.nextByte() == '`' && isPadding(source.unused.String()) {
			return nil
		}
		notes.page = fields{}
		var err error
		if p.list == nil && w.nextByte() != '[' {
			err = w.entry(nil)
		} else {
			err = w.descend(0, nil)
		}
		if errors.Is(err, io.EOF) {
			return io.ErrUnexpectedEOF
		} else if err != nil {
			return err
		}
	}
	if _, err := w.Token(); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// nextByte is valid after More.
func (w *walker) nextByte() byte {
	w.source.use(w.InputOffset())
	if ahead := bytes.TrimLeft(w.source.unused.Bytes(), " \t\r\n"); len(ahead) > 0 {
		return ahead[0]
	}
	return 0
}

// descend reads the value that is depth keys down the platform's path.
func (w *walker) descend(depth int, labels object) error {
	opening, err := w.Token()
	if _, opens := opening.(json.Delim); err != nil || !opens {
		return err
	}
	if w.nesting++; w.nesting > maxNesting {
		return errors.New("lists within lists")
	}
	defer func() { w.nesting-- }()
	for err == nil && w.More() {
		switch {
		case opening == json.Delim('{'):
			labels, err = w.member(depth, labels)
		case depth == len(w.platform.list):
			err = w.entry(labels)
		default:
			err = w.descend(depth, labels)
		}
	}
	if err == nil {
		_, err = w.Token()
	}
	return err
}

// member reads a key and its value, and returns the labels that hold for the rest of the object.
func (w *walker) member(depth int, labels object) (object, error) {
	token, err := w.Token()
	if err != nil {
		return nil, err
	}
	key, _ := token.(string)
	if depth < len(w.platform.list) && key == w.platform.list[depth] {
		return labels, w.descend(depth+1, labels)
	}
	var value any
	if err := w.Decode(&value); err != nil {
		return nil, err
	}
	w.source.use(w.InputOffset())
	if slices.Contains(w.platform.labels, key) {
		more := object{key: plain(value)}
		maps.Copy(more, labels)
		return more, nil
	}
	if len(w.notes.page) < maxNotes {
		w.notes.page.add(object{key: value}, nil, depth)
	}
	return labels, nil
}

func (w *walker) entry(labels object) error {
	w.source.use(w.InputOffset())
	var value any
	if err := w.Decode(&value); err != nil {
		return err
	}
	raw, line := w.source.use(w.InputOffset())
	lineOf := func(field name) int { return line + lineWithin(raw, field) }
	return w.take(row{fields: entryIn(value), labels: labels, lineOf: lineOf})
}

// lineWithin counts the lines of an indented entry that come before a field, or else before the entry.
func lineWithin(raw []byte, field name) int {
	entry := bytes.TrimLeft(raw, ", \t\r\n")
	before := bytes.Count(raw[:len(raw)-len(entry)], []byte("\n"))
	if bytes.IndexByte(entry, '\n') < 0 {
		return before
	}
	lines := bytes.Split(entry, []byte("\n"))
	for i, line := range lines {
		key, value, _ := bytes.Cut(line, []byte(":"))
		switch key := nameOf(string(key)); {
		case key == field && string(bytes.TrimSpace(value)) == "[":
			return before + i + 1
		case key == field:
			return before + i
		case key == "field" && nameOf(string(value)) == field: // its "value" follows
			return before + i + 1
		}
	}
	const lineInTuple = 2 // after the bracket and the time
	if entry[0] == '[' && len(lines) > lineInTuple {
		return before + lineInTuple
	}
	return before
}

// entryIn gives any entry the form of an object. Loki's is a list: time, line and perhaps more labels.
func entryIn(value any) object {
	switch v := plain(value).(type) {
	case object:
		return v
	case []any:
		entry := object{}
		for i, key := range []string{"timestamp", "line", "labels"} {
			if i < len(v) {
				entry[key] = v[i]
			}
		}
		return entry
	}
	return object{}
}
