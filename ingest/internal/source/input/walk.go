package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
)

// Walker finds the files under a set of paths.
type Walker struct {
	Visitor  Visitor
	Limits   Limits
	Stdin    io.Reader
	Progress func(file string, totalBytes int64) // may be nil

	alone    bool // there is one argument, so names need not mention it
	files    int
	unpacked uint64
	read     int64
	listed   map[string]bool // by real path: links and overlapping arguments lead to a file twice
}

// Walk visits everything under the paths. It lists all folders before it reads
// a file, so that a missing path or too many files are refused at once.
func (w *Walker) Walk(ctx context.Context, paths []string) error {
	arguments, err := resolve(paths)
	if err != nil {
		return err
	}
	w.alone, w.listed = len(arguments) == 1, map[string]bool{}
	var all []found
	for _, a := range arguments {
		if all, err = w.list(all, a); err != nil {
			return fmt.Errorf("%s: %w", a.Path, err)
		}
	}
	for _, next := range all {
		if err := w.settle(next.Place, w.visit(ctx, next)); err != nil {
			return fmt.Errorf("%s: %w", next.Path, err)
		}
	}
	return nil
}

// settle returns an error that ends the walk, and hands any other to the visitor.
func (w *Walker) settle(place Place, err error) error {
	if Stops(err) {
		return err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("it is cut off")
	}
	if err != nil {
		w.Visitor.Failed(place, withoutPath(err))
	}
	return nil
}

func (w *Walker) list(all []found, next found) ([]found, error) {
	switch {
	case next.info == nil:
		return append(all, next), nil
	case w.seenBefore(next.Path):
		return all, nil
	case next.info.IsDir():
		return w.listFolder(all, next)
	case !next.info.Mode().IsRegular() && !next.Named:
		w.Visitor.Failed(next.Place, errors.New("not a regular file"))
		return all, nil
	}
	return append(all, next), w.countFiles(1)
}

func (w *Walker) seenBefore(file string) bool {
	if absolute, err := filepath.Abs(file); err == nil {
		file = absolute
	}
	if target, err := filepath.EvalSymlinks(file); err == nil {
		file = target
	}
	seen := w.listed[file]
	w.listed[file] = true
	return seen
}

func (w *Walker) listFolder(all []found, folder found) ([]found, error) {
	members, err := os.ReadDir(folder.Path)
	if err != nil {
		return all, w.settle(folder.Place, err)
	}
	unpackedBundle := bundle.Is(os.DirFS(folder.Path))
	if unpackedBundle {
		all = append(all, folder)
	}
	for _, member := range members {
		if isLitter(member.Name()) || unpackedBundle && bundle.Owns(member.Name()) {
			continue
		}
		place := folder.inside(member.Name())
		place.Path = filepath.Join(folder.Path, member.Name())
		info, err := os.Stat(place.Path)
		if err != nil {
			w.Visitor.Failed(place, withoutPath(err))
			continue
		}
		if all, err = w.list(all, found{place, info}); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// isLitter reports whether a slash-separated name is what file managers and version control leave behind.
func isLitter(name string) bool {
	for element := range strings.SplitSeq(name, "/") {
		switch element {
		case ".git", ".DS_Store", "__MACOSX", "Thumbs.db":
			return true
		}
		if strings.HasPrefix(element, "._") {
			return true
		}
	}
	return false
}

func (w *Walker) visit(ctx context.Context, next found) error {
	if next.info == nil {
		return w.open(ctx, File{Place: next.Place, Content: w.Stdin}, 0)
	}
	if next.info.IsDir() {
		return w.Visitor.Bundle(next.Place, os.DirFS(next.Path))
	}
	content, err := os.Open(next.Path)
	if err != nil {
		return err
	}
	defer content.Close()
	file := File{Place: next.Place, Content: content}
	if next.info.Mode().IsRegular() {
		file.Modified, file.Size = next.info.ModTime(), next.info.Size()
		file.Content = onDisk{content, next.info.Size()}
	}
	return w.open(ctx, file, 0)
}

// onDisk is content that a zip reader can jump about in.
type onDisk struct {
	*os.File
	size int64
}
