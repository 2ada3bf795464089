package plaintext

import (
	"slices"
	"testing"
)

func TestControlCharactersAreSpeltOut(t *testing.T) {
	for _, test := range []struct{ in, block, line string }{
		{"\x1b[2Jgone", `\x1b[2Jgone`, `\x1b[2Jgone`},
		{"a\r\n\tb", "a\n    b", "a b"},
		{"real\rfake", `real\x0dfake`, `real\x0dfake`},
		{"\u009b1m\u202e\u2028", `\x9b1m\u202e\u2028`, `\x9b1m\u202e\u2028`},
		{"bad\xff", "bad\ufffd", "bad\ufffd"},
		{"订单 é", "订单 é", "订单 é"},
	} {
		if got := Block(test.in); got != test.block {
			t.Errorf("Block(%q) = %q, want %q", test.in, got, test.block)
		}
		if got := Line(test.in); got != test.line {
			t.Errorf("Line(%q) = %q, want %q", test.in, got, test.line)
		}
	}
}

func TestWrap(t *testing.T) {
	for in, want := range map[string][]string{
		"":                 {""},
		"one two three":    {"one two", "three"},
		"a abcdefghijk of": {"a", "abcdefg", "hijk of"},
		"订单消费者组":           {"订单消", "费者组"},
	} {
		if got := Wrap(in, 7); !slices.Equal(got, want) {
			t.Errorf("Wrap(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestClip(t *testing.T) {
	for in, want := range map[string]string{"abcd": "abcd", "订单消费者": "订单消…"} {
		if got := Clip(in, 4); got != want {
			t.Errorf("Clip(%q) = %q, want %q", in, got, want)
		}
	}
}
