package input

import (
	"bufio"
	"compress/bzip2"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
)

type container int

const (
	plain container = iota
	gzipped
	zstandard
	bzipped
	zipArchive
	tarArchive
)

const (
	tarMagicAt = 257
	magicSize  = 512
	// zstdWindow is what `zstd --long` needs. A frame may ask for gigabytes.
	zstdWindow = 128 << 20
)

func containerOf(head string) container {
	switch {
	case strings.HasPrefix(head, "\x1f\x8b"):
		return gzipped
	case strings.HasPrefix(head, "\x28\xb5\x2f\xfd"), strings.HasPrefix(head, "\x50\x2a\x4d\x18"):
		return zstandard
	case strings.HasPrefix(head, "BZh") && strings.Index(head, "1AY&SY") == len("BZh9"):
		return bzipped
	case strings.HasPrefix(head, "PK\x03\x04"), strings.HasPrefix(head, "PK\x05\x06"):
		return zipArchive
	case len(head) == magicSize && strings.HasPrefix(head[tarMagicAt:], "ustar") && strings.Contains(head, "\x00"):
		return tarArchive
	}
	return plain
}

// open takes one container off the file, or visits it if it has none.
func (w *Walker) open(ctx context.Context, file File, depth int) error {
	source := file.Content
	// Reads larger than the buffer pass straight through it.
	buffered := bufio.NewReaderSize(source, magicSize)
	head, err := buffered.Peek(magicSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	file.Content = buffered
	kind := containerOf(string(head))
	if kind == plain {
		file.Content = w.watched(ctx, file.Name, buffered)
		if disk, ok := source.(onDisk); ok {
			file.Ahead = disk
		}
		return w.Visitor.File(file)
	}
	if depth == w.Limits.Nesting {
		return fmt.Errorf("archives are nested deeper than the limit of %d", w.Limits.Nesting)
	}
	switch kind {
	case zipArchive:
		return w.openZip(ctx, file, source, bundle.StartsLikeOne(head), depth+1)
	case tarArchive:
		return w.openTar(ctx, file, depth+1)
	}
	return w.decompress(ctx, file, kind, depth+1)
}

func (w *Walker) decompress(ctx context.Context, file File, kind container, depth int) error {
	packed := bufio.NewReaderSize(file.Content, 256<<10)
	switch kind {
	case gzipped:
		reader, err := gzip.NewReader(packed)
		if err != nil {
			return err
		}
		if reader.ModTime.Unix() > 0 {
			file.Modified = reader.ModTime
		}
		file.Content = reader
	case zstandard:
		reader, err := zstd.NewReader(packed, zstd.WithDecoderMaxWindow(zstdWindow))
		if err != nil {
			return err
		}
		defer reader.Close()
		file.Content = reader
	default:
		file.Content = bzip2.NewReader(packed)
	}
	file.Content, file.Size = w.unpacking(file.Content), 0
	return w.open(ctx, file, depth)
}

// member is the place of an archive's member. Its name is only ever a label.
func (w *Walker) member(archive Place, name string) Place {
	if w.alone && archive.Named {
		archive.Name = ""
	}
	return archive.inside(cleanName(name))
}

// cleanName makes a member's name a relative path with slashes.
func cleanName(name string) string {
	return path.Clean("/" + strings.ToValidUTF8(strings.ReplaceAll(name, `\`, "/"), "\ufffd"))[1:]
}
