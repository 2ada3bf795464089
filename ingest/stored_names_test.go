package ingest

import (
	"cmp"
	"encoding"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	v2 "github.com/lagmortem/lagmortem/ingest/internal/bundle/v2"
	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs"
)

var update = flag.Bool("update", false, "add new names to testdata/stored-names.txt")

// A key or a word that changed would silently read as nothing from the bundles that users hold.
func TestStoredNamesOnlyGrow(t *testing.T) {
	const golden = "testdata/stored-names.txt"
	text, err := os.ReadFile(golden)
	must(t, err)
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	now := slices.Concat(
		keys("manifest", reflect.TypeFor[bundle.Bundle]()), keys("parsed", reflect.TypeFor[v2.Entry]()),
		keys("log", reflect.TypeFor[logs.Reduced]()), keys("live", reflect.TypeFor[wire.Sample]()),
		words(t, "../internal/evidence"), words(t, "internal/bundle"),
	)
	for _, name := range promised {
		if !slices.Contains(now, name) {
			t.Errorf("bundles hold %q, which was changed or removed; keep it, and add a new name beside it", name)
		}
	}
	added := slices.DeleteFunc(now, func(name string) bool { return slices.Contains(promised, name) })
	if *update {
		all := slices.Compact(slices.Sorted(slices.Values(append(promised, added...))))
		must(t, os.WriteFile(golden, []byte(strings.Join(all, "\n")+"\n"), 0o600))
	} else if len(added) > 0 {
		t.Errorf("to promise these new names, run go test ./ingest -run StoredNames -update:\n%s", strings.Join(added, "\n"))
	}
}

// keys lists the path of each JSON key in a type, with the kind of value that it has.
func keys(path string, of reflect.Type) (all []string) {
	switch {
	case of == reflect.TypeFor[time.Time](), of == reflect.TypeFor[time.Duration]():
		return []string{path + " " + of.String()}
	case of.Implements(reflect.TypeFor[encoding.TextMarshaler]()) && of.Kind() != reflect.Pointer:
		return []string{path + " string"}
	case of.Kind() == reflect.Pointer:
		return keys(path, of.Elem())
	case of.Kind() == reflect.Slice, of.Kind() == reflect.Map:
		return keys(path+"[]", of.Elem())
	case of.Kind() != reflect.Struct:
		return []string{path + " " + of.Kind().String()}
	}
	for field := range of.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case key == "-" || !field.IsExported():
		case key == "origin" && field.Anonymous && !strings.HasPrefix(path, "parsed.event"):
			all = append(all, path+".origin object") // its keys are listed once, under event
		case key == "" && field.Anonymous:
			all = append(all, keys(path, field.Type)...)
		default:
			all = append(all, keys(path+"."+cmp.Or(key, field.Name), field.Type)...)
		}
	}
	return all
}

// words lists a package's constants that are of a named type and hold text.
func words(t *testing.T, folder string) (all []string) {
	files, err := filepath.Glob(folder + "/*.go")
	must(t, err)
	for _, name := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		must(t, err)
		for node := range ast.Preorder(file) {
			spec, ok := node.(*ast.ValueSpec)
			if !ok || spec.Type == nil || len(spec.Values) != 1 {
				continue
			}
			if value, ok := spec.Values[0].(*ast.BasicLit); ok && value.Kind == token.STRING {
				all = append(all, fmt.Sprintf("word %s %s %s", spec.Type, spec.Names[0], value.Value))
			}
		}
	}
	return all
}
