package safefile

import (
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestAFailureLeavesEverythingAsItWas(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := Write(Bytes("report.md", []byte("old"))); err != nil {
		t.Fatal(err)
	}
	fullDisk := Output{Path: "report.md", Content: func(w io.Writer) error {
		_, _ = io.WriteString(w, strings.Repeat("half", 10_000))
		if during, _ := os.ReadFile("report.md"); string(during) != "old" {
			t.Error("a kill at this point would leave half a file")
		}
		if files, _ := os.ReadDir("."); !IsTemporary(files[0].Name()) || IsTemporary("report.md") {
			t.Errorf("what a kill would leave is not known among %v", files)
		}
		return syscall.ENOSPC
	}}
	if err := Write(Bytes("picture.png", []byte("new")), fullDisk); err == nil || !strings.HasPrefix(err.Error(), "cannot write report.md: ") {
		t.Errorf("got %v", err)
	}
	left, _ := os.ReadDir(".")
	if after, _ := os.ReadFile("report.md"); len(left) != 1 || string(after) != "old" {
		t.Errorf("left %v, with %q", left, after)
	}
}

func TestAReplacedFileStaysPrivate(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("report.md", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	before, _ := os.Stat("report.md")
	if err := Write(Bytes("report.md", []byte("new"))); err != nil {
		t.Fatal(err)
	}
	if after, _ := os.Stat("report.md"); after.Mode() != before.Mode() {
		t.Errorf("the mode went from %v to %v", before.Mode(), after.Mode())
	}
}

func TestDevicesAreKnown(t *testing.T) {
	if !isSpecial(os.DevNull) || isSpecial(t.TempDir()) || isSpecial("safefile.go") {
		t.Error("a rename must replace files, and never a device")
	}
}
