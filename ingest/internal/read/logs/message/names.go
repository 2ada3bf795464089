package message

import (
	"regexp"
	"strings"
)

// A group's name may hold any character, and a client's and a member's ids are
// made from it. Templates end a name at a space or a bracket, so names whose
// both ends are marked are read here first.

// groupFrames are the words around a group's name in Kafka's sentences.
var groupFrames = [][2]string{
	{"rebalance group ", " in state "}, {"restabilize group ", " with old generation"}, {"Stabilized group ", " generation "},
	{"in group ", " has failed"}, {"in group ", " has left"}, {"has left group ", " through explicit"},
	{"joins group ", " in Stable state"}, {"Group ", " with generation "}, {"Group ", " removed dynamic members"},
	{"joined group ", " with generation "}, {"Joined group '", "' ("}, {`roup "`, `"`}, {`"groupId":"`, `"`},
	{"for group ", " because"},
}

// springEndings follow the group's name, with which Spring starts these messages.
var springEndings = []string{": partitions assigned:", ": partitions revoked:", ": partitions lost:", ": Consumer stopped"}

var (
	structuredGroup = regexp.MustCompile(` group(?:Id)?=(.+?)(?: [\w.-]+=| \w+: |$)`)
	upToUUID        = regexp.MustCompile(`^[^,']{0,300}?-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
)

// bracketed returns what follows an opening that holds a "[", up to the "]" that closes it.
func bracketed(text, opening string) (inside string, found bool) {
	_, rest, found := strings.Cut(text, opening)
	if end := closingBracket(rest); found && end >= 0 {
		return rest[:end], true
	}
	return "", false
}

// closingBracket is the position of the "]" that closes a bracket opened before text, or -1.
func closingBracket(text string) int {
	for at, depth := 0, 1; ; at++ {
		next := strings.IndexByte(text[at:], ']')
		if next < 0 {
			return -1
		}
		depth += strings.Count(text[at:at+next], "[") - 1
		if at += next; depth == 0 {
			return at
		}
	}
}

// groupIn finds the name of the group that one of Kafka's messages is about, or "".
func groupIn(text string) string {
	for _, opening := range [...]string{"[GroupId ", "[GroupId=", "[Group "} {
		if group, found := bracketed(text, opening); found {
			return group
		}
	}
	for _, frame := range groupFrames {
		if _, rest, found := strings.Cut(text, frame[0]); found {
			if group, _, found := strings.Cut(rest, frame[1]); found {
				return group
			}
		}
	}
	for _, ending := range springEndings {
		if group, _, found := strings.Cut(text, ending); found && !strings.Contains(group, ": ") {
			return group
		}
	}
	return ""
}

// takeWholeNames must come before the templates, which fill only what is empty.
func (r *Record) takeWholeNames() {
	set := func(key, value string) {
		if value != "" && value != "null" && value != "None" {
			r.fields[key] = value
		}
	}
	if prefix, found := bracketed(r.first, ConsumerPrefix); found {
		prefix, group, _ := strings.Cut(prefix, ", groupId=")
		_, client, _ := strings.Cut(prefix, "clientId=")
		set("group", group)
		set("client", client)
		return
	}
	if !r.Match.ByKafka() {
		return
	}
	set("group", groupIn(r.first))
	if r.Line.Structured && r.fields["group"] == "" {
		if match := structuredGroup.FindStringSubmatch(r.first); match != nil {
			set("group", match[1])
		}
	}
}

// IsPlainName reports whether a template would read all of a name.
func IsPlainName(name string) bool { return !strings.ContainsAny(name, " \t,;'\"()[]{}") }

// WidenNames mends a group's name that was cut short, given one that other
// records show whole, and a member id that was cut at the same place.
func (r *Record) WidenNames(whole string) {
	who := &r.Who
	if who.Group == "" || !strings.HasPrefix(whole, who.Group) || who.Group != whole && !strings.Contains(r.first, "roup "+whole) {
		return
	}
	who.Group = whole
	for rest := r.first; who.Member != "" && strings.Contains(rest, who.Member); rest = rest[1:] {
		rest = rest[strings.Index(rest, who.Member):]
		if id := upToUUID.FindString(rest); strings.Contains(id, whole) {
			who.Member = id
			return
		}
	}
}
