package v2

import (
	"reflect"
	"strings"
	"sync"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// From copies one entry's evidence into the stored form.
func From(set *evidence.Set) *Entry {
	entry := &Entry{}
	mirrorLists(reflect.ValueOf(entry).Elem(), reflect.ValueOf(set.Unpacked()).Elem())
	numbers := map[string]int{"": 0}
	for i, dump := range set.Dumps {
		for _, thread := range dump.Threads {
			key := stackKey(thread.Frames)
			if _, known := numbers[key]; !known {
				var stack []Frame
				mirror(reflect.ValueOf(&stack).Elem(), reflect.ValueOf(thread.Frames))
				entry.Stacks = append(entry.Stacks, stack)
				numbers[key] = len(entry.Stacks)
			}
			entry.Dumps[i].Stacks = append(entry.Dumps[i].Stacks, numbers[key])
		}
	}
	return entry
}

func stackKey(frames []evidence.Frame) string {
	var key strings.Builder
	for _, frame := range frames {
		key.WriteString(frame.Method + "\x00" + frame.Location + "\n")
	}
	return key.String()
}

// fill sets the lists of a set to the entry's evidence.
func (e *Entry) fill(set *evidence.Set) error {
	mirrorLists(reflect.ValueOf(set).Elem(), reflect.ValueOf(e).Elem())
	var stacks [][]evidence.Frame
	mirror(reflect.ValueOf(&stacks).Elem(), reflect.ValueOf(append([][]Frame{nil}, e.Stacks...)))
	for i := range set.Dumps {
		if err := set.Dumps[i].RestoreStacks(e.Dumps[i].Stacks, stacks); err != nil {
			return err
		}
	}
	return nil
}

func mirrorLists(to, from reflect.Value) {
	mirror(to.FieldByName("Sources"), from.FieldByName("Sources"))
	for _, kind := range evidence.Kinds {
		mirror(to.FieldByName(kind.Name), from.FieldByName(kind.Name))
	}
}

// mirror makes a deep copy between a type of package evidence and its shape here, in either direction.
func mirror(to, from reflect.Value) {
	switch {
	case from.IsZero() && to.Type() != rowType:
	case to.Kind() == reflect.String:
		to.SetString(from.String())
	case from.Type() == rowsType:
		to.Set(reflect.ValueOf(storedRows(from.Interface().([]evidence.Row))))
	case to.Type() == rowType:
		var offsets evidence.Offsets
		mirror(reflect.ValueOf(&offsets).Elem(), from)
		to.Set(reflect.ValueOf(offsets.Row()))
	case isMaybe(from, to):
		if from.Field(maybeKnown).Bool() {
			to.Set(reflect.New(to.Type().Elem()))
			mirror(to.Elem(), from.Field(maybeValue))
		}
	case isMaybe(to, from):
		to.Field(maybeKnown).SetBool(true)
		mirror(to.Field(maybeValue), from.Elem())
	case to.Kind() == reflect.Pointer:
		to.Set(reflect.New(to.Type().Elem()))
		mirror(to.Elem(), from.Elem())
	case to.Kind() == reflect.Slice:
		to.Set(reflect.MakeSlice(to.Type(), from.Len(), from.Len()))
		for i := range from.Len() {
			mirror(to.Index(i), from.Index(i))
		}
	case to.Kind() == reflect.Map:
		to.Set(mapEntries(to.Type(), from, mirror))
	case to.Kind() == reflect.Struct && to.Type() != from.Type():
		for _, pair := range fieldPairs(to.Type(), from.Type()) {
			mirror(to.Field(pair.to), from.Field(pair.from))
		}
	case to.Type() == from.Type():
		to.Set(from)
	default:
		to.Set(from.Convert(to.Type()))
	}
}

var rowType, rowsType = reflect.TypeFor[evidence.Row](), reflect.TypeFor[[]evidence.Row]()

// storedRows is written out, as a cluster has too many rows for reflection.
func storedRows(rows []evidence.Row) []Offsets {
	stored, numbers := make([]Offsets, len(rows)), make([]int64, 0, 3*len(rows))
	pointer := func(number evidence.Maybe[int64]) *int64 {
		if !number.Known {
			return nil
		}
		numbers = append(numbers, number.Value)
		return &numbers[len(numbers)-1]
	}
	for i := range rows {
		row := &rows[i]
		stored[i] = Offsets{
			Partition: Partition{TopicName(row.Partition().Topic), row.Partition().Number}, Line: row.Line(), Text: FreeText(row.Text()),
			Committed: pointer(row.Committed()), HighWatermark: pointer(row.HighWatermark()), Lag: pointer(row.Lag()),
			Member: ClientName(row.Member()), ClientID: ClientName(row.ClientID()), Address: HostName(row.Address()),
		}
		if detail := row.Detail(); detail != nil {
			mirror(reflect.ValueOf(&stored[i].Detail).Elem(), reflect.ValueOf(detail))
		}
	}
	return stored
}

var maybeKnown, maybeValue = maybeField("Known"), maybeField("Value")

func maybeField(name string) int {
	field, _ := reflect.TypeFor[evidence.Maybe[int]]().FieldByName(name)
	return field.Index[0]
}

func isMaybe(value, counterpart reflect.Value) bool {
	return value.Kind() == reflect.Struct && counterpart.Kind() == reflect.Pointer
}

// mapEntries makes a map of another's keys and elements, each put through set.
func mapEntries(of reflect.Type, from reflect.Value, set func(to, from reflect.Value)) reflect.Value {
	if from.IsNil() {
		return reflect.Zero(of)
	}
	made := reflect.MakeMapWithSize(of, from.Len())
	for oldKey, oldElement := range from.Seq2() {
		key, element := reflect.New(of.Key()).Elem(), reflect.New(of.Elem()).Elem()
		set(key, oldKey)
		set(element, oldElement)
		made.SetMapIndex(key, element)
	}
	return made
}

type fieldPair struct{ to, from int }

// pairsByTypes spares a search by name for each field of each observation.
var pairsByTypes sync.Map

// fieldPairs lists the fields that two structs have under one name.
func fieldPairs(to, from reflect.Type) []fieldPair {
	types := [2]reflect.Type{to, from}
	if known, found := pairsByTypes.Load(types); found {
		return known.([]fieldPair)
	}
	var pairs []fieldPair
	for field := range to.Fields() {
		if other, found := from.FieldByName(field.Name); found && len(other.Index) == 1 {
			pairs = append(pairs, fieldPair{field.Index[0], other.Index[0]})
		}
	}
	pairsByTypes.Store(types, pairs)
	return pairs
}
