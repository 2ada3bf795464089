package message

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/literal"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// prefixTemplates name a consumer beyond doubt, so they come before a row's own.
var prefixTemplates = []string{
	"groupId=<group>", "clientId=<client>", "instanceId=<instance>", "[GroupId <group>]", "[GroupId=<group>]", "[Group <group>]",
	`"groupId":"<group>`, `"clientId":"<client>`, `"memberId":"<member>`,
}

// sentenceTemplates are how any of Kafka's messages may name its subject.
var sentenceTemplates = []string{
	"for group <group>", "in group <group>", `roup "<group>"`, "; group: <group>", " group=<group>",
	"memberId='<member>'", "memberId=<member>", "member_id: <member>", "member_id=<member>", "member_id <member>",
	"Member <member>", "member id <member> is", "(member <member>)", "for member <member>", "Static member <member> with instance",
	"groupInstanceId=Some(<instance>)", "groupInstanceId=<instance> ", "instance id Optional[<instance>]",
	"generationId=<generation>", "generation <generation>", "generation: <generation>", "generation=<generation>",
}

var connectContext = regexp.MustCompile(`^(.+)\|task-(\d+)(\|offsets)?$`)

var signs = clients.AllSigns()

// identify says who wrote a record.
func (r *Record) identify() {
	f, who := r.fields, &r.Who
	who.Thread = cmp.Or(f["thread"], ThreadName(r.Line.Thread))
	who.Group, who.ClientID, who.InstanceID, who.Member = f["group"], f["client"], f["instance"], f["member"]
	if _, group, found := strings.Cut(who.Thread, "thread | "); found && who.Group == "" {
		who.Group = group
	}
	line := clients.Line{Text: r.Line.Text, Logger: r.Line.Logger, First: r.first, Body: r.body}
	r.Attribution = clients.Attribute(line, r.Match.row(statement), r.Match.row(thrown), who)
}

// ThreadName is the thread that a header names. Connect logs its task in place of one.
func ThreadName(printed string) string {
	if strings.Contains(printed, "|task-") {
		return connectContext.ReplaceAllString(printed, "task-thread-$1-$2")
	}
	return printed
}

// ProvesConsumerThread reports whether only a thread that polls logs such a line.
func ProvesConsumerThread(line *layout.Line, m Match) bool {
	switch m.Kind() {
	case evidence.Joining, evidence.Assigned, evidence.Revoked, evidence.Lost, evidence.Resumed, evidence.Sought, evidence.CommitFailed:
		return line.Thread != "" && !isBackground(line) && !IsOtherClient(line)
	}
	return false
}

// isBackground recognises a client's own threads, also by the last 15 characters
// that Spring Boot prints, which may be no more than the end of the group's name.
func isBackground(line *layout.Line) bool {
	const cut = 15
	thread := line.Thread
	if strings.HasPrefix(thread, "kafka-io-") || strings.Contains(thread, "| ") || strings.HasSuffix(thread, "ground_thread") || strings.HasSuffix(thread, "-heartbeat") {
		return true
	}
	group, _, _ := strings.Cut(line.Message, "]")
	return strings.HasSuffix(thread, "beat-thread") || len(thread) >= cut-1 && strings.HasSuffix(group, thread)
}

// whoPart is the part of a line that says who wrote it: its header, and a client's prefix.
func whoPart(line *layout.Line) string { return line.Text[:min(len(line.Text), 400)] }

// IsOtherClient recognises the lines of clients that are not the group's
// consumers, though they log the same words.
func IsOtherClient(line *layout.Line) bool {
	text := whoPart(line)
	for _, mark := range signs.NotConsumers {
		if strings.Contains(text, mark) {
			return true
		}
	}
	return false
}

// IsKafkas reports whether a line's logger or prefix is that of a Kafka library.
func IsKafkas(line *layout.Line) bool {
	for _, prefix := range signs.Prefixes {
		if strings.HasPrefix(line.Message, prefix) {
			return true
		}
	}
	for _, prefix := range signs.Loggers {
		if literal.HasPrefix(line.Logger, prefix) {
			return true
		}
	}
	return slices.ContainsFunc(signs.LoggerEnds, func(end string) bool { return strings.HasSuffix(line.Logger, end) })
}

// Subject is the part of a message that says which consumer or group it is
// about. Records fold together only if it is equal.
func Subject(text string) (subject, rest string) {
	for _, opening := range [...]string{ConsumerPrefix, "stream-thread ["} {
		if strings.HasPrefix(text, opening) {
			if inside, closed := bracketed(text, opening); closed {
				end := len(opening) + len(inside)
				return text[:end], text[end+1:]
			}
			return text, ""
		}
	}
	if strings.Contains(text, "roup") {
		if group := groupIn(text); group != "" {
			return group, text
		}
	}
	for _, mark := range [...]string{"[GroupId", "groupId=", "WorkerSinkTask{", "[Group ", "roup "} {
		if at := strings.Index(text, mark); at >= 0 {
			after := text[min(at+len(mark)+1, len(text)):]
			if end := strings.IndexByte(after, ' '); end >= 0 {
				return text[at : len(text)-len(after)+end], text
			}
			return text[at:], text
		}
	}
	return "", text
}

// ConsumerPrefix starts the Java consumer's messages: "[Consumer clientId=c-1, groupId=orders] ".
const ConsumerPrefix = "[Consumer "

// ConsumerPrefixEnd is where that bracket closes in a line, or the line's length.
func ConsumerPrefixEnd(text string) int {
	for at := 0; ; at++ {
		next := strings.IndexByte(text[at:], '[')
		if next < 0 {
			return len(text)
		}
		if at += next; strings.HasPrefix(text[at:], ConsumerPrefix) {
			if end := closingBracket(text[at+1:]); end >= 0 {
				return at + 1 + end
			}
			return len(text)
		}
	}
}
