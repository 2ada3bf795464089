package gather

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/transcript"
	"github.com/lagmortem/lagmortem/internal/human"
)

// quietCommand prints nothing that anyone would take for evidence.
var quietCommand = regexp.MustCompile(`^(?:cd|ls|ll|pwd|echo|clear|exit|logout|export|sleep|whoami|hostname|which|jps|pgrep)\b[^;&]*$`)

// describeUnknown names the parts of a file that were left out.
func describeUnknown(pieces []transcript.Piece) []string {
	const titleLines = 3
	var places []string
	for _, piece := range pieces {
		whole := piece.Text.String()
		text := strings.TrimSpace(whole)
		lines := strings.Count(text, "\n") + 1
		isTitle := piece.Offset == 0 && (lines <= titleLines || strings.HasPrefix(text, "HTTP/"))
		if isTitle || quietCommand.MatchString(piece.Command) {
			continue
		}
		first := piece.FirstLine + strings.Count(whole[:strings.Index(whole, text)], "\n")
		place := fmt.Sprintf("lines %d-%d", first, first+lines-1)
		if lines == 1 {
			place = fmt.Sprintf("line %d", first)
		}
		if program, _, _ := strings.Cut(piece.Command, " "); program != "" && !strings.HasPrefix(program, "…") {
			place += " (" + program + ")"
		}
		places = append(places, place)
	}
	if places == nil {
		return nil
	}
	return []string{"not recognised, and left out: " + human.List(places)}
}
