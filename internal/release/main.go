// Release builds lagmortem for every platform: one archive each, with the
// licence notices of what is linked in, and a file of checksums.
//
//	go run ./internal/release [FOLDER]
//
// Run it in the repository's root. The version is the commit's tag, or else a
// pseudo-version that names the commit. FOLDER is dist by default.
package main

import (
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

type target struct{ os, arch string }

var targets = []target{
	{"linux", "amd64"}, {"linux", "arm64"}, {"darwin", "amd64"}, {"darwin", "arm64"}, {"windows", "amd64"}, {"windows", "arm64"},
}

func main() {
	log.SetFlags(0)
	folder := "dist"
	if len(os.Args) > 2 || len(os.Args) == 2 && strings.HasPrefix(os.Args[1], "-") {
		log.Fatal("usage: go run ./internal/release [FOLDER]")
	} else if len(os.Args) == 2 {
		folder = os.Args[1]
	}
	if err := release(folder); err != nil {
		log.Fatal("release: ", err)
	}
}

func release(folder string) error {
	// Nothing is written until all is built: a new file in the repository would mark the later builds as dirty.
	var archives []file
	var sums strings.Builder
	for _, t := range targets {
		archive, err := t.archive()
		if err != nil {
			return fmt.Errorf("%s/%s: %w", t.os, t.arch, err)
		}
		log.Println("built", archive.name)
		archives = append(archives, archive)
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive.content), archive.name)
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	for _, f := range append(archives, file{name: "SHA256SUMS", content: []byte(sums.String())}) {
		if err := os.WriteFile(filepath.Join(folder, f.name), f.content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// goTool runs the go command for the target, and returns what it prints.
func (t target) goTool(args ...string) (string, error) {
	command := exec.Command("go", args...)
	command.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+t.os, "GOARCH="+t.arch)
	command.Stderr = os.Stderr
	output, err := command.Output()
	return string(output), err
}

func (t target) archive() (file, error) {
	binary, version, committed, err := t.build()
	if err != nil {
		return file{}, err
	}
	notices, err := t.notices()
	if err != nil {
		return file{}, err
	}
	files := []file{binary, {name: "THIRD_PARTY_NOTICES.txt", content: []byte(notices)}}
	for _, name := range []string{"README.md", "LICENSE"} {
		switch content, err := os.ReadFile(name); {
		case errors.Is(err, fs.ErrNotExist):
			log.Printf("warning: there is no %s to pack", name)
		case err != nil:
			return file{}, err
		default:
			files = append(files, file{name: name, content: content})
		}
	}
	name := strings.Join([]string{"lagmortem", version, t.os, t.arch}, "_")
	if t.os == "windows" {
		return packZip(name, files, committed)
	}
	return packTar(name, files, committed)
}

// build takes the version from the binary, so that an archive's name can't disagree with `lagmortem version`.
func (t target) build() (binary file, version string, committed time.Time, err error) {
	scratch, err := os.MkdirTemp("", "lagmortem-release")
	if err != nil {
		return binary, "", committed, err
	}
	defer os.RemoveAll(scratch)
	binary = file{name: "lagmortem", executable: true}
	if t.os == "windows" {
		binary.name += ".exe"
	}
	path := filepath.Join(scratch, binary.name)
	if _, err := t.goTool("build", "-buildvcs=true", "-trimpath", "-ldflags=-s -w", "-o", path, "."); err != nil {
		return binary, "", committed, err
	}
	info, err := buildinfo.ReadFile(path)
	if err != nil {
		return binary, "", committed, err
	}
	committed = time.Date(1980, time.January, 1, 0, 0, 0, 0, time.UTC)
	for _, setting := range info.Settings {
		if at, err := time.Parse(time.RFC3339, setting.Value); setting.Key == "vcs.time" && err == nil {
			committed = at
		}
	}
	binary.content, err = os.ReadFile(path)
	return binary, strings.Trim(info.Main.Version, "()"), committed, err
}
