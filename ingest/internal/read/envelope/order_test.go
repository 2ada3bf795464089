package envelope

import (
	"bufio"
	"errors"
	"strconv"
	"strings"
	"testing"
)

func TestOnlyWhatIsOldestFirstMayExceedTheLimit(t *testing.T) {
	const entries = 100
	fill := func(step int64) (lines []string, err error) {
		var out strings.Builder
		b, pod := batch{out: bufio.NewWriter(&out), limit: 1000}, &subject{}
		for i := 0; i < entries && err == nil; i++ {
			err = b.add(entry{text: strconv.Itoa(i), subject: pod, at: 1e18 + step*int64(i), start: withHeader})
			if b.size > b.limit && err == nil {
				t.Fatalf("%d bytes are held", b.size)
			}
		}
		err = errors.Join(err, b.flush(), b.out.Flush())
		return strings.Split(strings.TrimSpace(out.String()), "\n"), err
	}
	lines, err := fill(1)
	if err != nil || len(lines) != entries || !strings.HasSuffix(lines[entries-1], " 99") {
		t.Errorf("oldest first: %v, %q", err, lines)
	}
	if _, err := fill(-1); !errors.Is(err, errTooLargeToSort) {
		t.Errorf("newest first: %v", err)
	}
}
