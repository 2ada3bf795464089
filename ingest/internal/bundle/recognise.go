package bundle

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"
)

// Is reports whether a zip file or a folder is a bundle, even a damaged one.
func Is(root fs.FS) bool {
	title, _, _ := strings.Cut(readme, ":")
	start, _ := readUpTo(root, manifestName, 100)
	about, _ := readUpTo(root, readmeName, 100)
	return strings.Contains(start, `"tool": "`+toolName+`"`) || strings.HasPrefix(about, title)
}

// StartsLikeOne reports whether the first bytes of a zip file are those of a bundle.
func StartsLikeOne(head []byte) bool {
	const firstNameAt = 30
	return len(head) > firstNameAt && bytes.HasPrefix(head[firstNameAt:], []byte(manifestName))
}

// Owns reports whether a name at the top of a folder belongs to the bundle that was unpacked there.
func Owns(name string) bool { return name == manifestName || name == readmeName || name == entryFolder }

// FolderOf returns the folder whose bundle would own the file at a clean, slash-separated path.
func FolderOf(name string) (folder string, ok bool) {
	folder = path.Dir(name)
	if path.Base(folder) == entryFolder && entryName.MatchString(path.Base(name)) {
		return path.Dir(folder), true
	}
	return folder, Owns(path.Base(name))
}

// entryName matches what entryPath ends in.
var entryName = regexp.MustCompile(`^\d{3,}-[\w.-]*\.(?:txt|jsonl)$`)

// CheckNothingAdded fails if a zipped bundle holds more than it was written with.
func CheckNothingAdded(root fs.FS) error {
	members, _ := fs.ReadDir(root, ".")
	for _, member := range members {
		if name := member.Name(); !Owns(name) && !isHidden(name) {
			return added(name)
		}
	}
	return nil
}

func isHidden(name string) bool { return strings.HasPrefix(name, ".") || name == "__MACOSX" }

func added(name string) error {
	return fmt.Errorf("%s was added after the bundle was written; give it as a path of its own", name)
}
