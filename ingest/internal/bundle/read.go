package bundle

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/dustin/go-humanize"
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
		if stored.Data, err = readUpTo(root, stored.Path, stored.Size+1); err != nil {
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

func readUpTo(root fs.FS, name string, limit int64) (string, error) {
	file, err := root.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s is missing from the bundle", name)
	}
	var text strings.Builder
	if err == nil {
		defer file.Close()
		if info, err := file.Stat(); err == nil {
			text.Grow(int(max(0, min(info.Size(), limit))))
		}
		_, err = io.Copy(&text, io.LimitReader(file, limit))
	}
	if err != nil {
		return "", fmt.Errorf("%s is damaged: %w", name, err)
	}
	return text.String(), nil
}
