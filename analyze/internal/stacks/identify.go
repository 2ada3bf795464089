package stacks

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/subjects"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

type threadKey struct {
	process, name string
	id, nativeID  int64
}

// consumerThreads knows which threads of which JVMs poll.
type consumerThreads struct {
	dumps     []*evidence.ThreadDump
	jvms      map[*evidence.ThreadDump]subjects.JVM
	consumers []*clientlog.Consumer
	found     map[threadKey]*Thread
	rejected  map[threadKey]bool
	families  map[family]bool

	readings          readings
	withoutNumbers    func(name string) string
	namedForOtherWork func(name string) bool
}

// identifyThreads finds the consumers' threads. A plain consumer has no Kafka
// frame while it is in its handler, so a log, another dump or a sibling must tell.
func identifyThreads(dumps []evidence.ThreadDump, log *clientlog.Log) *consumerThreads {
	c := &consumerThreads{
		dumps: lists.Pointers(dumps), jvms: subjects.JVMs(dumps, log), consumers: log.Consumers,
		found: map[threadKey]*Thread{}, rejected: map[threadKey]bool{}, families: map[family]bool{},
		readings: readings{}, namedForOtherWork: remembering(clientlog.NamedForOtherWork),
		withoutNumbers: remembering(func(name string) string { return digits.ReplaceAllString(name, "#") }),
	}
	c.addWhere(c.showsItself)
	c.addWhere(c.isSibling)
	if slices.ContainsFunc(c.dumps, func(d *evidence.ThreadDump) bool { return runtimeOf(d) != runtimes.JVM }) {
		c.addWhere(c.runsScript)
	}
	if len(c.found) == 0 {
		c.addWhere(isNamedLikeConsumer)
		for _, thread := range c.found {
			thread.Guessed = true
		}
	}
	return c
}

func (c *consumerThreads) keyOf(dump *evidence.ThreadDump, thread *evidence.Thread) threadKey {
	return threadKey{c.jvms[dump].Name, thread.Name, thread.ID, thread.NativeID}
}

// threadAt returns nil for a thread that is not a consumer's.
func (c *consumerThreads) threadAt(dump *evidence.ThreadDump, index int) *Thread {
	return c.found[c.keyOf(dump, &dump.Threads[index])]
}

func (c *consumerThreads) addWhere(test func(*evidence.ThreadDump, *evidence.Thread) bool) {
	for _, dump := range c.dumps {
		for _, thread := range lists.Pointers(dump.Threads) {
			key := c.keyOf(dump, thread)
			if c.found[key] != nil || c.rejected[key] || len(thread.Frames) == 0 {
				continue
			}
			if c.readings.of(dump, thread).background || strings.HasPrefix(thread.Name, evidence.HeartbeatThread) {
				c.rejected[key] = true
			} else if test(dump, thread) {
				c.found[key] = c.newThread(dump, thread)
				c.families[c.familyOf(dump, thread)] = true
			}
		}
	}
}

func (c *consumerThreads) newThread(dump *evidence.ThreadDump, thread *evidence.Thread) *Thread {
	found := &Thread{Name: thread.Name, Host: dump.Host, Process: c.jvms[dump].Name, PID: dump.PID, log: c.jvms[dump].Stream}
	// Replicas on unnamed hosts share their threads' names, and logs outside the JVM seldom give any.
	candidates := c.consumersOn(dump, thread.Name)
	if len(candidates) == 0 && runtimeOf(dump) != runtimes.JVM {
		candidates = c.consumersIn(dump)
	}
	if len(candidates) == 1 {
		found.Consumer = candidates[0]
	}
	return found
}

// showsItself reports whether a Kafka frame or a log line shows the thread to be a consumer's.
func (c *consumerThreads) showsItself(dump *evidence.ThreadDump, thread *evidence.Thread) bool {
	read := c.readings.of(dump, thread)
	// Outside the JVM, the thread that logs a join may be the client's own.
	logged := len(c.consumersOn(dump, thread.Name)) > 0 && (runtimeOf(dump) == runtimes.JVM || read.hasOwn)
	return read.doing != "" || logged
}

