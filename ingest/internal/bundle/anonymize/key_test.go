package anonymize

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func open(t *testing.T, path string) *Key {
	t.Helper()
	key, err := OpenKey(path)
	if err != nil {
		t.Fatal(err)
	}
	return key
}

func TestRunsThatShareANewKeyFileAgreeAndLoseNoName(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "key")
	standIns := make([]string, 8)
	var runs sync.WaitGroup
	for i := range standIns {
		runs.Go(func() {
			key, err := OpenKey(path)
			if err == nil {
				key.standIn(topicKind, fmt.Sprint("own-", i))
				standIns[i], err = key.standIn(groupKind, "shared"), key.Remember()
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	key := open(t, path)
	for i, standIn := range standIns {
		if standIn != key.standIns["shared"] || key.standIns[fmt.Sprint("own-", i)] == "" {
			t.Errorf("run %d gave %s, and the file has %v", i, standIn, key.standIns)
		}
	}
}

func TestAWriteThatFailsIsReportedAndMadeUpFor(t *testing.T) {
	path := filepath.Join(t.TempDir(), "key")
	key := open(t, path)
	standIn := key.standIn(groupKind, "orders")
	key.path = filepath.Dir(path)
	if err := key.Remember(); err == nil || !strings.Contains(err.Error(), "lacks 1 name") {
		t.Errorf("got %v", err)
	}
	// A full disk may take half a line.
	if err := appendTo(path, os.O_CREATE, standIn+` "ord`); err != nil {
		t.Fatal(err)
	}
	key = open(t, path)
	if again := key.standIn(groupKind, "orders"); key.Remember() != nil || again != standIn || open(t, path).standIns["orders"] != standIn {
		t.Errorf("%s became %s, or was not saved", standIn, again)
	}
}
