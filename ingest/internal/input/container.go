package input

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"compress/bzip2"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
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
	return archive.inside(path.Clean("/" + strings.ToValidUTF8(strings.ReplaceAll(name, `\`, "/"), "\ufffd"))[1:])
}

func (w *Walker) openTar(ctx context.Context, file File, depth int) error {
	archive := tar.NewReader(file.Content)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := errors.Join(w.countFiles(1), w.checkUnpacked(uint64(header.Size))); err != nil {
			return err
		}
		if header.Typeflag != tar.TypeReg && header.Typeflag != tar.TypeGNUSparse || isLitter(header.Name) {
			continue
		}
		place := w.member(file.Place, header.Name)
		if err := w.settle(place, w.open(ctx, File{place, header.ModTime, header.Size, archive}, depth)); err != nil {
			return err
		}
	}
}

func (w *Walker) openZip(ctx context.Context, file File, source io.Reader, isBundle bool, depth int) error {
	archive, err := w.readZipIndex(file, source)
	if errors.Is(err, zip.ErrFormat) && isBundle {
		return file.Refuse(errors.New("the bundle is cut off: the end of the zip file is missing"))
	}
	if errors.Is(err, zip.ErrFormat) {
		return errors.New("the zip file is cut off or damaged")
	}
	if err != nil {
		return err
	}
	if slices.ContainsFunc(archive.File, marksPackage) {
		return errors.New("a program or an office document, not evidence")
	}
	if err := w.admit(archive); err != nil {
		return err
	}
	if root, ok := bundleIn(archive); ok {
		if err := bundle.CheckNothingAdded(root); err != nil {
			return file.Refuse(err)
		}
		return w.Visitor.Bundle(file.Place, root)
	}
	for _, member := range archive.File {
		if !member.Mode().IsRegular() || isLitter(member.Name) {
			continue
		}
		place := w.member(file.Place, member.Name)
		if err := w.settle(place, w.openZipMember(ctx, place, member, depth)); err != nil {
			return err
		}
	}
	return nil
}

func (w *Walker) readZipIndex(file File, source io.Reader) (*zip.Reader, error) {
	if disk, ok := source.(onDisk); ok {
		return zip.NewReader(disk, disk.size)
	}
	held, err := io.ReadAll(io.LimitReader(file.Content, w.Limits.HeldZip+1))
	if err != nil {
		return nil, err
	}
	if int64(len(held)) > w.Limits.HeldZip {
		return nil, fmt.Errorf("a zip file inside an archive or a pipe is over the limit of %s; save it as a file",
			humanize.Bytes(uint64(w.Limits.HeldZip)))
	}
	return zip.NewReader(bytes.NewReader(held), int64(len(held)))
}

// admit checks the limits from the index. The zip reader holds each member to its stated size.
func (w *Walker) admit(archive *zip.Reader) error {
	for _, member := range archive.File {
		if err := w.checkUnpacked(member.UncompressedSize64); err != nil {
			return err
		}
		w.unpacked += member.UncompressedSize64
	}
	return w.countFiles(len(archive.File))
}

func marksPackage(member *zip.File) bool {
	return member.Name == "META-INF/MANIFEST.MF" || member.Name == "[Content_Types].xml"
}

// bundleIn finds a bundle in a zip, also one that was unpacked and zipped again with its folder.
func bundleIn(archive *zip.Reader) (fs.FS, bool) {
	if bundle.Is(archive) {
		return archive, true
	}
	top, _ := fs.ReadDir(archive, ".")
	top = slices.DeleteFunc(top, func(entry fs.DirEntry) bool { return isLitter(entry.Name()) })
	if len(top) != 1 || !top[0].IsDir() {
		return nil, false
	}
	folder, err := fs.Sub(archive, top[0].Name())
	return folder, err == nil && bundle.Is(folder)
}

func (w *Walker) openZipMember(ctx context.Context, place Place, member *zip.File, depth int) error {
	const encrypted = 0x1
	if member.Flags&encrypted != 0 {
		return errors.New("it is encrypted; unpack the zip file first")
	}
	content, err := member.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	file := File{Place: place, Size: int64(member.UncompressedSize64), Content: content}
	// Writers that know no time store the zip format's earliest.
	if member.Modified.Year() > 1980 {
		file.Modified = member.Modified
	}
	return w.open(ctx, file, depth)
}