func (c *consumerThreads) isSibling(dump *evidence.ThreadDump, thread *evidence.Thread) bool {
	return len(c.families) > 0 && c.readings.of(dump, thread).hasOwn && c.families[c.familyOf(dump, thread)]
}

// runsScript takes, outside the JVM, a thread that is named as a script's main one or has a handler's frames.
// While such a consumer handles a record, its client is on no stack.
func (c *consumerThreads) runsScript(dump *evidence.ThreadDump, thread *evidence.Thread) bool {
	runtime := runtimeOf(dump)
	if runtime == runtimes.JVM || runtime.ServesOthers(thread.Frames) {
		return false
	}
	s := Stack{Thread: thread, Dump: dump, Own: lists.Filter(thread.Frames, runtime.IsApplication)}
	switch {
	case len(s.Own) == 0:
		return false
	case runtime != runtimes.Go && s.runsHandler():
		return true
	}
	alreadyFound := slices.ContainsFunc(lists.Pointers(dump.Threads), func(other *evidence.Thread) bool {
		return c.found[c.keyOf(dump, other)] != nil
	})
	isMain := thread.Name == "MainThread" || thread.Name == "main"
	atWork := len(s.Own) > 1 && (s.runsHandler() || isMidCall(dump, thread))
	return !alreadyFound && (isMain || runtime == runtimes.Go && atWork)
}

func isNamedLikeConsumer(dump *evidence.ThreadDump, thread *evidence.Thread) bool {
	frame, own := runtimes.JVM.TopApplicationFrame(thread.Frames)
	// A main thread that awaits the end does so in main, or one call below it.
	idleMain := thread.Name == "main" && runtimes.JVM.WaitOf(thread) == Parked &&
		len(lists.Filter(thread.Frames, runtimes.JVM.IsApplication)) <= 2
	named := thread.Name == "main" || consumerLike.MatchString(thread.Name+frame.Method)
	if own && named && !idleMain && len(dump.Groups()) > 0 {
		return true
	}
	// The new protocol has no heartbeat thread, and its log names no thread that polls, so any of the thread's own frames may tell.
	inConsumerCode := slices.ContainsFunc(thread.Frames, func(f evidence.Frame) bool {
		return runtimes.JVM.IsApplication(f) && consumerLike.MatchString(ShortFrame(f.Method))
	})
	return own && (named || inConsumerCode) && !idleMain && slices.ContainsFunc(dump.Threads, servesNewProtocol)
}

func servesNewProtocol(t evidence.Thread) bool {
	return clientlog.IsBackgroundThread(t.Name) && !clientlog.IsHeartbeatThread(t.Name)
}

// consumersIn returns those whose log may be of the dump's process.
func (c *consumerThreads) consumersIn(dump *evidence.ThreadDump) []*clientlog.Consumer {
	stream := c.jvms[dump].Stream
	return lists.Filter(c.consumers, func(consumer *clientlog.Consumer) bool {
		return (stream == "" || stream == consumer.Stream) && mayRunOn(consumer, dump.Host)
	})
}

func (c *consumerThreads) consumersOn(dump *evidence.ThreadDump, thread string) []*clientlog.Consumer {
	return lists.Filter(c.consumersIn(dump), func(consumer *clientlog.Consumer) bool { return consumer.PollsOn(thread) })
}

func mayRunOn(c *clientlog.Consumer, host string) bool {
	return c.Host == "" || subjects.MayBeAmong(host, []string{c.Host})
}

var (
	digits       = regexp.MustCompile(`\d+`)
	consumerLike = regexp.MustCompile(`(?i)consum|kafka|listen|poll`)
)

// family is what the threads of one pool share: their name but for its numbers, and the bottom of their stack.
type family struct{ name, outermost string }

func (c *consumerThreads) familyOf(dump *evidence.ThreadDump, thread *evidence.Thread) family {
	return family{c.withoutNumbers(thread.Name), c.readings.of(dump, thread).outermost}
}
