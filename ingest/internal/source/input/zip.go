package input

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/ingest/internal/spool"
)

func (w *Walker) openZip(ctx context.Context, file File, source io.Reader, isBundle bool, depth int) error {
	var held spool.Spool
	defer held.Discard()
	archive, err := w.readZipIndex(ctx, file, source, &held)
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
	if bundle.Is(archive) {
		if err := bundle.CheckNothingAdded(archive); err != nil {
			return file.Refuse(err)
		}
	}
	return w.visitZip(ctx, file.Place, archive, depth)
}

// visitZip visits the bundles that were unpacked into an archive's folders, and then all other members.
func (w *Walker) visitZip(ctx context.Context, within Place, archive *zip.Reader, depth int) error {
	bundles := bundlesIn(archive)
	for _, folder := range slices.Sorted(maps.Keys(bundles)) {
		place := within
		if folder != "." {
			place = w.member(within, folder)
		}
		if err := w.settle(place, w.Visitor.Bundle(place, bundles[folder])); err != nil {
			return err
		}
	}
	for _, member := range archive.File {
		folder, isPart := bundle.FolderOf(cleanName(member.Name))
		// Windows ends a folder's name with a backslash, which the zip reader takes for a file's.
		isFile := member.Mode().IsRegular() && !strings.HasSuffix(member.Name, `\`)
		if !isFile || isLitter(member.Name) || isPart && bundles[folder] != nil {
			continue
		}
		place := w.member(within, member.Name)
		if err := w.settle(place, w.openZipMember(ctx, place, member, depth)); err != nil {
			return err
		}
	}
	return nil
}

// readZipIndex copies a zip file to held unless it is on disk, as its index is at its end.
func (w *Walker) readZipIndex(ctx context.Context, file File, source io.Reader, held *spool.Spool) (*zip.Reader, error) {
	if disk, ok := source.(onDisk); ok {
		return w.newZipReader(disk, disk.size)
	}
	if file.Size <= w.Limits.HeldZip {
		if _, err := io.Copy(held, io.LimitReader(w.watched(ctx, file.Name, file.Content), w.Limits.HeldZip+1)); err != nil {
			return nil, err
		}
	}
	if max(file.Size, held.Size()) > w.Limits.HeldZip {
		return nil, fmt.Errorf("a zip file inside an archive or a pipe is over the limit of %s; save it as a file",
			humanize.Bytes(uint64(w.Limits.HeldZip)))
	}
	return w.newZipReader(held, held.Size())
}

// newZipReader gives up on an index of far too many files, all of which the reader would hold before they can be counted.
func (w *Walker) newZipReader(content io.ReaderAt, size int64) (*zip.Reader, error) {
	const readTwice = 2000 // entries, in the search for the index's end
	index := &indexGuard{ReaderAt: content, most: w.Limits.Files + readTwice}
	archive, err := zip.NewReader(index, size)
	if index.done = true; index.entries > index.most {
		return nil, w.countFiles(index.entries)
	}
	return archive, err
}

// indexGuard counts the entries of a zip file's index as they are read.
type indexGuard struct {
	io.ReaderAt
	entries, most int
	done          bool
}

func (g *indexGuard) ReadAt(p []byte, offset int64) (int, error) {
	n, err := g.ReaderAt.ReadAt(p, offset)
	if !g.done {
		if g.entries += bytes.Count(p[:n], []byte("PK\x01\x02")); g.entries > g.most {
			return 0, zip.ErrFormat
		}
	}
	return n, err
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

// bundlesIn returns the bundles in an archive by their folders, where "." is its top.
func bundlesIn(archive *zip.Reader) map[string]fs.FS {
	bundles, tried := map[string]fs.FS{}, map[string]bool{}
	for _, member := range archive.File {
		folder, isPart := bundle.FolderOf(cleanName(member.Name))
		if !isPart || tried[folder] || isLitter(member.Name) {
			continue
		}
		tried[folder] = true
		if root, err := fs.Sub(archive, folder); err == nil && bundle.Is(root) {
			bundles[folder] = root
		}
	}
	return bundles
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
