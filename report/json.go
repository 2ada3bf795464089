package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"reflect"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/plaintext"
)

// JSON writes the whole diagnosis for scripts. An empty list is [], and an unknown number is null.
func JSON(w io.Writer, d *diagnosis.Diagnosis) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(normalized(reflect.ValueOf(d)).Interface()); err != nil {
		return fmt.Errorf("encoding the diagnosis: %w", err)
	}
	// The encoder lets through some characters that a terminal obeys.
	var safe bytes.Buffer
	for _, r := range encoded.String() {
		if r > '~' && plaintext.Unsafe(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	_, err := safe.WriteTo(w)
	return err
}

// normalized copies v with empty lists and maps for nil ones, and nil for numbers that JSON can't hold.
func normalized(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() || v.Elem().CanFloat() && (math.IsNaN(v.Elem().Float()) || math.IsInf(v.Elem().Float(), 0)) {
			return reflect.Zero(v.Type())
		}
		return normalized(v.Elem()).Addr()
	case reflect.Struct:
		for i := range v.NumField() {
			if field := copied.Field(i); field.CanSet() {
				field.Set(normalized(field))
			}
		}
	case reflect.Slice:
		copied.Set(reflect.MakeSlice(v.Type(), v.Len(), v.Len()))
		for i := range v.Len() {
			copied.Index(i).Set(normalized(v.Index(i)))
		}
	case reflect.Map:
		if v.IsNil() {
			copied.Set(reflect.MakeMap(v.Type()))
		}
	}
	return copied
}
