package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const noticesHeader = `lagmortem includes the software below. The source of each Go module is published
under its path and version: go mod download PATH@VERSION.
`

// module is third-party code in the binary.
type module struct {
	root     string
	packages []string // the folders of those that are linked in
}

func (t target) notices() (string, error) {
	const layout = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}\t{{$.Dir}}{{end}}{{end}}"
	listing, err := t.goTool("list", "-deps", "-f", layout, ".")
	if err != nil {
		return "", err
	}
	goRoot, err := t.goTool("env", "GOROOT")
	if err != nil {
		return "", err
	}
	modules := map[string]module{"The Go runtime and standard library": {root: strings.TrimSpace(goRoot)}}
	for line := range strings.Lines(listing) {
		if fields := strings.Split(strings.TrimSpace(line), "\t"); len(fields) == 3 {
			modules[fields[0]] = module{fields[1], append(modules[fields[0]].packages, fields[2])}
		}
	}
	text := noticesHeader
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		notice, err := modules[name].notice(name)
		if err != nil {
			return "", err
		}
		text += notice
	}
	return text, nil
}

// licenceFile also matches FreeType's terms, which its LICENSE only points to.
var licenceFile = regexp.MustCompile(`(?i)^(?:(?:un)?licen[cs]e|copying|notice|patents|ofl|ftl)(?:[-_.]\w+)*$`)

// notice joins the licence files of the module's root, and of every folder on the way to a package in use.
func (m module) notice(name string) (string, error) {
	folders := map[string]bool{m.root: true, filepath.Join(m.root, "licenses"): true}
	for _, folder := range m.packages {
		for ; len(folder) > len(m.root); folder = filepath.Dir(folder) {
			folders[folder] = true
		}
	}
	var text strings.Builder
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if entry.IsDir() || !licenceFile.MatchString(entry.Name()) || filepath.Ext(entry.Name()) == ".go" {
				continue
			}
			path := filepath.Join(folder, entry.Name())
			content, err := os.ReadFile(path)
			if err != nil {
				return "", err
			}
			fmt.Fprintf(&text, "\n%s\n%s: %s\n\n%s\n", strings.Repeat("=", 79), name, filepath.ToSlash(path[len(m.root)+1:]), content)
		}
	}
	if text.Len() == 0 {
		return "", fmt.Errorf("%s has no licence file in %s", name, m.root)
	}
	return text.String(), nil
}
