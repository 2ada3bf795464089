package observations

import (
	"reflect"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// MapStrings replaces every plain string in a set, given the name of its field.
// It goes by reflection so that a field that is added later can't be missed.
// Named string types hold our own constants, and map keys are left as they are.
func MapStrings(set *evidence.Set, replace func(field, text string) string) {
	mapValue(reflect.ValueOf(set), "", replace)
}

var stringType = reflect.TypeFor[string]()

func mapValue(value reflect.Value, field string, replace func(field, text string) string) {
	switch value.Kind() {
	case reflect.String:
		if value.Type() == stringType && value.Len() > 0 {
			value.SetString(replace(field, value.String()))
		}
	case reflect.Pointer:
		if !value.IsNil() {
			mapValue(value.Elem(), field, replace)
		}
	case reflect.Slice:
		for i := range value.Len() {
			mapValue(value.Index(i), field, replace)
		}
	case reflect.Map:
		for _, key := range value.MapKeys() {
			element := reflect.New(value.Type().Elem()).Elem()
			element.Set(value.MapIndex(key))
			mapValue(element, field, replace)
			value.SetMapIndex(key, element)
		}
	case reflect.Struct:
		for i := range value.NumField() {
			if member := value.Field(i); member.CanSet() {
				mapValue(member, value.Type().Field(i).Name, replace)
			}
		}
	}
}

// EachOrigin visits the origin of every observation in a set.
func EachOrigin(set *evidence.Set, visit func(*evidence.Origin)) {
	for _, list := range reflect.ValueOf(set).Elem().Fields() {
		if list.Kind() != reflect.Slice || list.Type().Elem().Kind() != reflect.Struct {
			continue
		}
		field, ok := list.Type().Elem().FieldByName("Origin")
		for i := 0; ok && i < list.Len(); i++ {
			origin, _ := reflect.TypeAssert[*evidence.Origin](list.Index(i).FieldByIndex(field.Index).Addr())
			visit(origin)
		}
	}
}
