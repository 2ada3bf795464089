package follow

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
)

const (
	chunkSize = 64 << 10
	// markSize is how many of the bytes last read tell a log from another. They hold a line's time, or several.
	markSize = 512
)

// A tail is how far a log has been read. It knows the log by its content, as a rotation may rename, copy or empty the file.
type tail struct {
	file   *os.File
	info   os.FileInfo
	offset int64
	mark   []byte // the bytes just before offset
}

// open lets the file be renamed and deleted while it is held, which on Windows os.Open does not.
func open(path string) (*os.File, error) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	return os.OpenInRoot(filepath.Dir(target), filepath.Base(target))
}

// hold lets go of the file before.
func (t *tail) hold(file *os.File) {
	t.close()
	t.file = file
	t.info, _ = file.Stat() // Without it, the file is known by its content alone.
}

func (t *tail) isOf(file *os.File) bool {
	info, _ := file.Stat()
	return os.SameFile(t.info, info)
}

// continuesIn reports whether a file has what was last read, where it was read.
func (t *tail) continuesIn(file *os.File) bool {
	found := make([]byte, len(t.mark))
	n, _ := file.ReadAt(found, t.offset-int64(len(found)))
	return bytes.Equal(found[:n], t.mark)
}

// readOn copies from the offset to where the file ends now, so that a flood can't hold it for ever.
func (t *tail) readOn(file *os.File, to io.Writer) error {
	info, err := file.Stat()
	if err != nil || info.Size() <= t.offset {
		return err
	}
	buffer := make([]byte, min(info.Size()-t.offset, chunkSize))
	for t.offset < info.Size() {
		n, err := file.ReadAt(buffer, t.offset)
		text := buffer[:n]
		// A writer that does not append leaves a hole of zeros in a file that was emptied.
		if len(t.mark) == 0 {
			text = bytes.TrimLeft(text, "\x00")
		}
		t.offset, t.mark = t.offset+int64(n), append(t.mark, text[max(len(text)-markSize, 0):]...)
		t.mark = t.mark[max(len(t.mark)-markSize, 0):]
		if _, err := to.Write(text); err != nil {
			return err
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// finishIn reads the rest from the first of the files that continues the log, and reports whether one did.
func (t *tail) finishIn(paths []string, to io.Writer) bool {
	for _, path := range paths {
		file, err := open(path)
		if err != nil {
			continue
		}
		finished := t.continuesIn(file) && t.readOn(file, to) == nil
		if file.Close(); finished {
			return true
		}
	}
	return false
}

func (t *tail) rewind() { t.offset, t.mark = 0, nil }

func (t *tail) close() {
	if t.file != nil {
		t.file.Close()
	}
}
