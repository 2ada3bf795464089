package envelope

import (
	"regexp"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs"
)

// textShape is an export that puts a prefix before each entry. The prefix's groups are named as fields.
type textShape struct {
	platform *platform
	prefix   *regexp.Regexp
	// header must be above the entries, where an application's own lines could start as they do.
	header *regexp.Regexp
	// unsure says that the prefix counts only if whole log records follow it.
	unsure bool
	// everyLine says that an entry's later lines have the prefix too.
	everyLine bool
}

const (
	isoTime     = `\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[-+][\d:]+)`
	dnsLabel    = `[a-z](?:[a-z0-9-]*[a-z0-9])?`
	podName     = `[a-z0-9][a-z0-9.-]*-(?:[a-z0-9]{5}|\d+)`
	labelSet    = `\{(?:[\w.]+="(?:[^"\\]|\\.)*"(?:, ?)?)*\}`
	sternNotice = `^[-+] (?:\S+ )?\S+ › \S+$`
)

var textShapes = []textShape{
	// Grafana: 1773478800123⇥2026-03-14T09:00:00.123Z⇥text, and from older versions one of those times.
	{platform: grafana, prefix: regexp.MustCompile(`^(?P<timestamp>\d{13})\t` + isoTime + `\t`)},
	{
		platform: grafana, prefix: regexp.MustCompile(`^(?P<timestamp>\d{13}|\d{4}-\d\d-\d\d[ T][\d:.]+(?:Z|[-+][\d:]+)?)\t`),
		header: regexp.MustCompile(`(?m)^\W*(?:Common labels|Line limit|Total bytes processed): `),
	},
	// logcli: 2026-03-14T10:00:00+01:00 {pod="orders-0"}   text
	{platform: grafana, prefix: regexp.MustCompile(`^(?P<timestamp>` + isoTime + `) (?P<labels>` + labelSet + `)(?: +|$)`)},
	// aws logs tail: 2026-03-14T09:00:00.123000+00:00 app/orders/7f3a text
	{
		platform: cloudWatch, unsure: true,
		prefix: regexp.MustCompile(`^(?P<timestamp>\S{19}(?:\.\d{6})?\+00:00) (?P<logStreamName>\w[\w.-]*[/_]\S+)(?: |$)`),
	},
	// stern: orders-0 app text, after the namespace if there are several.
	{
		platform: stern, unsure: true, everyLine: true,
		prefix: regexp.MustCompile(`^(?P<namespace>` + dnsLabel + `) (?P<pod>` + podName + `) (?P<container>` + dnsLabel + `)(?: |$)`),
	},
	{
		platform: stern, unsure: true, everyLine: true,
		prefix: regexp.MustCompile(`^(?P<pod>` + podName + `) (?P<container>` + dnsLabel + `)(?: |$)`),
	},
}

var (
	notice  = regexp.MustCompile(sternNotice)
	label   = regexp.MustCompile(`"?([\w.]+)"?[=:] ?"((?:[^"\\]|\\.)*)"`)
	colour  = regexp.MustCompile(`\x1b\[[\d;]*m`)
	isLevel = regexp.MustCompile(`^(?:trace|debug|info|warn|warning|error|fatal)$`).MatchString
)

func withoutColours(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return colour.ReplaceAllString(text, "")
}

func detectText(e *Export, head string) bool {
	first, _, _ := strings.Cut(head, "\n")
	first = strings.TrimRight(withoutColours(first), "\r")
	for _, shape := range textShapes {
		if !shape.prefix.MatchString(first) || shape.header != nil && !shape.header.MatchString(e.above) {
			continue
		}
		e.platform, e.message = shape.platform, names("line")
		if e.trial(shape.decode, head) && (!shape.unsure || e.confirms(shape)) {
			return true
		}
	}
	return false
}

// confirms tells a prefix from the first words of an application's own lines, or of a table's rows.
func (e *Export) confirms(shape textShape) bool {
	text := e.sampleOf("line")
	if isLevel(fieldsOf(e.sample[0]).first(containerFields)) {
		return false
	}
	if strings.Contains(e.above, " › ") {
		return true
	}
	const mostWithout = 0.1 // stern's own errors, or a line that was wrapped
	without := strings.Count(text, "\n") - len(e.sample)
	return logs.HasRecords(text) && (!shape.everyLine || float64(without) <= mostWithout*float64(len(e.sample)))
}

func (s textShape) decode(source *window, _ *builder, _ *notes, take func(row) error) error {
	var open row
	var text strings.Builder
	closeRow := func() error {
		if open.fields == nil {
			return nil
		}
		open.fields = append(open.fields, textValue("line", strings.TrimRight(text.String(), "\n")))
		text.Reset()
		return take(open)
	}
	err := eachLine(source, func(line string, number int) error {
		line = withoutColours(line)
		match := s.prefix.FindStringSubmatch(line)
		switch {
		case match != nil:
			err := closeRow()
			open = row{fields: s.fieldsIn(match), line: number, spread: true}
			text.WriteString(line[len(match[0]):])
			return err
		case s.everyLine && (line == "" || notice.MatchString(line)):
		case text.Len() > maxEntry:
			return errLongEntry
		default:
			text.WriteString("\n" + line)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return closeRow()
}

func (s textShape) fieldsIn(match []string) object {
	values := make(object, 0, len(match))
	for i, group := range s.prefix.SubexpNames() {
		if group == "labels" {
			values = append(values, value{key: group, kind: anObject, inner: labelsIn(match[i])})
		} else if group != "" {
			values = append(values, textValue(group, match[i]))
		}
	}
	return values
}

// labelsIn reads {pod="orders-0"} and {"pod":"orders-0"}.
func labelsIn(text string) object {
	labels := object{}
	for _, match := range label.FindAllStringSubmatch(text, -1) {
		labels = append(labels, textValue(match[1], match[2]))
	}
	return labels
}
