// Package safefile writes files so that a full disk or a kill never leaves
// half of one under its final name.
package safefile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Output is a file to be written.
type Output struct {
	Path    string
	Content func(io.Writer) error
	Private bool // only its owner may read it
}

// Bytes is an output whose content is at hand.
func Bytes(path string, content []byte) Output {
	return Output{Path: path, Content: func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	}}
}

// Write writes every output under a temporary name, and renames them, in
// order, only when all are whole.
func Write(outputs ...Output) error {
	temporaries := make([]string, len(outputs))
	for i, output := range outputs {
		if isSpecial(output.Path) {
			continue
		}
		temporaries[i] = temporaryName(output.Path)
		defer os.Remove(temporaries[i])
		if err := output.writeTo(temporaries[i], os.O_CREATE|os.O_EXCL); err != nil {
			return failure(output.Path, err)
		}
	}
	for i, output := range outputs {
		if err := output.publish(temporaries[i]); err != nil {
			return failure(output.Path, err)
		}
	}
	return nil
}

// Check fails if Write could not create the file, so that long work is not done in vain.
func Check(path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return failure(path, errors.New("it is a folder"))
	}
	if isSpecial(path) {
		return nil
	}
	probe, err := os.Create(temporaryName(path))
	if err != nil {
		return failure(path, err)
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// isSpecial reports whether path is a device or a pipe, which a rename would replace.
func isSpecial(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

// target follows a link, so that the file behind it is replaced and the link stays.
func target(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

func temporaryName(path string) string {
	return filepath.Join(filepath.Dir(target(path)), ".lagmortem-"+rand.Text()[:10]+".tmp")
}

func (o Output) publish(temporary string) error {
	if temporary == "" {
		return o.writeTo(o.Path, 0)
	}
	return os.Rename(temporary, target(o.Path))
}

func (o Output) writeTo(path string, flags int) error {
	permissions := fs.FileMode(0o666)
	if o.Private {
		permissions = 0o600
	} else if replaced, err := os.Stat(o.Path); err == nil {
		permissions = replaced.Mode().Perm() // a file that was kept from others stays so
	}
	file, err := os.OpenFile(path, os.O_WRONLY|flags, permissions)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(file)
	if err = o.Content(buffered); err == nil {
		err = buffered.Flush()
	}
	if err == nil && flags&os.O_CREATE != 0 {
		err = file.Sync()
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	return err
}

// failure names the final file, where the system's error names the temporary one.
func failure(path string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	if linkError, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkError.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
