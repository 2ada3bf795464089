package layout

import "strings"

// field is one key and value of a JSON or logfmt line.
type field struct {
	root        string // the outermost object that it is in
	parent, key string
	value       string // without its quotes
	escaped     bool
}

// record gathers the fields of one line by their meaning.
type record struct {
	message, thrown, thrownMessage, trace string
	nanos                                 int64
	others                                [16]field
	otherCount                            int
}

func isJSON(text string) bool {
	return len(text) > 2 && text[0] == '{' && (text[1] == '"' || text[1] == ' ' && text[2] == '"')
}

func (p *Parser) parseJSON(text string, line *Line) {
	var r record
	fields := jsonFields{cursor: cursor{text: text}}
	for f := (field{}); fields.next(&f); {
		p.assign(f, &r, line)
	}
	if r.message == "" && line.Level == NoLevel {
		line.Stamp = Stamp{} // data that the application printed
		return
	}
	line.Damaged = line.Damaged || !fields.closed
	p.compose(&r, line)
}

// parseLogfmt reads `time="…" level=info msg="…"`.
func (p *Parser) parseLogfmt(text string, line *Line) bool {
	if !isLetter(text[0]) {
		return false
	}
	key, _, found := strings.Cut(text[:min(len(text), 16)], "=")
	if !found || strings.ContainsAny(key, " [") || !strings.Contains(text, "msg=") && !strings.Contains(text, "message=") {
		return false
	}
	var r record
	for c := (cursor{text: text}); c.at < len(text); c.skipBlanks() {
		f := field{key: c.until("= \t")}
		if !c.skip('=') {
			continue
		}
		if c.peek() == '"' {
			f.value, f.escaped = c.quoted()
		} else {
			f.value = c.until(" \t")
		}
		p.assign(f, &r, line)
	}
	p.compose(&r, line)
	return true
}

func (p *Parser) assign(f field, r *record, line *Line) {
	if holdsError(f.parent) {
		p.assignThrown(f, r)
		return
	}
	if holdsError(f.root) {
		return // such as the whole request, which axios hangs on its errors
	}
	switch f.key {
	case "@timestamp", "timestamp", "time", "ts", "t", "@t", "timeMillis", "epochSecond", "asctime", "date", "datetime", "Timestamp":
		if line.Stamp.IsZero() {
			line.Stamp, _ = p.scanStamp(f.value)
		}
	case "nanoOfSecond":
		r.nanos, _ = (&cursor{text: f.value}).number()
	case "level", "log.level", "severity", "levelname", "lvl", "@l", "loglevel", "LogLevel", "Level":
		line.Level = max(line.Level, levelOf(f.value), numberedLevel(f.value))
	case "logger_name", "logger", "log.logger", "loggerName", "Category", "SourceContext":
		line.Logger = f.value
	case "thread_name", "thread", "process.thread.name", "threadName":
		line.Thread = p.valueOf(f)
	case "name":
		if f.parent == "thread" {
			line.Thread = p.valueOf(f)
		} else if f.parent == "" && line.Logger == "" {
			line.Logger = f.value
		}
	case "message", "msg", "@m", "@mt", "short_message", "Message", "event", "textPayload", "formattedMessage":
		if r.message == "" || f.parent == "" && f.key == "message" {
			r.message = p.valueOf(f)
		}
	case "stack_trace", "stack", "stacktrace", "stackTrace", "error.stack_trace", "exception", "exc_info", "@x", "throwable", "Exception":
		r.trace = p.valueOf(f)
	case "error.type":
		r.thrown = f.value
	case "error.message":
		r.thrownMessage = p.valueOf(f)
	case "@version", "level_value", "ecs.version", "endOfBatch", "loggerFqcn", "threadId", "threadPriority", "pid", "process.pid", "caller":
	default:
		if r.otherCount < len(r.others) {
			f.value = p.valueOf(f)
			r.others[r.otherCount] = f
			r.otherCount++
		}
	}
}

func holdsError(key string) bool {
	return key == "error" || key == "err" || key == "thrown" || key == "exception" || key == "cause"
}

// assignThrown reads an exception given as an object. Its innermost cause comes last.
func (p *Parser) assignThrown(f field, r *record) {
	switch f.key {
	case "type", "name", "exception_class":
		r.thrown = f.value
	case "message", "exception_message":
		r.thrownMessage = p.valueOf(f)
	case "stack_trace", "stack", "stacktrace", "extendedStackTrace":
		if !strings.HasPrefix(f.value, "[") {
			r.trace = p.valueOf(f)
		}
	}
}

// numberedLevel reads the levels of pino and bunyan (10 to 60) and of syslog.
func numberedLevel(text string) Level {
	number, digits := (&cursor{text: text}).number()
	switch digits {
	case 1:
		return syslogLevel(number)
	case 2:
		return [...]Level{Debug, Debug, Info, Warn, Error}[min(max(number/10, 1), 5)-1]
	}
	return NoLevel
}

func (p *Parser) compose(r *record, line *Line) {
	line.Headed, line.Structured = true, true
	if !line.Stamp.IsZero() {
		line.Stamp.Micros += r.nanos / 1000 % Second
	}
	first, more, _ := strings.Cut(r.message, "\n")
	start := len(p.scratch)
	p.write(first)
	for _, f := range r.others[:r.otherCount] {
		// A list of partitions is keyed by its topic, and only the object around it says what became of them.
		if f.parent != "" && strings.HasPrefix(f.value, "[") {
			p.write(" ", f.parent, ":")
		}
		p.write(" ", f.key, "=", f.value)
	}
	if more != "" {
		p.write("\n", more)
	}
	if r.trace != "" {
		p.write("\n", r.trace)
	} else if r.thrown != "" || r.thrownMessage != "" {
		p.write("\n", r.thrown, ": ", r.thrownMessage)
	}
	line.Message = p.since(start)
}

func (p *Parser) write(texts ...string) {
	for _, text := range texts {
		p.scratch = append(p.scratch, text...)
	}
}
