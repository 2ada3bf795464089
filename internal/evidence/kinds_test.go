package evidence

import (
	"reflect"
	"slices"
	"testing"
)

func TestEveryListOfObservationsHasItsRowInKinds(t *testing.T) {
	var set Set
	for field, list := range reflect.ValueOf(&set).Elem().Fields() {
		if list.Kind() != reflect.Slice || list.Type().Elem().Kind() != reflect.Struct {
			continue
		}
		if _, isObservation := list.Type().Elem().FieldByName("Origin"); !isObservation {
			continue
		}
		at := slices.IndexFunc(Kinds, func(kind Kind) bool { return kind.Name == field.Name })
		if at < 0 {
			t.Errorf("Set.%s has no row in Kinds, so it would be lost when sources are merged", field.Name)
			continue
		}
		list.Set(reflect.MakeSlice(list.Type(), 1, 1))
		if Kinds[at].In(&set).Len() != 1 {
			t.Errorf("the row named %s is of another list", field.Name)
		}
		list.SetZero()
	}
}
