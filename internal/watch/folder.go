package watch

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/gofrs/flock"

	"github.com/lagmortem/lagmortem/internal/safefile"
)

const (
	lockName   = ".watch.lock"
	nameLayout = "watch-20060102T150405Z.zip"
	// abandonedAfter is when a temporary file can't be of a write that is still going on.
	abandonedAfter = time.Hour
)

// ownName matches the only files, besides abandoned temporary ones, that are ever deleted.
var ownName = regexp.MustCompile(`^(watch-\d{8}T\d{6}Z)\.(?:zip|html)$`)

// Limits say how much of the disk bundles may take.
type Limits struct {
	Count   int   // of bundles
	Size    int64 // of all bundles and reports
	MinFree int64
}

// A Folder is where bundles go. One watcher at a time has it.
type Folder struct {
	path   string
	limits Limits
	lock   *flock.Flock
	log    *Log
	named  time.Time // in the last bundle's name
}

// OpenFolder creates the folder if need be, and locks it.
func OpenFolder(path string, limits Limits, log *Log) (*Folder, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(path, 0o750); err != nil {
		return nil, err
	}
	f := &Folder{path: path, limits: limits, lock: flock.New(filepath.Join(path, lockName)), log: log}
	if locked, err := f.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("another lagmortem watch is using %s; stop it, or give another --dir", path)
	}
	if err := cmp.Or(f.checkRoom(0), safefile.Check(filepath.Join(path, nameLayout))); err != nil {
		log.Say("No bundle could be written now: %v", err)
	}
	return f, nil
}

// Close releases the lock.
func (f *Folder) Close() error { return f.lock.Close() }

// newBundle returns a path that no bundle has, and that sorts after the last one.
func (f *Folder) newBundle(at time.Time) string {
	if at.Sub(f.named) < time.Second {
		at = f.named.Add(time.Second)
	}
	for ; ; at = at.Add(time.Second) {
		path := filepath.Join(f.path, at.UTC().Format(nameLayout))
		if _, err := os.Lstat(path); err != nil {
			f.named = at
			return path
		}
	}
}

func reportOf(bundle string) string { return strings.TrimSuffix(bundle, ".zip") + ".html" }

// write writes one incident's files, and deletes the oldest bundles that they put over the limits.
func (f *Folder) write(files ...file) error {
	var size int64
	var outputs []safefile.Output
	for _, file := range files {
		size, outputs = size+int64(len(file.content)), append(outputs, safefile.Bytes(file.path, file.content))
	}
	if err := cmp.Or(os.MkdirAll(f.path, 0o750), f.checkRoom(size)); err != nil {
		return err
	}
	if err := safefile.Write(outputs...); err != nil {
		return err
	}
	f.prune(strings.TrimSuffix(filepath.Base(files[0].path), ".zip"))
	return nil
}

type file struct {
	path    string
	content []byte
}

func (f *Folder) checkRoom(size int64) error {
	free, err := freeSpace(f.path)
	if err == nil && f.limits.MinFree > 0 && free-size < f.limits.MinFree {
		return fmt.Errorf("writing would leave less than %s free on the disk of %s (--min-free)",
			humanize.Bytes(uint64(f.limits.MinFree)), f.path)
	}
	return nil
}

// list returns the watcher's own files by incident, and the temporary ones that a kill has left.
func (f *Folder) list() (incidents map[string][]fs.FileInfo, abandoned []fs.FileInfo) {
	incidents = map[string][]fs.FileInfo{}
	entries, _ := os.ReadDir(f.path)
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		if match := ownName.FindStringSubmatch(entry.Name()); match != nil {
			incidents[match[1]] = append(incidents[match[1]], info)
		} else if safefile.IsTemporary(entry.Name()) && time.Since(info.ModTime()) > abandonedAfter {
			abandoned = append(abandoned, info)
		}
	}
	return incidents, abandoned
}

// lastWritten is when the newest report was, or zero. A bundle without one was cut short, and starts no cooldown.
func (f *Folder) lastWritten() (last time.Time) {
	incidents, _ := f.list()
	for _, files := range incidents {
		for _, file := range files {
			if filepath.Ext(file.Name()) == ".html" && file.ModTime().After(last) {
				last = file.ModTime()
			}
		}
	}
	return last
}

// prune never deletes the current incident, even if that is over the limit by itself.
func (f *Folder) prune(current string) {
	incidents, doomed := f.list()
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(incidents)), func(name string) bool { return name == current })
	slices.Reverse(others)
	var size int64
	for count, name := range slices.Insert(others, 0, current) {
		for _, file := range incidents[name] {
			size += file.Size()
		}
		if count > 0 && (count >= f.limits.Count || size > f.limits.Size) {
			doomed = append(doomed, incidents[name]...)
		}
	}
	for _, file := range doomed {
		if err := os.Remove(filepath.Join(f.path, file.Name())); err != nil {
			f.log.Say("--keep: %v", err)
		} else {
			f.log.Say("Deleted %s (--keep)", file.Name())
		}
	}
}
