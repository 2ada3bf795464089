package bundle

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"fmt"
	"io"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/klauspost/compress/flate"

	"github.com/lagmortem/lagmortem/ingest/internal/packed"
	"github.com/lagmortem/lagmortem/internal/version"
)

//go:embed README.txt
var readme string

// Write writes the bundle as a zip file, and returns its size. The same bundle always gives the same bytes.
func (b *Bundle) Write(w io.Writer) (int64, error) {
	var size counter
	err := b.write(io.MultiWriter(w, &size))
	return int64(size), err
}

func (b *Bundle) write(w io.Writer) error {
	index := manifest{Tool: toolName, Format: b.format(), ToolVersion: version.String(), Bundle: *b, Entries: []storedEntry{}}
	// The entries are compressed first, as the manifest has their checksums.
	entries, err := b.zipEntries(&index)
	if err != nil {
		return err
	}
	text, err := index.marshal()
	if err != nil {
		return err
	}
	archive := zip.NewWriter(w)
	archive.RegisterCompressor(zip.Deflate, newCompressor())
	// The manifest is first, so that even a cut-off bundle is known for one.
	if err := add(archive, manifestName, packed.Of(text)); err != nil {
		return err
	}
	if err := add(archive, readmeName, packed.Of(readme)); err != nil {
		return err
	}
	for _, file := range entries.File {
		if err := archive.Copy(file); err != nil {
			return err
		}
	}
	return archive.Close()
}

// zipEntries also lists them in the index.
func (b *Bundle) zipEntries(index *manifest) (*zip.Reader, error) {
	var zipped bytes.Buffer
	archive := zip.NewWriter(&zipped)
	archive.RegisterCompressor(zip.Deflate, newCompressor())
	for i, entry := range b.Entries {
		stored, err := addEntry(archive, storedEntry{Path: entryPath(i, entry), Entry: entry})
		if err != nil {
			return nil, err
		}
		index.Entries = append(index.Entries, stored)
	}
	if err := archive.Close(); err != nil {
		return nil, err
	}
	return zip.NewReader(bytes.NewReader(zipped.Bytes()), int64(zipped.Len()))
}

func addEntry(archive *zip.Writer, stored storedEntry) (storedEntry, error) {
	if stored.Produce == nil {
		sum := make(chan string, 1)
		go func(data packed.Text) { sum <- checksum(data) }(stored.Data)
		err := add(archive, stored.Path, stored.Data)
		stored.Size, stored.SHA256 = int64(stored.Data.Len()), <-sum
		return stored, err
	}
	w, err := create(archive, stored.Path)
	if err != nil {
		return stored, err
	}
	var size counter
	hash := sha256.New()
	err = stored.Produce(io.MultiWriter(w, hash, &size))
	stored.Size, stored.SHA256 = int64(size), hex.EncodeToString(hash.Sum(nil))
	return stored, err
}

// ZippedSize is how many bytes data takes up in a bundle.
func ZippedSize(data packed.Text) int64 {
	var size counter
	compressor, _ := newCompressor()(&size)
	_, _ = data.WriteTo(compressor) // a counter does not fail
	compressor.Close()
	return int64(size)
}

// ZipsInto reports whether all that write writes takes up at most limit bytes in a bundle.
// It holds none of it, and fails the writes once they are past the limit.
func ZipsInto(limit int64, write func(io.Writer) error) bool {
	compressor, _ := newCompressor()(&budget{limit})
	return write(compressor) == nil && compressor.Close() == nil
}

type budget struct{ left int64 }

func (b *budget) Write(p []byte) (int, error) {
	if b.left -= int64(len(p)); b.left < 0 {
		return 0, io.ErrShortWrite
	}
	return len(p), nil
}

// newCompressor returns a compressor that serves one entry after another, as making one costs a megabyte.
func newCompressor() zip.Compressor {
	compressor, err := flate.NewWriter(nil, flate.DefaultCompression)
	return func(w io.Writer) (io.WriteCloser, error) {
		compressor.Reset(w)
		return compressor, err
	}
}

type counter int64

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}

// zipEpoch is the earliest time that a zip file can hold. A real one would change the bytes.
var zipEpoch = time.Date(1980, time.January, 1, 0, 0, 0, 0, time.UTC)

func create(archive *zip.Writer, name string) (io.Writer, error) {
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: zipEpoch}
	header.SetMode(0o644)
	return archive.CreateHeader(header)
}

func add(archive *zip.Writer, name string, data packed.Text) error {
	w, err := create(archive, name)
	if err != nil {
		return err
	}
	_, err = data.WriteTo(w)
	return err
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9._-]+`)

// entryPath is a name that unpacks on any system.
func entryPath(index int, entry Entry) string {
	const longest = 60
	name := unsafeInName.ReplaceAllString(path.Base(entry.Origin), "_")
	extension := ".jsonl"
	if entry.Form == Text || entry.Form == Settings {
		extension = ".txt"
	}
	name = strings.TrimSuffix(name[:min(len(name), longest)], extension)
	return fmt.Sprintf("%s/%03d-%s%s", entryFolder, index+1, name, extension)
}
