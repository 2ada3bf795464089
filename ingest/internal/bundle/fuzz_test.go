package bundle

import (
	"archive/zip"
	"io/fs"
	"reflect"
	"testing"
	"testing/fstest"
)

// Whatever is done to a manifest, the bundle is refused or holds the same evidence.
func FuzzManifest(f *testing.F) {
	archive, err := zip.OpenReader("../../testdata/format-1.zip")
	if err != nil {
		f.Fatal(err)
	}
	defer archive.Close()
	files := fstest.MapFS{}
	for _, file := range archive.File {
		data, err := fs.ReadFile(archive, file.Name)
		if err != nil {
			f.Fatal(err)
		}
		files[file.Name] = &fstest.MapFile{Data: data}
	}
	original, err := Read(files)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(files[manifestName].Data)
	f.Fuzz(func(t *testing.T, manifest []byte) {
		files[manifestName] = &fstest.MapFile{Data: manifest}
		if changed, err := Read(files); err == nil && !reflect.DeepEqual(changed, original) {
			t.Errorf("a changed manifest was accepted: %s", manifest)
		}
	})
}
