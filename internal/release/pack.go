package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"time"
)

type file struct {
	name       string
	content    []byte
	executable bool
}

// packTar and packZip put the files in one folder, with a fixed time, so that a commit always gives the same bytes.
func packTar(folder string, files []file, modified time.Time) (file, error) {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressor)
	for _, f := range files {
		header := &tar.Header{Name: folder + "/" + f.name, Size: int64(len(f.content)), Mode: 0o644, ModTime: modified}
		if f.executable {
			header.Mode = 0o755
		}
		if err := archive.WriteHeader(header); err != nil {
			return file{}, err
		}
		if _, err := archive.Write(f.content); err != nil {
			return file{}, err
		}
	}
	err := errors.Join(archive.Close(), compressor.Close())
	return file{name: folder + ".tar.gz", content: packed.Bytes()}, err
}

func packZip(folder string, files []file, modified time.Time) (file, error) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, f := range files {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: folder + "/" + f.name, Method: zip.Deflate, Modified: modified})
		if err == nil {
			_, err = w.Write(f.content)
		}
		if err != nil {
			return file{}, err
		}
	}
	err := archive.Close()
	return file{name: folder + ".zip", content: packed.Bytes()}, err
}
