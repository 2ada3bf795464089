package envelope

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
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
	if _, oneALine := new(builder).objectIn(first); oneALine {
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
	hasLine := first.fields.get("log").kind == aString
	pod := first.fields.get("kubernetes").members().get("pod_name")
	inOrder := fieldsOf(first).first(timeFields) < fieldsOf(last).first(timeFields)
	return hasLine && pod.kind != 0 && pod.kind != aNull && inOrder && e.options.MessageColumn == ""
}

// decodeJSONLines reads an object from each line, so that a bad line costs only itself.
func decodeJSONLines(source *window, values *builder, _ *notes, take func(row) error) error {
	return eachLine(source, func(text string, line int) error {
		if decoded, ok := values.objectIn(text); ok {
			return take(row{fields: entryIn(value{kind: anObject, inner: decoded}), line: line})
		}
		if isPadding(text) {
			return nil
		}
		return take(row{stray: text, line: line})
	})
}

// walker goes down to the entries token by token, and decodes only one of them at a time.
type walker struct {
	*jsontext.Decoder
	values   *builder // of entries
	platform *platform
	source   *window
	notes    *notes
	take     func(row) error
}

// Both are far above what any platform's reply has.
const maxNesting, maxNotes = 20, 1000

// decodeJSON reads any number of documents: the pages of a reply, batches, lists of entries, or entries.
func (p *platform) decodeJSON(source *window, values *builder, notes *notes, take func(row) error) error {
	w := walker{Decoder: jsontext.NewDecoder(source, lenient...), values: values, platform: p, source: source, notes: notes, take: take}
	err := w.documents()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return syntax.Err // the caller names the line, which says more than an offset
	}
	return err
}

func (w *walker) documents() error {
	for {
		var err error
		switch kind := w.PeekKind(); {
		case kind == 0: // the end, or damage
			w.source.use(w.InputOffset())
			if _, err = w.ReadToken(); errors.Is(err, io.EOF) || isPadding(w.source.unused.String()) {
				return nil
			}
		case w.platform.list == nil && kind != aList:
			w.notes.page.clear()
			err = w.entry(nil)
		default:
			w.notes.page.clear()
			err = w.descend(0, nil)
		}
		if err != nil {
			return err
		}
	}
}

// descend reads the value that is depth keys down the platform's path.
func (w *walker) descend(depth int, labels object) error {
	token, err := w.ReadToken()
	opening := token.Kind()
	if err != nil || opening != anObject && opening != aList {
		return err
	}
	if w.StackDepth() > maxNesting {
		return errors.New("lists within lists")
	}
	for err == nil && !isEnd(w.PeekKind()) {
		switch {
		case opening == anObject:
			labels, err = w.member(depth, labels)
		case depth == len(w.platform.list):
			err = w.entry(labels)
		default:
			err = w.descend(depth, labels)
		}
	}
	if err == nil {
		_, err = w.ReadToken()
	}
	return err
}

// member reads a key and its value, and returns the labels that hold for the rest of the object.
func (w *walker) member(depth int, labels object) (object, error) {
	key, err := w.values.readText(w.Decoder)
	if err != nil {
		return nil, err
	}
	if depth < len(w.platform.list) && key == w.platform.list[depth] {
		return labels, w.descend(depth+1, labels)
	}
	read, err := new(builder).read(w.Decoder) // labels outlast their entries
	if err != nil {
		return nil, err
	}
	w.source.use(w.InputOffset())
	if read.key = strings.Clone(key); slices.Contains(w.platform.labels, key) {
		read.makePlain()
		return append(object{read}, labels...), nil
	}
	if w.notes.page.count < maxNotes {
		w.notes.page.add(object{read}, depth)
	}
	return labels, nil
}

func (w *walker) entry(labels object) error {
	w.source.use(w.InputOffset())
	read, err := w.values.read(w.Decoder)
	if err != nil {
		return err
	}
	raw, line := w.source.use(w.InputOffset())
	entry := bytes.TrimLeft(raw, ", \t\r\n")
	next := row{fields: entryIn(read), labels: labels, line: line + bytes.Count(raw[:len(raw)-len(entry)], []byte("\n"))}
	if next.line < w.source.line {
		indented := string(entry)
		next.linesBefore = func(field name) int { return linesBefore(indented, field) }
	}
	return w.take(next)
}

// linesBefore counts the lines of an indented entry that come before a field.
func linesBefore(entry string, field name) int {
	var room [64]byte
	is := func(text string, n name) bool { return string(appendName(room[:0], text)) == string(n) }
	before := 0
	for line := range strings.SplitSeq(entry, "\n") {
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), ":"); {
		case is(key, field) && strings.TrimSpace(value) == "[":
			return before + 1
		case is(key, field):
			return before
		case is(key, "field") && is(value, field): // its "value" follows
			return before + 1
		}
		before++
	}
	const lineInTuple = 2 // after the bracket and the time
	if entry[0] == '[' && before > lineInTuple {
		return lineInTuple
	}
	return 0
}

// entryIn gives any entry the form of an object. Loki's is a list: time, line and perhaps more labels.
func entryIn(v value) object {
	switch v.makePlain(); v.kind {
	case anObject:
		return v.inner
	case aList:
		keys := []string{"timestamp", "line", "labels"}
		entry := v.inner[:min(len(v.inner), len(keys))]
		for i := range entry {
			entry[i].key = keys[i]
		}
		return entry
	}
	return object{}
}
