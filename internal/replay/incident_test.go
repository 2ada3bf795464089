package replay

import (
	"os"
	"slices"
	"testing"
)

func TestAnIncidentIsFoundOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a.zip", "a.expected.json", "B.ZIP", "B.expected.json", "lost.expected.json"} {
		if err := os.WriteFile(name, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want := []Incident{{"B", "B.ZIP", "B.expected.json"}, {"a", "a.zip", "a.expected.json"}, {"lost", "lost.zip", "lost.expected.json"}}
	if got, err := Find("."); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}
