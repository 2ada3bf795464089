package v2

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// lists gives an entry's lists in their order, each with its key.
func (e *Entry) lists(yield func(key string, list reflect.Value) bool) {
	for field, list := range reflect.ValueOf(e).Elem().Fields() {
		if !yield(field.Tag.Get("json"), list) {
			return
		}
	}
}

// Encode writes JSON Lines: an object for each element of each list, with the list's key.
func (e *Entry) Encode(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for key, list := range e.lists {
		line := map[string]any{}
		for _, element := range list.Seq2() {
			line[key] = element.Addr().Interface()
			if err := encoder.Encode(line); err != nil {
				return err
			}
		}
	}
	return nil
}

// Decode fills an empty set with what Encode wrote. It passes over keys that it doesn't know.
func Decode(data string, into *evidence.Set) error {
	var entry Entry
	decoder := json.NewDecoder(strings.NewReader(data))
	for number := 1; ; number++ {
		var line map[string]json.RawMessage
		err := decoder.Decode(&line)
		if errors.Is(err, io.EOF) {
			return entry.fill(into)
		}
		if err == nil {
			err = entry.add(line)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
}

func (e *Entry) add(line map[string]json.RawMessage) error {
	for key, list := range e.lists {
		if line[key] != nil {
			element := reflect.New(list.Type().Elem())
			if err := json.Unmarshal(line[key], element.Interface()); err != nil {
				return err
			}
			list.Set(reflect.Append(list, element.Elem()))
		}
	}
	return nil
}
