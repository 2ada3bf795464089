package replay

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const expectedSuffix = ".expected.json"

// Incident is a bundle and the expectation file beside it. Either may be missing.
type Incident struct {
	Name     string // the path without its extension
	Evidence string // NAME.zip, or a folder NAME of loose files
	Expected string // NAME.expected.json
}

// Find lists the incidents under the paths, by name. A path that holds none is an error.
func Find(paths ...string) ([]Incident, error) {
	var all []Incident
	for _, path := range paths {
		found, err := findUnder(filepath.Clean(path))
		if pathError, ok := errors.AsType[*fs.PathError](err); ok {
			return nil, fmt.Errorf("%s: %w", pathError.Path, pathError.Err)
		}
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("%s: there is no bundle in it; 'lagmortem ingest' makes one from loose files", path)
		}
		all = append(all, found...)
	}
	slices.SortFunc(all, func(a, b Incident) int { return strings.Compare(a.Name+" "+a.Evidence, b.Name+" "+b.Evidence) })
	// Each is found by both its files. The expectation can only suppose how ".zip" is spelt, and sorts last.
	return slices.CompactFunc(all, func(a, b Incident) bool { return a.Name == b.Name && strings.EqualFold(a.Evidence, b.Evidence) }), nil
}

func findUnder(root string) ([]Incident, error) {
	info, err := os.Stat(root)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() || exists(root+expectedSuffix) {
		return []Incident{incidentAt(root)}, nil
	}
	members, err := os.ReadDir(root)
	if err != nil {
		return nil, err
	}
	var found []Incident
	for _, member := range members {
		path := filepath.Join(root, member.Name())
		switch {
		case strings.HasPrefix(member.Name(), "."):
		case member.IsDir():
			inside, err := findUnder(path)
			if err != nil {
				return nil, err
			}
			found = append(found, inside...)
		case strings.EqualFold(filepath.Ext(path), ".zip"), strings.HasSuffix(path, expectedSuffix):
			found = append(found, incidentAt(path))
		}
	}
	return found, nil
}

// incidentAt takes the path of either of an incident's files.
func incidentAt(path string) Incident {
	name, isExpectation := strings.CutSuffix(path, expectedSuffix)
	if !isExpectation {
		if !exists(path + expectedSuffix) {
			name = strings.TrimSuffix(path, filepath.Ext(path))
		}
		return Incident{Name: name, Evidence: path, Expected: name + expectedSuffix}
	}
	if exists(name) && !exists(name+".zip") {
		return Incident{Name: name, Evidence: name, Expected: path}
	}
	return Incident{Name: name, Evidence: name + ".zip", Expected: path}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

var errNoExpectation = errors.New("there is no expectation")

// Expectation reads the incident's expectation file.
func (i Incident) Expectation() (Expectation, error) {
	text, err := os.ReadFile(i.Expected)
	if errors.Is(err, fs.ErrNotExist) {
		return Expectation{}, fmt.Errorf("%w; 'lagmortem replay --update' writes %s", errNoExpectation, i.Expected)
	}
	if err != nil {
		return Expectation{}, err
	}
	expected, err := ParseExpectation(text)
	if err != nil {
		return Expectation{}, fmt.Errorf("%s: %w", i.Expected, err)
	}
	return expected, nil
}
