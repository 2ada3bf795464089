package gather

import (
	"fmt"
	"slices"

	"github.com/lagmortem/lagmortem/ingest/internal/packed"
	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/ingest/internal/read/sections"
	"github.com/lagmortem/lagmortem/ingest/internal/read/transcript"
)

// trimCommands comes before all else, so that no name, warning or log is made of a command as it was typed.
func trimCommands(s *source, text packed.Text) (packed.Text, transcript.Transcript) {
	split := transcript.Split(text, s.describe())
	if trimmed := transcript.TrimCommands(text, split); trimmed != text {
		return trimmed, transcript.Split(trimmed, s.describe())
	}
	return text, split
}

// trim returns the sections whose formats keep only what they read. One that can't be read is not kept at all.
func (s siftings) trim(from *source, out *output) (trimmed []transcript.Piece) {
	out.sections = slices.DeleteFunc(out.sections, func(section sections.Section) bool {
		if section.Format.Trim == nil {
			return false
		}
		var result format.Result
		var err error
		s[section.Offset], err = section.Format.Trim(section.Part(section.Text.String()), &result)
		trimmed, from.warnings = append(trimmed, section.Piece), append(from.warnings, result.Warnings...)
		if err != nil {
			from.refusal = fmt.Errorf("the %s from line %d on: %w", section.Format.Name, section.FirstLine, err)
			from.warnings = append(from.warnings, NotRead+from.refusal.Error())
		}
		return err != nil
	})
	return trimmed
}
