package follow

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/lagmortem/lagmortem/internal/recording"
)

// An app writes numbered lines to a file that it holds open.
type app struct {
	*testing.T
	*Logs
	file  *os.File
	lines int
}

func (a *app) check(err error) {
	a.Helper()
	if err != nil {
		a.Fatal(err)
	}
}

func (a *app) open(name string, flags int) {
	a.file.Close()
	var err error
	a.file, err = os.OpenFile(name, os.O_CREATE|os.O_WRONLY|flags, 0o600)
	a.check(err)
}

func line(number int) string {
	return fmt.Sprintf("2026-03-14 09:30:%02d.000 [worker-1] INFO com.shop.Handler - Saved partition=0 offset=%d took 5 ms\n", number%60, number)
}

func (a *app) write(lines int) {
	for range lines {
		a.lines++
		_, err := a.file.WriteString(line(a.lines))
		a.check(err)
	}
}

func (a *app) poll() {
	a.Discover()
	a.Poll(&recording.News{Work: map[string]int64{}})
}

func (a *app) copyTo(name string, share float64) {
	text, err := os.ReadFile(a.file.Name())
	a.check(err)
	a.check(os.WriteFile(name, text[:int(share*float64(len(text)))], 0o600))
}

func startApp(t *testing.T, name string) *app {
	t.Chdir(t.TempDir())
	a := &app{T: t}
	a.open(name, os.O_APPEND)
	var err error
	a.Logs, err = New([]string{"."}, Options{Plan: recording.Plan{Before: time.Hour, Exclude: "bundles", Say: t.Logf}})
	a.check(err)
	t.Cleanup(func() { a.file.Close(); a.Close() })
	return a
}

func (a *app) wantAllLines() {
	a.Helper()
	if a.poll(); len(a.All()) != 1 {
		a.Fatalf("%d logs", len(a.All()))
	}
	reduced, kept := a.All()[0].Reduced(), 0
	for _, activity := range reduced.Activities {
		kept += activity.Lines
	}
	if last := reduced.Activities[len(reduced.Activities)-1].LastOffset.Value; kept != a.lines || last != int64(a.lines) {
		a.Errorf("%d lines up to number %d, want %d", kept, last, a.lines)
	}
}

func TestEveryLineIsReadOnceThroughARotation(t *testing.T) {
	for name, rotate := range map[string]func(*app){
		"renamed, and written to until the program is told": func(a *app) {
			a.check(os.Rename("app.log", "app.log.1"))
			a.check(os.WriteFile("app.log", nil, 0o600))
			a.poll()
			a.write(2)
			a.open("app.log", os.O_APPEND)
		},
		"renamed to a name of another kind": func(a *app) {
			a.check(os.Rename("app.log", "previous.txt"))
			a.poll()
			a.open("app.log", os.O_APPEND)
			a.write(1)
			a.poll()
		},
		"packed and deleted": func(a *app) {
			a.check(os.WriteFile("app.log.1.gz", []byte(line(1)), 0o600))
			a.check(os.Remove("app.log"))
			a.open("app.log", os.O_APPEND)
		},
		"copied and emptied": func(a *app) {
			a.copyTo("app.log.1", 1)
			a.check(a.file.Truncate(0))
		},
		"seen in the middle of the copy": func(a *app) {
			a.copyTo("app.log-20260314", 0.5)
			a.poll()
			a.write(2)
			a.copyTo("app.log-20260314", 1)
			a.check(a.file.Truncate(0))
		},
		"emptied under a program that does not append": func(a *app) {
			a.open("app.log", 0)
			_, err := a.file.Seek(0, io.SeekEnd)
			a.check(err)
			a.copyTo("app.log.1", 1)
			a.check(a.file.Truncate(0))
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := startApp(t, "app.log")
			a.write(8)
			a.poll()
			a.write(3)
			rotate(a)
			a.write(20) // The new file is longer than the old.
			a.wantAllLines()
		})
	}
}

func TestALogWithTheDateInItsName(t *testing.T) {
	a := startApp(t, "app-2026-03-14.log")
	a.write(8)
	a.poll()
	a.write(3)
	a.open("app-2026-03-15.log", os.O_APPEND)
	a.write(4)
	a.wantAllLines()
}

func TestTwoFilesThatLookLikeOneLogAreEachReadOnce(t *testing.T) {
	a := startApp(t, "app.1.log")
	for turn := range 6 {
		a.open(fmt.Sprintf("app.%d.log", 1+turn%2), os.O_APPEND)
		a.write(4)
		a.check(os.Chtimes(a.file.Name(), time.Time{}, time.Now().Add(time.Duration(turn)*time.Second)))
		a.poll()
	}
	a.wantAllLines()
}

func TestALossIsAdmitted(t *testing.T) {
	a := startApp(t, "app.log")
	a.write(8)
	a.poll()
	a.check(a.file.Truncate(0))
	a.write(2)
	if a.wantAllLines(); !strings.Contains(fmt.Sprint(a.All()[0].Warnings()), "may be missing") {
		t.Error(a.All()[0].Warnings())
	}
}

func TestOnlyLogsAreFollowed(t *testing.T) {
	a := startApp(t, "app.log")
	a.write(8)
	a.check(os.Mkdir("bundles", 0o700))
	for name, text := range map[string]string{
		"heap.hprof": "JAVA PROFILE 1.0.2" + strings.Repeat("\x00\x01\x02", 500), "app.properties": "group.id=orders\n",
		filepath.Join("bundles", "other.log"): line(1) + line(2) + line(3), "empty.log": "",
	} {
		a.check(os.WriteFile(name, []byte(text), 0o600))
	}
	a.check(os.Symlink("app.log", "current"))
	a.wantAllLines()
}

func TestALineMayArriveInPiecesInUTF16WithCRLF(t *testing.T) {
	a := startApp(t, "app.log")
	text, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(
		strings.ReplaceAll(line(1)+line(2)+line(3)+line(4)+line(5), "\n", "\r\n"))
	a.check(err)
	for piece := range slices.Chunk([]byte(text), 201) {
		_, err := a.file.Write(piece)
		a.check(err)
		a.poll()
	}
	a.lines = 5
	a.wantAllLines()
}
