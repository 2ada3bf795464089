package cli

import (
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

var promise = flag.Bool("promise", false, "add what is new to testdata/promised.txt")

// What is listed once stays listed: -promise only ever adds.
func TestWhatWasPromisedIsStillThere(t *testing.T) {
	const list = "testdata/promised.txt"
	text, err := os.ReadFile(list)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	offered := commandsAndFlags()
	for _, folder := range []string{"ingest", "analyze", "analyze/diagnosis", "report", "fixtures"} {
		offered = append(offered, exportsOf(t, folder)...)
	}
	if *promise {
		promised = slices.Compact(slices.Sorted(slices.Values(append(promised, offered...))))
		if err := os.WriteFile(list, []byte(strings.Join(promised, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for _, line := range promised {
		if !slices.Contains(offered, line) {
			t.Errorf("promised, and now gone or changed: %s", line)
		}
	}
	for _, line := range offered {
		if !slices.Contains(promised, line) {
			t.Errorf("new: %s\nTo keep it for ever, run: go test ./internal/cli -run Promised -promise", line)
		}
	}
}

func commandsAndFlags() (lines []string) {
	for _, c := range commands() {
		flags, _ := c.flagSet()
		lines = append(lines, "lagmortem "+c.name)
		flags.VisitAll(func(f *pflag.Flag) {
			lines = append(lines, "lagmortem "+c.name+" --"+f.Name)
			if f.Shorthand != "" {
				lines = append(lines, "lagmortem "+c.name+" -"+f.Shorthand)
			}
		})
	}
	return lines
}

// exportsOf has a line for each exported name. A field's line has its JSON name too.
func exportsOf(t *testing.T, folder string) (lines []string) {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join("../..", folder, "*.go"))
	for _, name := range slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		ast.FileExports(file)
		for node := range ast.Preorder(file) {
			for _, line := range declared(node) {
				lines = append(lines, folder+": "+line)
			}
		}
	}
	return lines
}

func declared(node ast.Node) (lines []string) {
	switch n := node.(type) {
	case *ast.FuncDecl:
		n.Body = nil // its own variables and types are not the package's
		return []string{"func " + typesOf(n.Recv) + n.Name.Name + typesOf(n.Type.Params) + typesOf(n.Type.Results)}
	case *ast.ValueSpec:
		for i, name := range n.Names {
			line := "value " + name.Name
			if i < len(n.Values) {
				line += " = " + types.ExprString(n.Values[i])
			}
			lines = append(lines, line)
		}
	case *ast.TypeSpec:
		structure, isStruct := n.Type.(*ast.StructType)
		if !isStruct {
			return []string{"type " + n.Name.Name + " " + types.ExprString(n.Type)}
		}
		lines = []string{"type " + n.Name.Name + " struct"}
		for _, field := range structure.Fields.List {
			kind := types.ExprString(field.Type)
			if field.Tag != nil {
				kind += " " + field.Tag.Value
			}
			for _, name := range field.Names {
				lines = append(lines, "field "+n.Name.Name+"."+name.Name+" "+kind)
			}
		}
	}
	return lines
}

// typesOf leaves out the parameters' names, which no caller depends on.
func typesOf(list *ast.FieldList) string {
	if list == nil {
		return ""
	}
	var all []string
	for _, field := range list.List {
		all = append(all, slices.Repeat([]string{types.ExprString(field.Type)}, max(len(field.Names), 1))...)
	}
	return "(" + strings.Join(all, ", ") + ")"
}
