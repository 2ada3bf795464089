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
)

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
