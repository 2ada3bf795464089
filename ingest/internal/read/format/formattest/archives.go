package formattest

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"io"
	"slices"
)

// Zip packs files, each given as a name and then its content.
func Zip(namesAndContents ...string) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for pair := range slices.Chunk(namesAndContents, 2) {
		w, _ := archive.Create(pair[0])
		_, _ = io.WriteString(w, pair[1])
	}
	archive.Close()
	return out.String()
}

// Tar is like Zip.
func Tar(namesAndContents ...string) string {
	var out bytes.Buffer
	archive := tar.NewWriter(&out)
	for pair := range slices.Chunk(namesAndContents, 2) {
		_ = archive.WriteHeader(&tar.Header{Name: pair[0], Size: int64(len(pair[1])), Mode: 0o600})
		_, _ = io.WriteString(archive, pair[1])
	}
	archive.Close()
	return out.String()
}
