package spool

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func useTemporaryFolder(t *testing.T, folder string) {
	t.Setenv("TMPDIR", folder)
	t.Setenv("TMP", folder)
}

func TestWhatGoesToDiskIsEncryptedAndNameless(t *testing.T) {
	folder := t.TempDir()
	useTemporaryFolder(t, folder)
	const secret = "password=SECRET1 "
	text := bytes.Repeat([]byte(secret), inMemory/len(secret)+100_000)
	var s Spool
	for part := range slices.Chunk(text, 999_999) {
		if _, err := s.Write(part); err != nil {
			t.Fatal(err)
		}
		for _, offset := range []int64{0, 7, s.Size() - 100} {
			got := make([]byte, 100)
			if _, err := s.ReadAt(got, offset); err != nil || !bytes.Equal(got, text[offset:][:100]) {
				t.Fatalf("at %d of %d: %q, %v", offset, s.Size(), got, err)
			}
		}
	}
	stored, err := io.ReadAll(io.NewSectionReader(s.file, 0, s.Size()))
	if err != nil || len(stored) != len(text) || bytes.Contains(stored, []byte(secret)) {
		t.Errorf("the file holds %d bytes: %.40q, %v", len(stored), stored, err)
	}
	if runtime.GOOS == "windows" {
		s.Discard()
	}
	defer s.Discard()
	if left, err := os.ReadDir(folder); len(left) > 0 || err != nil {
		t.Errorf("left %v, %v", left, err)
	}
}

func TestOnlyMuchNeedsATemporaryFolder(t *testing.T) {
	useTemporaryFolder(t, filepath.Join(t.TempDir(), "missing"))
	var s Spool
	if _, err := s.Write(make([]byte, inMemory)); err != nil {
		t.Error(err)
	}
	if _, err := s.Write([]byte{0}); err == nil || !strings.Contains(err.Error(), "set TMPDIR") {
		t.Errorf("got %v", err)
	}
}
