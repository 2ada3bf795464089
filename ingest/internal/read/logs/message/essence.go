package message

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

const removed = "(application text removed)"

// Essence rewrites a record, whose whole text is given, without the application's
// words and data, in a form that parses to the same events.
func (r *Record) Essence(text string) string {
	_, rest, _ := strings.Cut(text, "\n")
	if _, more, found := strings.Cut(r.Line.Message, "\n"); found {
		rest = more + "\n" + rest
	}
	lines := []string{r.header() + r.firstEssence()}
	inTraceback := opensTraceback(r.first)
	for line := range strings.Lines(rest) {
		line = strings.TrimSpace(line)
		switch {
		case r.IsConfigDump():
			lines = append(lines, settingEssence(line))
		case layout.IsFrame(line), r.Match.row(statement).Multiline && line != "":
			lines = append(lines, "\t"+line)
		case opensTraceback(line), ChainsTraceback(line), isNodeTrailer(line):
			lines, inTraceback = append(lines, line), opensTraceback(line)
		case inTraceback && EndsTraceback(line):
			class := firstWord(line)
			lines, inTraceback = append(lines, class+": "+proseEssence(line[len(class):])), false
		case !inTraceback && (throwableAt(line) >= 0 || Find(line).Any()):
			lines = append(lines, proseEssence(line))
		}
	}
	return strings.TrimRight(strings.Join(lines, "\n"), "\n")
}

// header is in Spring Boot's layout, which marks a thread whatever its name.
func (r *Record) header() string {
	if r.Line.Level == layout.NoLevel && r.Who.Thread == "" {
		return ""
	}
	logger := "application"
	if IsKafkas(&r.Line) || r.Match.ByKafka() {
		logger = cmp.Or(r.Line.Logger, "kafka")
	}
	return fmt.Sprintf("%s --- [%s] %s : ", r.Line.Level, r.Who.Thread, logger)
}

func (r *Record) firstEssence() string {
	if r.Match.BySupervisor() {
		return r.processEssence()
	}
	failure := slices.ContainsFunc(r.kinds(true), IsFailure)
	byProducer := strings.HasPrefix(r.first, "[Producer ") || isProducers(&r.Line) && r.Match.ByKafka()
	if byProducer || !failure && (r.Match.ByKafka() || IsKafkas(&r.Line) && r.Line.Level != layout.Debug) {
		first, _, _ := strings.Cut(r.first, "ConsumerRecord(")
		return first
	}
	words := []string{proseEssence(r.first)}
	if r.Line.Level == layout.NoLevel && r.failed() && !r.trace.thrown {
		words = slices.Insert(words, 0, "Failed to")
	}
	if subject, rest := Subject(r.first); len(rest) < len(r.first) {
		words = slices.Insert(words, 0, subject+"]")
	} else if r.Who.Group != "" {
		words = append(words, "groupId="+r.Who.Group)
	}
	if r.Who.ClientID != "" && !strings.Contains(words[0], "clientId=") {
		words = append(words, "clientId="+r.Who.ClientID)
	}
	at := evidence.Event{Kind: evidence.BadRecord}
	if r.place(&at); len(at.Partitions) > 0 {
		words = append(words, "partition="+strings.TrimPrefix(at.Partitions[0].String(), "-"))
	}
	if at.Offset.Known {
		words = append(words, fmt.Sprint("offset=", at.Offset.Value))
	}
	if kind := r.Match.Kind(); kind == evidence.Paused || kind == evidence.Unpaused {
		for _, partition := range partitionsIn(r.fields["partitions"]) {
			words = append(words, partition.String())
		}
	}
	if r.failedToSend() {
		return strings.Join(words, " ") + r.sendEssence()
	}
	return strings.Join(words, " ")
}

// WithoutApplicationText keeps of an error's text what Essence would.
func WithoutApplicationText(text string) string { return proseEssence(text) }

// proseEssence keeps of a line the exception's class and the table's phrases.
func proseEssence(line string) string {
	var words []string
	for _, start := range []string{"Caused by:", "Traceback (most recent call last):", "panic:", "fatal error:"} {
		if strings.HasPrefix(line, start) {
			words = append(words, start)
		}
	}
	phrases := Find(line).phrases(line)
	if at := throwableAt(line); at >= 0 {
		class := firstWord(line[at:])
		phrases = slices.DeleteFunc(phrases, func(phrase string) bool { return strings.Contains(class, phrase) })
		words = append(words, class+":")
	}
	words = slices.Concat(words, phrases, dependencyEssence(line))
	if address := brokerAddress.FindString(line); address != "" && !strings.Contains(line, "jdbc:") {
		words = append(words, address)
	}
	if address := serviceAddress.FindString(line); address != "" {
		words = append(words, address)
	}
	if len(words) == 0 || len(words) == 1 && (isGoCrash(line) || words[0] == "Error:") {
		words = append(words, removed)
	}
	return strings.Join(words, " ")
}

var settingsThatMatter = strings.Fields(
	`client.id group. max. session. heartbeat. enable.auto auto. isolation. partition.assignment fetch. request.timeout default.api`)

// settingEssence blanks the settings that bear on no verdict, and keeps the line count.
func settingEssence(line string) string {
	for _, prefix := range settingsThatMatter {
		if strings.HasPrefix(line, prefix) {
			return "\t" + line
		}
	}
	return ""
}
