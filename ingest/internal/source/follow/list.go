package follow

import (
	"cmp"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/transform"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/ingest/internal/read/gc"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs"
	"github.com/lagmortem/lagmortem/ingest/internal/read/parse"
	"github.com/lagmortem/lagmortem/ingest/internal/read/sections"
	"github.com/lagmortem/lagmortem/ingest/internal/source/input"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// A family is a log's present file, followed by its rotated ones, newest first.
type family []input.File

// streamOf is the same for a log and its rotated files.
func streamOf(file string) string {
	return filepath.FromSlash(parse.Stream(bundle.Entry{Origin: filepath.ToSlash(file)}))
}

var packedEndings = []string{".gz", ".zst", ".bz2", ".xz", ".zip"}

// list finds the files under the arguments, by stream.
func (f *Logs) list() map[string]family {
	families := map[string]family{}
	add := func(place input.Place) {
		info, err := os.Stat(place.Path)
		if err == nil && info.Mode().IsRegular() && !slices.Contains(packedEndings, filepath.Ext(place.Path)) {
			key := streamOf(place.Path)
			if place.Named {
				key = place.Path
			}
			families[key] = append(families[key], input.File{Place: place, Modified: info.ModTime(), Size: info.Size()})
		}
	}
	excluded, _ := os.Stat(f.options.Exclude)
	for _, argument := range f.arguments {
		if info, err := os.Stat(argument.Path); err != nil || !info.IsDir() {
			argument.Path = filepath.Clean(argument.Path)
			add(argument)
			continue
		}
		_ = fs.WalkDir(os.DirFS(argument.Path), ".", func(name string, entry fs.DirEntry, err error) error {
			place := input.Place{Name: path.Join(argument.Name, name), Path: filepath.Join(argument.Path, name), Host: argument.Host}
			switch {
			case err != nil:
				f.passOver(place.Path, err.Error())
			case !entry.IsDir():
				if !strings.HasPrefix(entry.Name(), ".") {
					add(place)
				}
			case name != ".":
				if info, err := entry.Info(); err == nil && os.SameFile(info, excluded) {
					return fs.SkipDir
				}
			}
			return nil
		})
	}
	for key, files := range families {
		// A copy is newer than its log for a moment, so the name counts first.
		isRotated := func(file input.File) int { return min(1, len(file.Path)-len(key)) }
		slices.SortFunc(files, func(a, b input.File) int {
			return cmp.Or(cmp.Compare(isRotated(a), isRotated(b)), b.Modified.Compare(a.Modified), cmp.Compare(b.Path, a.Path))
		})
	}
	return families
}

// siblingsOf lists the files beside a log whose names start as its does, newest first. One may be its copy.
func siblingsOf(log string) []string {
	folder, name := filepath.Split(log)
	entries, _ := os.ReadDir(cmp.Or(folder, "."))
	var infos []fs.FileInfo
	for _, entry := range entries {
		if entry.Name() == name || !strings.HasPrefix(entry.Name(), strings.TrimSuffix(name, filepath.Ext(name))) {
			continue
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			infos = append(infos, info)
		}
	}
	slices.SortFunc(infos, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var paths []string
	for _, info := range infos {
		paths = append(paths, filepath.Join(folder, info.Name()))
	}
	return paths
}

// kindOf returns KindLog, KindGC for a GC log, or KindUnknown. It looks at both ends of a file,
// as a log may start with pages of class path, or with a hole.
func (f *Logs) kindOf(found input.File) (evidence.SourceKind, error) {
	file, err := open(found.Path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	kind := evidence.KindUnknown
	for _, offset := range []int64{0, max(found.Size-format.HeadSize, 0)} {
		part, err := io.ReadAll(transform.NewReader(io.NewSectionReader(file, offset, format.HeadSize), decoding(f.options.Encoding)))
		if err != nil {
			return "", err
		}
		text := strings.TrimLeft(string(part), "\x00")
		switch known := sections.Detect(text); {
		case known != nil && known.Name == gc.Log.Name:
			kind = evidence.KindGC // unless its end shows it to be a standard output that an application writes to as well
		case logs.HasRecords(text), known == nil && logs.Detect(text):
			return evidence.KindLog, nil
		}
	}
	return kind, nil
}
