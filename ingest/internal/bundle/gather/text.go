package gather

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/ingest/internal/packed"
	"github.com/lagmortem/lagmortem/ingest/internal/read/sections"
	"github.com/lagmortem/lagmortem/ingest/internal/read/transcript"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// maxLine limits a line of text evidence. JSON, which often is one line, is exempt.
const maxLine = 4e6

// output is what one command printed, or the whole of a file without prompts.
type output struct {
	transcript.Piece // its first piece, with the text of all
	sections         []sections.Section
	unknown          []transcript.Piece
	foreign          []transcript.Piece // the lines within sifted sections that are not in their format
}

func outputsOf(text packed.Text, pieces []transcript.Piece) []output {
	var outputs []output
	var finder sections.Finder
	for _, piece := range pieces {
		if !piece.Continues {
			outputs = append(outputs, output{Piece: piece})
		}
		current := &outputs[len(outputs)-1]
		current.Text = text.Slice(current.Offset, piece.Offset+piece.Text.Len())
		if found := finder.Of(piece); found != nil {
			current.sections = append(current.sections, found...)
		} else {
			current.unknown = append(current.unknown, piece)
		}
	}
	return outputs
}

func (g *Gatherer) addText(s *source, raw string) error {
	return g.addCleanText(s, packed.Of(s.clean(raw)))
}

// addCleanText adds a file that is held whole: an entry for each log in it, and one for all other text that we know.
func (g *Gatherer) addCleanText(s *source, text packed.Text) error {
	if s.notUTF8.Load() {
		s.warnings = append(s.warnings, "some of it is not UTF-8 and was replaced; give --encoding if that text matters")
	}
	text, split := trimCommands(s, text)
	g.hosts = append(g.hosts, split.Hosts...)

	var kept []sections.Section
	var dropped, unknown []transcript.Piece
	var found []foundLog
	sifted := siftings{}
	for _, out := range outputsOf(text, split.Pieces) {
		if log, ok := g.exportUnderPrompt(s, out); ok {
			found, dropped = append(found, log...), append(dropped, out.Piece)
			continue
		}
		dropped = append(dropped, sifted.sift(&out)...)
		if log, ok := logIn(out); ok {
			found = append(found, log)
			dropped = append(dropped, log.covers(&out)...)
		} else {
			unknown = slices.Concat(unknown, out.unknown, out.foreign)
		}
		dropped = append(dropped, sifted.trim(s, &out)...)
		kept, dropped = append(kept, out.sections...), append(dropped, out.unknown...)
	}
	if len(kept)+len(found) == 0 {
		return cmp.Or(s.cut.err, s.refusal, errUnknown)
	}
	s.warnings = append(s.warnings, describeUnknown(unknown)...)
	if len(kept) > 0 {
		if err := checkLines(kept); err != nil {
			return err
		}
		entry := s.entry(bundle.Text)
		entry.Data = g.redactor.Long(withoutPrivate(blank(text, dropped, sifted), kept))
		if !slices.ContainsFunc(kept, func(section sections.Section) bool { return !section.Format.Independent }) {
			entry.Data = entry.Data.Packed()
		}
		if slices.ContainsFunc(kept, needsModified) {
			entry.Modified = s.modified()
		}
		g.add(s, entry).fromJVM = !slices.ContainsFunc(kept, isShellOutput)
	}
	g.addFoundLogs(s, found, split.Zone != nil)
	return nil
}

func withoutPrivate(text packed.Text, kept []sections.Section) packed.Text {
	done := map[string]bool{}
	for _, section := range kept {
		if section.Format.Private != nil && !done[section.Format.Name] {
			text, done[section.Format.Name] = packed.Of(section.Format.WithoutPrivate(text.String())), true
		}
	}
	return text
}

// isShellOutput reports whether a section's times are in its shell's zone, and not a JVM's.
func isShellOutput(section sections.Section) bool {
	return section.Format.Kind != evidence.KindThreadDump && section.Format.Kind != evidence.KindGC
}

func checkLines(kept []sections.Section) error {
	for _, section := range kept {
		// No line is longer than its block.
		if !slices.ContainsFunc(section.Text.Blocks(), func(block packed.Text) bool { return block.Len() > maxLine }) {
			continue
		}
		number := section.FirstLine
		for line := range strings.Lines(section.Text.String()) {
			if len(line) > maxLine && !strings.Contains(line[:jsonWithin], "{") {
				return errLongLine(number)
			}
			number++
		}
	}
	return nil
}

// blank empties the lines of some pieces, or leaves what sifting kept of them, so that all others keep their numbers.
func blank(text packed.Text, pieces []transcript.Piece, sifted siftings) packed.Text {
	if len(pieces) == 0 {
		return text
	}
	slices.SortFunc(pieces, func(a, b transcript.Piece) int { return a.Offset - b.Offset })
	var kept []packed.Text
	from := 0
	for _, piece := range pieces {
		left := cmp.Or(sifted[piece.Offset], strings.Repeat("\n", strings.Count(piece.Text.String(), "\n")))
		kept = append(kept, text.Slice(from, piece.Offset), packed.Of(left))
		from = piece.Offset + piece.Text.Len()
	}
	return packed.Join(append(kept, text.Slice(from, text.Len()))...)
}

// needsModified reports whether a section's times depend on when its file was
// written. Otherwise that time stays out of the bundle, and a copy of the file gives the same bytes.
func needsModified(section sections.Section) bool {
	if !section.Timing.NeedsModified || section.Format.Dated || section.Format.Kind == evidence.KindSettings {
		return false
	}
	part := section.Part(sections.HeadOf(section.Text))
	if strings.HasPrefix(strings.TrimSpace(part.Text), "{") {
		part.Text = section.Text.String() // half of a document can't be read
	}
	start := func(stamp evidence.Stamp) time.Time {
		part.Stamp = stamp
		result, _ := section.Format.Parse(part, &evidence.Set{})
		return result.From
	}
	without := start(evidence.Stamp{})
	return without.IsZero() || !without.Equal(start(section.Stamp))
}
