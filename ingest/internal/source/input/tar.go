package input

import (
	"archive/tar"
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/ingest/internal/spool"
)

// openTar streams a tar file's members. Those that are named like a bundle's
// are held until the end, as its manifest may come after its entries.
func (w *Walker) openTar(ctx context.Context, file File, depth int) error {
	held := newHeldMembers()
	defer held.data.Discard()
	streamErr := w.streamTar(ctx, file, held, depth)
	if Stops(streamErr) {
		return streamErr
	}
	archive, err := held.archive()
	if err == nil {
		err = w.visitZip(ctx, file.Place, archive, depth)
	}
	return cmp.Or(err, streamErr)
}

func (w *Walker) streamTar(ctx context.Context, file File, held *heldMembers, depth int) error {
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
		if held.wants(header) {
			err = held.add(header, w.watched(ctx, place.Name, archive))
		} else {
			err = w.open(ctx, File{Place: place, Modified: header.ModTime, Size: header.Size, Content: archive}, depth)
		}
		if err := w.settle(place, err); err != nil {
			return err
		}
	}
}

// heldMembers keeps members of a tar file as a zip file, which can be read in any order.
type heldMembers struct {
	data   spool.Spool
	writer *zip.Writer
}

func newHeldMembers() *heldMembers {
	held := &heldMembers{}
	held.writer = zip.NewWriter(&held.data)
	return held
}

func (h *heldMembers) wants(header *tar.Header) bool {
	_, isPart := bundle.FolderOf(cleanName(header.Name))
	return isPart && header.Size <= bundle.MaxSize-h.data.Size()
}

func (h *heldMembers) add(header *tar.Header, content io.Reader) error {
	member, err := h.writer.CreateHeader(&zip.FileHeader{Name: cleanName(header.Name), Modified: header.ModTime.UTC(), Method: zip.Store})
	if err == nil {
		_, err = io.Copy(member, content)
	}
	return err
}

func (h *heldMembers) archive() (*zip.Reader, error) {
	if err := h.writer.Close(); err != nil {
		return nil, err
	}
	return zip.NewReader(&h.data, h.data.Size())
}
