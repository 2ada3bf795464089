package gather

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/lagmortem/lagmortem/ingest/internal/source/input"
)

func sourceOf(content io.Reader, size int) *source {
	return New(Options{}).newSource(input.File{Content: content, Size: int64(size)})
}

func TestAFileThatIsNotALogHasALimit(t *testing.T) {
	const head, rest = "head\n", "and the rest\n"
	const whole = len(head + rest)
	for _, size := range []int{0, whole} {
		for _, pack := range []bool{false, true} {
			text, err := sourceOf(strings.NewReader(rest), size).readWhole(head, sizeLimit{int64(whole), textLimit.of}, pack)
			if text.String() != head+rest || err != nil {
				t.Errorf("size %d, at the limit: %q, %v", size, text, err)
			}
			_, err = sourceOf(strings.NewReader(rest), size).readWhole(head, sizeLimit{int64(whole - 1), textLimit.of}, pack)
			if fmt.Sprint(err) != "over the limit of 17 B for a file that is not a log" {
				t.Errorf("size %d, past the limit: %v", size, err)
			}
		}
	}
}

func TestALongLineIsRefusedBeforeItsEnd(t *testing.T) {
	long := strings.Repeat("x", maxLine+1e6)
	rest := strings.NewReader(long)
	_, err := sourceOf(rest, 0).readWhole("one\ntwo\n", textLimit, true)
	if fmt.Sprint(err) != "line 3 is over the limit of 4.0 MB" || rest.Len() == 0 {
		t.Errorf("%v, with %d bytes unread", err, rest.Len())
	}
	if _, err := sourceOf(strings.NewReader(long), 0).readWhole("one\n"+`{"a":"`, textLimit, true); err != nil {
		t.Errorf("JSON: %v", err)
	}
}

func TestALongLineIsForeseenWhereverItLies(t *testing.T) {
	foreseen := func(text string) bool {
		s := sourceOf(strings.NewReader(text), len(text))
		s.Ahead = strings.NewReader(text)
		return s.mayHaveLongLine()
	}
	rows, long := strings.Repeat("a row of a table\n", 300_000), strings.Repeat("x", maxLine+1)
	for _, at := range []int{0, 1, maxLine/2 + 1, len(rows)} {
		if !foreseen(rows[:at] + long + rows[at:]) {
			t.Errorf("a long line at %d is not", at)
		}
	}
	if foreseen(rows) {
		t.Error("one is foreseen among short rows")
	}
}

func TestLeadingZerosHaveALimit(t *testing.T) {
	const limit = 2 * headSize
	for zeros, want := range map[int]string{
		limit:     "text<nil>",
		limit + 1: "it starts with more than the limit of 524 kB of zeros",
		3 * limit: "it starts with more than the limit of 524 kB of zeros",
	} {
		head, err := sourceOf(strings.NewReader(strings.Repeat("\x00", zeros)+"text"), 0).readPastHole(limit)
		if got := head + fmt.Sprint(err); got != want {
			t.Errorf("%d zeros: %.80q", zeros, got)
		}
	}
}

func TestLagHistoryHasALimitOfItsOwn(t *testing.T) {
	start := `{"data":{"resultType":"matrix","result":[{"metric":{},"values":[` + strings.Repeat(`[1773489600,"1"],`, headSize)
	content := strings.NewReader(start)
	err := New(Options{}).addFile(input.File{Content: content, Size: historyLimit.bytes + 1})
	if !strings.HasPrefix(fmt.Sprint(err), "over the limit of 200 MB for lag history") || content.Len() == 0 {
		t.Errorf("%v, with %d bytes unread", err, content.Len())
	}
}
