package stacks

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/subjects"
	"github.com/lagmortem/lagmortem/internal/clients"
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
	families  map[string]bool
}

// identifyThreads finds the consumers' threads. A plain consumer has no Kafka
// frame while it is in its handler, so a log, another dump or a sibling must tell.
func identifyThreads(dumps []evidence.ThreadDump, log *clientlog.Log) *consumerThreads {
	c := &consumerThreads{
		dumps: lists.Pointers(dumps), jvms: subjects.JVMs(dumps, log), consumers: log.Consumers,
		found: map[threadKey]*Thread{}, rejected: map[threadKey]bool{}, families: map[string]bool{},
	}
	c.addWhere(c.showsItself)
	c.addWhere(c.isSibling)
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
			if _, background := clients.DoingOf(thread.Frames); background || strings.HasPrefix(thread.Name, evidence.HeartbeatThread) {
				c.rejected[key] = true
			} else if test(dump, thread) {
				c.found[key] = &Thread{Name: thread.Name, Host: dump.Host, Process: key.process, PID: dump.PID}
				// Replicas on unnamed hosts share their threads' names.
				if consumers := c.consumersOn(dump, thread.Name); len(consumers) == 1 {
					c.found[key].Consumer = consumers[0]
				}
				c.families[family(thread)] = true
			}
		}
	}
}

// showsItself reports whether a Kafka frame or a log line shows the thread to be a consumer's.
func (c *consumerThreads) showsItself(dump *evidence.ThreadDump, thread *evidence.Thread) bool {
	doing, _ := clients.DoingOf(thread.Frames)
	return doing != "" || len(c.consumersOn(dump, thread.Name)) > 0
}

func (c *consumerThreads) isSibling(_ *evidence.ThreadDump, thread *evidence.Thread) bool {
	return len(c.families) > 0 && slices.ContainsFunc(thread.Frames, isApplication) && c.families[family(thread)]
}

func isNamedLikeConsumer(dump *evidence.ThreadDump, thread *evidence.Thread) bool {
	frame, own := TopApplicationFrame(thread.Frames)
	idleMain := thread.Name == "main" && runtimes.JVM.WaitOf(thread) == Parked
	named := thread.Name == "main" || consumerLike.MatchString(thread.Name+frame.Method)
	return own && named && !idleMain && len(dump.Groups()) > 0
}

func (c *consumerThreads) consumersOn(dump *evidence.ThreadDump, thread string) []*clientlog.Consumer {
	stream := c.jvms[dump].Stream
	return lists.Filter(c.consumers, func(consumer *clientlog.Consumer) bool {
		mayBeItsLog := stream == "" || stream == consumer.Stream
		return mayBeItsLog && mayRunOn(consumer, dump.Host) && consumer.PollsOn(thread)
	})
}

func mayRunOn(c *clientlog.Consumer, host string) bool {
	return c.Host == "" || subjects.MayBeAmong(host, []string{c.Host})
}

var (
	digits       = regexp.MustCompile(`\d+`)
	consumerLike = regexp.MustCompile(`(?i)consum|kafka|listen|poll`)
)

// family is what the threads of one pool share: their name but for its numbers, and the bottom of their stack.
func family(thread *evidence.Thread) string {
	name := digits.ReplaceAllString(thread.Name, "#")
	for _, frame := range slices.Backward(thread.Frames) {
		if isApplication(frame) {
			return name + " " + frame.Method
		}
	}
	return name
}
