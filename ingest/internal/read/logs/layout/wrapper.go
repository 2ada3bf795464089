package layout

import "strings"

// unwrap removes what collectors put before or around the application's line,
// and notes the stream and time that they give.
func (p *Parser) unwrap(line *Line) {
	line.Stream, line.Text = p.cutGrepPrefix(unquote(line.Text))
	if isJSON(line.Text) {
		p.unwrapJSON(line)
		return
	}
	if stream, rest, ok := cutStream(line.Text); ok {
		line.Stream, line.Text = stream, rest
	}
	if text := line.Text; len(text) > 10 && (text[10] == 'T' || isUpper(text[0]) && text[3] == ' ') {
		if stamp, n := p.scanStamp(text); n > 0 && (n == len(text) || text[n] == ' ') {
			unwrapStamped(line, stamp, text[:n], text[min(n+1, len(text)):])
		}
	}
}

// unquote removes the marks of a quotation in a ticket or a mail.
func unquote(text string) string {
	if strings.HasPrefix(text, ">") {
		text = strings.TrimPrefix(strings.TrimLeft(text, ">"), " ")
	}
	if len(text) > 2 && text[0] == '`' && text[len(text)-1] == '`' {
		text = strings.Trim(text, "`")
	}
	return text
}

// cutGrepPrefix cuts off the file and line number that grep prints: "app.log.1:17:"
// before a match, and "app.log.1-18-" before its context. Rotated files are one stream.
func (p *Parser) cutGrepPrefix(text string) (file, rest string) {
	if len(text) < 8 || text[4] == '-' && text[7] == '-' || text[0] == '[' || text[0] == '{' || isBlank(text[0]) {
		return "", text
	}
	c := cursor{text: text}
	word, _, _ := strings.Cut(text, " ")
	if at := strings.Index(word, ".log"); at > 0 {
		c.at = at + len(".log")
		if rotated := c; rotated.skip('.') && isDigit(rotated.peek()) {
			if _, digits := rotated.number(); digits >= 4 || rotated.peek() == '.' { // a date, or .gz
				rotated.until(": ")
			}
			c = rotated
		}
		if !c.skip(':') && !c.skip('-') {
			return "", text
		}
		file = text[:at]
	}
	if _, n := p.scanStamp(text[c.at:]); n == 0 {
		numbered := c
		if _, digits := numbered.number(); digits > 0 && (numbered.skip(':') || numbered.skip('-')) {
			c = numbered
		}
	}
	return file, text[c.at:]
}

// cutStream cuts off the prefix of kubectl, "[pod/web-1/app] ", or of compose, "web-1  | ".
func cutStream(text string) (stream, rest string, ok bool) {
	if after, found := strings.CutPrefix(text, "[pod/"); found {
		stream, rest, ok = strings.Cut(after, "]")
		return stream, strings.TrimPrefix(rest, " "), ok
	}
	if text == "" || !isLetter(text[0]) {
		return "", "", false
	}
	c := cursor{text: text}
	for b := c.peek(); isLetter(b) || isDigit(b) || b == '-' || b == '_' || b == '.' || b == '@'; b = c.peek() {
		c.at++
	}
	stream = text[:c.at]
	c.skipBlanks()
	if c.at == len(stream) || !c.skip('|') || levelOf(stream) != NoLevel {
		return "", "", false
	}
	c.skip(' ')
	return stream, text[c.at:], true
}

// unwrapStamped handles the collectors that start with a time:
//
//	2024-05-01T10:00:00.123456789Z stdout F line     CRI
//	2024-05-01T10:00:00.123456789Z line              kubectl logs --timestamps
//	May 01 10:00:00 host app[42]: line               journald, syslog
func unwrapStamped(line *Line, stamp Stamp, stampText, rest string) {
	first, afterFirst, _ := strings.Cut(rest, " ")
	second, afterSecond, _ := strings.Cut(afterFirst, " ")
	switch {
	case (first == "stdout" || first == "stderr") && (second == "F" || second == "P"):
		line.Text, line.Partial = afterSecond, second == "P"
	case first == "stdout" || first == "stderr":
		line.Text = afterFirst
	case isSyslogTag(first, second, stamp):
		line.Stream, line.Text = rest[:len(first)+len(second)], afterSecond
	case stamp.Clock == Zoned && fractionDigits(stampText) > 6:
		line.Text = rest
	default:
		return
	}
	line.Stamp = stamp
}

func isSyslogTag(host, tag string, stamp Stamp) bool {
	if host == "" || host[0] == '[' || len(tag) < 2 || tag[0] == '[' || tag[len(tag)-1] != ':' || levelOf(host) != NoLevel {
		return false
	}
	return tag[len(tag)-2] == ']' || tag == "kernel:" || stamp.Clock == NoYear && !isUpper(host[0])
}

func fractionDigits(stamp string) int {
	_, fraction, _ := strings.Cut(stamp, ".")
	c := cursor{text: fraction}
	_, digits := c.number()
	return digits
}

// unwrapJSON handles Docker's json-file, the shippers that copy its "log" key,
// and journalctl -o json.
func (p *Parser) unwrapJSON(line *Line) {
	if !strings.Contains(line.Text, `"log":`) && !strings.Contains(line.Text, `"MESSAGE"`) {
		return
	}
	var text, host, pid string
	var stamp Stamp
	var found bool
	fields := jsonFields{cursor: cursor{text: line.Text}}
	for f := (field{}); fields.next(&f); {
		switch f.key {
		case "log", "MESSAGE":
			if f.parent == "" {
				text, found = p.valueOf(f), true
			}
		case "time", "@timestamp", "__REALTIME_TIMESTAMP":
			stamp, _ = p.scanStamp(f.value)
		case "_HOSTNAME", "pod_name":
			host = f.value
		case "_PID", "container_name":
			pid = f.value
		}
	}
	if !found {
		return
	}
	if host != "" {
		start := len(p.scratch)
		p.scratch = append(append(append(p.scratch, host...), '/'), pid...)
		line.Stream = p.since(start)
	}
	const dockerFragment = 16 << 10
	line.Partial = len(text) >= dockerFragment-4 && len(text) <= dockerFragment && !strings.HasSuffix(text, "\n")
	line.Text, line.Stamp = p.withoutColours(strings.TrimRight(text, "\r\n")), stamp
	line.Damaged = line.Damaged || !fields.closed
}
