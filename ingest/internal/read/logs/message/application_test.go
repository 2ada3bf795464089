package message

import (
	"os"
	"strings"
	"testing"

	"github.com/lagmortem/lagmortem/internal/clients"
)

// meaning words a row as the headings in testdata/application.txt do.
func meaning(r *row) string {
	words := []string{"=="}
	for _, kind := range r.Kinds {
		words = append(words, string(kind))
	}
	return strings.TrimSpace(strings.Join(append(words, string(r.Reason)), " "))
}

func TestEveryApplicationRowMatchesASample(t *testing.T) {
	text, err := os.ReadFile("testdata/application.txt")
	if err != nil {
		t.Fatal(err)
	}
	matched, heading := map[*row]bool{}, ""
	for line := range strings.Lines(string(text)) {
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, "=="):
			heading = line
		case line != "" && heading != "":
			found := false
			for _, index := range Find(line) {
				if r := &table[index]; index != 0 && meaning(r) == heading {
					matched[r], found = true, true
				}
			}
			if !found {
				t.Errorf("%q is not read as %s", line, heading)
			}
		}
	}
	for i := 1 + len(clients.Messages()); i < len(table); i++ {
		if r := &table[i]; !matched[r] {
			t.Errorf("no sample matches %q (%s)", r.Anchor, meaning(r))
		}
	}
}
