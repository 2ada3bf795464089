package gather

import (
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/packed"
	"github.com/lagmortem/lagmortem/ingest/internal/read/kubernetes"
	"github.com/lagmortem/lagmortem/ingest/internal/read/sections"
	"github.com/lagmortem/lagmortem/ingest/internal/read/transcript"
)

// siftings holds what a bundle may keep of the sections that were sifted or trimmed, by their offsets.
type siftings map[int]string

// sift returns the sections whose formats keep only a part of their text. It takes their own lines out of
// the output's, so that none is stored with a log that was pasted beside them.
func (s siftings) sift(out *output) (sifted []transcript.Piece) {
	for _, section := range slices.Backward(out.sections) {
		if section.Format.Sift == nil {
			continue
		}
		rest, from := section.Piece, section.Offset-out.Offset
		kept, foreign := section.Format.Sift(section.Text.String())
		s[section.Offset], rest.Text = kept, packed.Of(foreign)
		out.Text = packed.Join(out.Text.Slice(0, from), rest.Text, out.Text.Slice(from+section.Text.Len(), out.Text.Len()))
		if strings.TrimSpace(foreign) != "" {
			out.foreign = append(out.foreign, rest)
		}
		sifted = append(sifted, section.Piece)
	}
	return sifted
}

// isKubectls matches objects, which must be sifted although they may pass for settings or a list of log entries.
func isKubectls(text string) bool { return kubernetes.Objects.Detect(sections.Head(text)) }
