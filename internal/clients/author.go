package clients

import (
	"cmp"
	"sync"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Line is a log record, as far as it shows who wrote it.
type Line struct {
	Text   string // its first line, header and all
	Logger string
	First  string // the first line of its message
	Body   string // its message and the lines after it, without frames
}

// Signs are the literals by which a log's reader finds the clients' lines.
type Signs struct {
	// Prefixes open their messages, and Loggers and LoggerEnds open and close their loggers' names.
	Prefixes, Loggers, LoggerEnds []string
	// Marks are in any line of theirs that has no logger named "kafka.", and ThreadMarks in the names
	// of the threads that poll. Both are in lower case.
	Marks, ThreadMarks []string
	// LoopFrames are in the frames of a consumer, or of a framework's loop around one.
	LoopFrames []string
	// NotConsumers are in the lines of their producers and other parts, which log the same words as a consumer.
	NotConsumers []string
}

// AllSigns gathers those of every client.
var AllSigns = sync.OnceValue(func() (s Signs) {
	for _, c := range all() {
		s.Prefixes, s.Loggers = append(s.Prefixes, c.prefixes...), append(s.Loggers, c.loggers...)
		s.LoggerEnds, s.Marks = append(s.LoggerEnds, c.loggerEnds...), append(s.Marks, c.marks...)
		s.ThreadMarks, s.LoopFrames = append(s.ThreadMarks, c.threadMarks...), append(s.LoopFrames, c.loopFrames...)
		s.NotConsumers = append(s.NotConsumers, c.notConsumers...)
	}
	return s
})

// Attribution is how far one record shows who wrote it.
type Attribution struct {
	// wording is the message that it matched. Other clients borrow the Java client's, and anyone may use common words.
	wording *Message
	// signed means that more than its wording shows its client.
	signed bool
}

// Attribute fills in who wrote a record, and the ids that its client logs in a way of its own.
// The messages are those that it matched, and who has the thread and the ids that were found so far.
func Attribute(line Line, stated, thrown *Message, who *evidence.Event) Attribution {
	a := Attribution{wording: stated}
	if stated.Client == "" || stated.Common && thrown.Client != "" && !thrown.Common {
		a.wording = thrown
	}
	if !a.wording.Common {
		who.Client, who.Framework = a.wording.Client, cmp.Or(stated.Framework, thrown.Framework)
	}
	if a.isOpen() {
		if signer := signerOf(line, who); signer != nil {
			who.Client, a.signed = signer.library, true
			who.Framework = cmp.Or(stated.Framework, thrown.Framework, signer.framework)
		}
	}
	refine(line, who)
	for _, c := range all() {
		// A framework's prefix names its consumer in any line, known or not.
		if c.names != nil && (c.framework == "" && c.library == who.Client || c.framework != "" && c.wrote(line)) {
			c.names(line, who)
		}
	}
	a.signed = a.signed || who.Framework != ""
	return a
}

// refine goes from a library to the fork of it, or the framework around it, whose signs a record bears.
func refine(line Line, who *evidence.Event) {
	if (Profile{Framework: who.Framework}).framework().library != who.Client {
		who.Framework = ""
	}
	if who.Client == "" || who.Client == java.library || who.Framework != "" {
		return
	}
	closer := find(func(c *client) bool {
		isCloser := c.forkOf == who.Client || c.library == who.Client && c.framework != ""
		return isCloser && c.wrote != nil && c.wrote(line)
	})
	if closer != nil {
		who.Client, who.Framework = closer.library, closer.framework
	}
}

// isOpen reports whether the wording leaves it open who wrote it.
func (a Attribution) isOpen() bool {
	return a.wording != nil && (a.wording.Common || a.wording.Client == java.library)
}

// signerOf prefers a framework to its library, and Java's signs to those of its borrowers, which are looser.
func signerOf(line Line, who *evidence.Event) *client {
	wrote := func(c *client) bool { return c.wrote != nil && c.wrote(line) }
	framework := find(func(c *client) bool {
		return c.framework != "" && (wrote(c) || c.clientID != nil && c.clientID.MatchString(who.ClientID))
	})
	if framework = cmp.Or(byThread(who.Thread), framework); framework != nil {
		return framework
	}
	if wrote(java) {
		return java
	}
	return find(wrote)
}

// Process settles who wrote the records of one process that leave it open.
type Process struct {
	signedByJava, wordedAsJava bool
	other                      evidence.Client
}

// Note takes in one of the process's records.
func (p *Process) Note(a Attribution, who *evidence.Event) {
	switch {
	case who.Client == java.library:
		p.signedByJava, p.wordedAsJava = p.signedByJava || a.signed, true
	case who.Client != "" && who.Client != evidence.Broker && !Of(who.Client).OnJVM() && !isForkOf(p.other, who.Client):
		p.other = who.Client
	}
}

// Settle names the client of a record, once all have been noted. Where nothing is Java's beyond doubt,
// its words are those of the other client that was seen.
func (p *Process) Settle(a Attribution, who *evidence.Event) {
	switch {
	case p.other != who.Client && isForkOf(p.other, who.Client):
		who.Client = p.other
	case a.signed || who.Client != java.library && (who.Client != "" || !a.isOpen()):
	case p.other != "" && !p.signedByJava:
		who.Client, who.Framework = p.other, ""
	case p.wordedAsJava && who.Client == "":
		who.Client, who.Framework = java.library, a.wording.Framework
	}
}
