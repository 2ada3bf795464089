package input

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/internal/userfile"
)

// StandardInput is the path that stands for standard input.
const StandardInput = "-"

// found is a PATH or HOST=PATH, or a file or unpacked bundle in its folders.
type found struct {
	Place
	info fs.FileInfo // nil for standard input
}

// Check fails if a path does not exist, without reading anything.
func Check(paths []string) error {
	_, err := resolve(paths)
	return err
}

// Places names the arguments as a Walker would, without reading anything. It fails if a path does not exist.
func Places(paths []string) ([]Place, error) {
	arguments, err := resolve(paths)
	places := make([]Place, len(arguments))
	for i, argument := range arguments {
		places[i] = argument.Place
	}
	return places, err
}

func resolve(paths []string) ([]found, error) {
	var arguments []found
	for _, text := range paths {
		host, file := userfile.SplitHost(text)
		next := found{Place: Place{Path: file, Host: host, Named: true}}
		if file != StandardInput {
			info, err := os.Stat(file)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", file, withoutPath(err))
			}
			next.info = info
		}
		if !slices.ContainsFunc(arguments, func(a found) bool { return a.Place == next.Place }) {
			arguments = append(arguments, next)
		}
	}
	// A file that two arguments lead to is read under the first, so one with a host comes first.
	slices.SortFunc(arguments, func(a, b found) int { return cmp.Or(cmp.Compare(b.Host, a.Host), cmp.Compare(a.Path, b.Path)) })
	nameArguments(arguments)
	return arguments, nil
}

// withoutPath drops the operation and path from an error whose file is named anyway.
func withoutPath(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}

// nameArguments gives each argument as much of its folder as tells it from the
// others, so that a bundle says little about the machine that it was made on.
func nameArguments(arguments []found) {
	var folders []string
	for _, a := range arguments {
		if a.info != nil && !slices.Contains(folders, a.folder()) {
			folders = append(folders, a.folder())
		}
	}
	for i, a := range arguments {
		switch {
		case a.info == nil:
			arguments[i].Name, arguments[i].Path = "stdin", "stdin"
		case a.info.IsDir():
			arguments[i].Name = shortestLabel(a.folder(), folders)
		default:
			arguments[i].Name = path.Join(shortestLabel(a.folder(), folders), filepath.Base(a.Path))
		}
	}
}

func (a found) folder() string {
	folder := a.Path
	if !a.info.IsDir() {
		folder = filepath.Dir(folder)
	}
	return filepath.ToSlash(filepath.Clean(folder))
}

// shortestLabel is the fewest last elements of folder that no other folder ends with.
func shortestLabel(folder string, folders []string) string {
	if len(folders) == 1 || folder == "." {
		return ""
	}
	elements := strings.Split(strings.Trim(folder, "/"), "/")
	for start := len(elements) - 1; start > 0; start-- {
		label := path.Join(elements[start:]...)
		shared := func(other string) bool { return other != folder && strings.HasSuffix("/"+other, "/"+label) }
		if !slices.ContainsFunc(folders, shared) {
			return label
		}
	}
	return path.Join(elements...)
}
