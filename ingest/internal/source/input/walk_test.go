package input

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	ft "github.com/lagmortem/lagmortem/ingest/internal/read/format/formattest"
)

// listing notes each file as "HOST=NAME: content", and each failure as "NAME! reason".
type listing []string

func (l *listing) File(file File) error {
	content, err := io.ReadAll(file.Content)
	if err == nil {
		*l = append(*l, strings.TrimPrefix(file.Host+"="+file.Name, "=")+": "+string(content))
	}
	return err
}

func (l *listing) Bundle(Place, fs.FS) error { return errors.New("a bundle") }

func (l *listing) Failed(place Place, err error) { *l = append(*l, place.Name+"! "+err.Error()) }

func packed(open func(io.Writer) io.WriteCloser, content string) string {
	var out bytes.Buffer
	w := open(&out)
	_, _ = io.WriteString(w, content)
	w.Close()
	return out.String()
}

func gz(content string) string {
	return packed(func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) }, content)
}

func zst(content string) string {
	return packed(func(w io.Writer) io.WriteCloser { z, _ := zstd.NewWriter(w); return z }, content)
}

func create(t *testing.T, namesAndContents ...string) {
	t.Chdir(t.TempDir())
	for pair := range slices.Chunk(namesAndContents, 2) {
		if err := errors.Join(os.MkdirAll(filepath.Dir(pair[0]), 0o700), os.WriteFile(pair[0], []byte(pair[1]), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func walk(limits Limits, stdin string, paths ...string) (string, error) {
	var found listing
	walker := Walker{Visitor: &found, Limits: limits, Stdin: strings.NewReader(stdin)}
	err := walker.Walk(context.Background(), paths)
	return strings.Join(found, " | "), err
}

func TestWalk(t *testing.T) {
	create(t, "in/a.log", "a", "in/sub/b.gz", gz("b")+gz("c"), "in/.DS_Store", "x", "in/.git/HEAD", "x", "other/sub/a.log", "d",
		"misnamed.txt", zst("z"), "all.tgz", gz(ft.Tar("./x/t.log", "t", "../../up.log", "u", "in.zip", ft.Zip(`dir\n.log.gz`, gz("n")))),
		"a=b.log", "odd", "app.jar", ft.Zip("META-INF/MANIFEST.MF", "", "A.class", ""), "cut.zip", ft.Zip("a", "b")[:40], "cut.gz", gz("some text")[:15])
	for paths, want := range map[string]string{
		"in":                   "a.log: a | sub/b.gz: bc",
		"in/a.log":             "a.log: a",
		"in in/a.log in/":      "a.log: a | sub/b.gz: bc",
		"in/sub other/sub":     "in/sub/b.gz: bc | other/sub/a.log: d",
		"in/a.log a=b.log":     "a=b.log: odd | in/a.log: a",
		"app-1=in/sub":         "app-1=b.gz: bc",
		"misnamed.txt":         "misnamed.txt: z",
		"in app-1=in/a.log":    "app-1=a.log: a | sub/b.gz: bc",
		"all.tgz":              "x/t.log: t | up.log: u | in.zip/dir/n.log.gz: n",
		"- app-2=misnamed.txt": "app-2=misnamed.txt: z | stdin/piped.log: p",
		"app.jar cut.zip cut.gz a=b.log": "a=b.log: odd | app.jar! a program or an office document, not evidence | " +
			"cut.gz! it is cut off | cut.zip! the zip file is cut off or damaged",
	} {
		if got, err := walk(DefaultLimits, ft.Zip("piped.log", "p"), strings.Fields(paths)...); got != want || err != nil {
			t.Errorf("%s:\n got %s, %v\nwant %s", paths, got, err, want)
		}
	}
}

func TestLinksAreFollowedOnce(t *testing.T) {
	create(t, "in/a.log", "a")
	if err := errors.Join(os.Symlink(".", "in/loop"), os.Symlink("a.log", "in/b.log"), os.Symlink("gone", "in/c.log")); err != nil {
		t.Skip("this system makes no links:", err)
	}
	if got, err := walk(DefaultLimits, "", "in"); !strings.HasPrefix(got, "c.log! ") || !strings.HasSuffix(got, " | a.log: a") || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestLimitsAreNamed(t *testing.T) {
	large := strings.Repeat("x", 2000)
	create(t, "many/1", "", "many/2", "", "many/3", "", "many/4", "", "many.zip", ft.Zip("1", "", "2", "", "3", ""), "many.tar", ft.Tar("1", "", "2", "", "3", ""),
		"deep", gz(gz(gz("x"))), "large.gz", gz(large), "large.zip", ft.Zip("a", large), "held.gz", gz(ft.Zip("a", "b")))
	limits := Limits{Files: 3, Nesting: 2, Unpacked: 1000, HeldZip: 50}
	for path, want := range map[string]string{
		"many": "many: more than the limit of 3 files", "many.zip": "limit of 3 files", "many.tar": "limit of 3 files",
		"deep": "nested deeper than the limit of 2", "large.gz": "large.gz: unpacks to more than the limit of 1.0 kB",
		"large.zip": "limit of 1.0 kB", "held.gz": "over the limit of 50 B", "missing": "missing: ",
	} {
		got, err := walk(limits, "", path)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestAZipsIndexIsNotReadFarPastTheLimit(t *testing.T) {
	const members = 5000
	archive := strings.NewReader(ft.Zip(slices.Repeat([]string{"a/", ""}, members)...))
	walker := Walker{Limits: Limits{Files: 3}}
	if _, err := walker.newZipReader(archive, archive.Size()); !Stops(err) || walker.files > members/2 {
		t.Errorf("%v, after %d files", err, walker.files)
	}
}

func FuzzWalk(f *testing.F) {
	f.Add(gz(ft.Tar("a", ft.Zip("b", zst("c")))))
	f.Add(ft.Tar("../a", "b"))
	f.Add(ft.Zip("x/manifest.json", `{"tool": "lagmortem"}`, "x/README.txt", ""))
	f.Fuzz(func(t *testing.T, content string) {
		const unpacked = 1 << 16
		got, _ := walk(Limits{Files: 20, Nesting: 4, Unpacked: unpacked, HeldZip: unpacked}, content, "-")
		if len(got) > 50*len(content)+4*unpacked {
			t.Fatalf("%d bytes came out of %d", len(got), len(content))
		}
	})
}
