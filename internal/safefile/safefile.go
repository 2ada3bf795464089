// Package safefile writes files so that a full disk or a kill never leaves
// half of one under its final name, and Ctrl-C leaves no temporary one.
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
	"regexp"
)

// Output is a file to be written.
type Output struct {
	Path    string
	Content func(io.Writer) error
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
		file, remove, err := createTemporary(temporaries[i], output.permissions())
		defer remove()
		if err == nil {
			err = output.writeTo(file, true)
		}
		if err != nil {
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
	probe, remove, err := createTemporary(temporaryName(path), 0o600)
	defer remove()
	if err != nil {
		return failure(path, err)
	}
	return probe.Close()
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

var temporaryNames = regexp.MustCompile(`^\.lagmortem-[A-Z2-7]{10}\.tmp$`)

// IsTemporary reports whether a file's name is one that Write uses meanwhile. A kill may leave such a file behind.
func IsTemporary(name string) bool { return temporaryNames.MatchString(name) }

func (o Output) publish(temporary string) error {
	if temporary != "" {
		return os.Rename(temporary, target(o.Path))
	}
	device, err := os.OpenFile(o.Path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return o.writeTo(device, false)
}

func (o Output) permissions() fs.FileMode {
	if replaced, err := os.Stat(o.Path); err == nil {
		return replaced.Mode().Perm() // a file that was kept from others stays so
	}
	return 0o666
}

func (o Output) writeTo(file *os.File, sync bool) (err error) {
	buffered := bufio.NewWriter(file)
	if err = o.Content(buffered); err == nil {
		err = buffered.Flush()
	}
	if err == nil && sync {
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
