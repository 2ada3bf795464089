package packed

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
)

// longText has several blocks, a line that is longer than one, and no line end after its last line.
func longText() string {
	var text strings.Builder
	for i := range 16_000 {
		fmt.Fprintf(&text, "orders %d %d\n", i%12, i*i)
		if i == 12_000 {
			text.WriteString(strings.Repeat("long ", blockSize/4))
		}
	}
	return text.String() + "end"
}

func check(t *testing.T, got Text, want string) {
	t.Helper()
	var written, inBlocks strings.Builder
	_, _ = got.WriteTo(&written)
	for _, block := range got.Blocks() {
		if inBlocks.Len() > 0 && !strings.HasSuffix(inBlocks.String(), "\n") {
			t.Fatal("a block starts inside a line")
		}
		inBlocks.WriteString(block.String())
	}
	read, _ := io.ReadAll(got.Reader())
	firstLine, _, _ := strings.Cut(want, "\n")
	if got.Len() != len(want) || got.String() != want || written.String() != want || inBlocks.String() != want ||
		string(read) != want || got.Line(0) != firstLine || !got.Equal(Of(want)) {
		t.Fatalf("got %d bytes %.40q, want %d bytes %.40q", got.Len(), got, len(want), want)
	}
}

func TestEveryPartReadsAsThePlainTextDoes(t *testing.T) {
	want := longText()
	read, err := Read(iotest.HalfReader(strings.NewReader(want)))
	if err != nil || len(read.Blocks()) < 3 {
		t.Fatal(err, len(read.Blocks()))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, text := range []Text{Of(want), Of(want).Packed(), read} {
		check(t, text, want)
		check(t, Join(text, text), want+want)
		for range 2 {
			from := random.IntN(len(want))
			to := from + random.IntN(len(want)-from)
			check(t, text.Slice(from, to), want[from:to])
			check(t, Join(text.Slice(0, from), Of("new"), text.Slice(to, len(want))), want[:from]+"new"+want[to:])
		}
		if Compare(text, Of(want+"!")) >= 0 || Compare(Join(text.Slice(0, len(want)-1), Of("z")), text) <= 0 {
			t.Error("texts that differ at their ends are in the wrong order")
		}
	}
}

func TestBlocksAreCleanedAndSurveyedOnce(t *testing.T) {
	text := longText()
	var asked atomic.Int64
	length := NewSurvey(func(block string) int {
		asked.Add(1)
		return len(block)
	})
	got, _ := ReadCleaned(strings.NewReader(text), func(block string) string {
		if !strings.Contains(block, "\n") {
			t.Error("a block has no line end")
		}
		return strings.ReplaceAll(block, "orders ", "")
	}, func(block Text) { length.Of(block) })
	check(t, got, strings.ReplaceAll(text, "orders ", ""))
	for _, block := range got.Blocks() {
		if length.Of(block) != block.Len() || int(asked.Load()) != len(got.Blocks()) {
			t.Fatalf("a block of %d bytes was said to have %d, after %d questions", block.Len(), length.Of(block), asked.Load())
		}
	}
}

func TestReadDoesNotTakeACutOffTextForAWholeOne(t *testing.T) {
	cut := io.MultiReader(strings.NewReader("a\n"), iotest.ErrReader(io.ErrUnexpectedEOF))
	if _, err := Read(cut); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
}
