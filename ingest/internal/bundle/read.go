package bundle

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/lagmortem/lagmortem/ingest/internal/packed"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// MaxSize limits a bundle's unpacked content, all of which is held in memory.
const MaxSize = 2e9

const maxManifestSize = 50e6

// Read reads a bundle and checks every entry against the manifest.
func Read(root fs.FS) (*Bundle, error) {
	text, err := readUpTo(root, manifestName, maxManifestSize)
	if err != nil {
		return nil, err
	}
	index, err := parseManifest(text)
	if err != nil {
		return nil, err
	}
	if err := checkIndex(root, index.Entries); err != nil {
		return nil, err
	}
	read := index.Bundle
	for _, stored := range index.Entries {
		if stored.Data, err = stored.read(root); err != nil {
			return nil, err
		}
		if checksum(stored.Data) != stored.SHA256 {
			return nil, errors.New(stored.Path + changed)
		}
		read.Entries = append(read.Entries, stored.Entry)
	}
	return &read, nil
}

func checkIndex(root fs.FS, entries []storedEntry) error {
	listed := map[string]bool{}
	var total int64
	for _, stored := range entries {
		if stored.Size < 0 || stored.Size > MaxSize-total {
			return fmt.Errorf("the bundle unpacks to more than the limit of %s", humanize.Bytes(MaxSize))
		}
		total += stored.Size
		listed[stored.Path] = true
	}
	members, _ := fs.ReadDir(root, entryFolder)
	for _, member := range members {
		if name := path.Join(entryFolder, member.Name()); !listed[name] && !isHidden(member.Name()) {
			return added(name)
		}
	}
	return nil
}

// read packs tables and dumps, which are parsed piece by piece.
func (e storedEntry) read(root fs.FS) (data packed.Text, err error) {
	inPieces := slices.Contains(e.Kinds, evidence.KindGroupTable) || slices.Contains(e.Kinds, evidence.KindThreadDump)
	if e.Form != Text || !inPieces {
		text, err := readUpTo(root, e.Path, e.Size+1)
		return packed.Of(text), err
	}
	err = withFile(root, e.Path, func(file fs.File) (err error) {
		data, err = packed.Read(io.LimitReader(file, e.Size+1))
		return err
	})
	return data, err
}

func readUpTo(root fs.FS, name string, limit int64) (string, error) {
	var text strings.Builder
	err := withFile(root, name, func(file fs.File) error {
		if info, err := file.Stat(); err == nil {
			text.Grow(int(max(0, min(info.Size(), limit))))
		}
		_, err := io.Copy(&text, io.LimitReader(file, limit))
		return err
	})
	if err != nil {
		return "", err
	}
	return text.String(), nil
}

func withFile(root fs.FS, name string, read func(fs.File) error) error {
	file, err := root.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is missing from the bundle", name)
	}
	if err == nil {
		defer file.Close()
		err = read(file)
	}
	if err != nil {
		return fmt.Errorf("%s is damaged: %w", name, err)
	}
	return nil
}
