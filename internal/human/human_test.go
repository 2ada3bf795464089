package human

import (
	"testing"
	"time"
)

func TestWording(t *testing.T) {
	for _, c := range [][2]string{
		{Capital("état"), "État"},
		{Capital(""), ""},
		{Count(1, "batch"), "1 batch"},
		{Count(1200, "batch"), "1,200 batches"},
		{Rate(1.4285), "1.4 records/s"},
		{Percent(0.0004), "0.04%"},
		{Duration(700 * time.Millisecond), "700 ms"},
		{Duration(350 * time.Second), "350 s"},
		{Duration(14 * time.Minute), "14 min"},
		{Duration(3 * time.Hour), "3 h"},
		{Duration(200 * time.Minute), "3 h 20 min"},
		{List([]string{"a", "b", "c"}), "a, b and c"},
		{List([]string{"a", "b", "c", "d", "e"}), "a, b, c and 2 more"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
