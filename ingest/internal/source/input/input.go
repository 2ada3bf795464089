// Package input turns the paths that a user gives into a series of plain
// files and bundles. It opens folders, archives and compressed files, knows
// them by their content, and leaves nothing on disk.
package input

import (
	"io"
	"io/fs"
	"time"
)

// Place says where something was found.
type Place struct {
	Name string // short, slash-separated, and how reports refer to it
	Path string // as the user would write it, through any archives
	Host string // from HOST=PATH
	// Named means that the user gave this very file, not a folder or archive that holds it.
	Named bool
}

// File is a file with every container taken off.
type File struct {
	Place
	Modified time.Time // zero if unknown
	Size     int64     // 0 if unknown
	Content  io.Reader // valid until the Visitor returns
	// Ahead looks at any part of Content without reading it. It is nil unless that lies on disk as it is.
	Ahead io.ReaderAt
}

// Fetched is a file that a server gave, or the reason why it gave none.
type Fetched struct {
	Name    string // slash-separated
	Content string
	Err     error
}

// Visitor receives what a Walker finds. An error from File or Bundle is passed
// on to Failed, unless it ends the walk.
type Visitor interface {
	File(File) error
	Bundle(Place, fs.FS) error
	Failed(Place, error)
}

// inside is the place of a folder's or archive's member.
func (p Place) inside(member string) Place {
	name := member
	if p.Name != "" {
		name = p.Name + "/" + member
	}
	return Place{Name: name, Path: p.Path + "/" + member, Host: p.Host}
}

// Refuse makes an error end the walk if the user named this very file.
func (p Place) Refuse(err error) error {
	if p.Named {
		return Stop(err)
	}
	return err
}
