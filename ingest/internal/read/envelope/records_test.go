package envelope

import (
	"encoding/csv"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestRecordsAreThoseOfEncodingCSV(t *testing.T) {
	random, pieces := rand.New(rand.NewPCG(1, 2)), []string{`"`, `"`, ",", ",", "\n", "\r\n", "\r", "a", "b c"}
	files := []string{`a,"` + strings.Repeat("long ", largestRead) + "\nb\",c\nd"}
	for range 1000 {
		var file strings.Builder
		for range random.IntN(25) {
			file.WriteString(pieces[random.IntN(len(pieces))])
		}
		files = append(files, file.String())
	}
	for _, file := range files {
		ours := recordReader{lineReader: newLineReader(newWindow(strings.NewReader(file), 1)), separator: ',', texts: &arena{}}
		theirs := csv.NewReader(strings.NewReader(file))
		theirs.LazyQuotes, theirs.FieldsPerRecord = true, -1
		for {
			want, wantErr := theirs.Read()
			if err := ours.read(); !errors.Is(err, wantErr) {
				t.Fatalf("%.80q: got %v, want %v", file, err, wantErr)
			} else if err != nil {
				break
			}
			if last := len(want) - 1; strings.TrimSuffix(want[last], "\n") == ours.cells[len(ours.cells)-1] {
				want[last] = strings.TrimSuffix(want[last], "\n") // the file's own, where it ends inside quotes
			}
			if line, _ := theirs.FieldPos(0); !slices.Equal(ours.cells, want) || ours.firstLine != line {
				t.Fatalf("%.80q: got %.80q on line %d, want %.80q on line %d", file, ours.cells, ours.firstLine, want, line)
			}
		}
	}
}
