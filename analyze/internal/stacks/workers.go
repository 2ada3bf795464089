package stacks

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

// Workers are the threads that a consumer hands its records to. No frame says so, so they are known by being in
// the middle of the application's work, on no one else's behalf, with something that ties them to the consumer.

// workerLike matches the threads of the frameworks' pools, and what people call their own.
var workerLike = regexp.MustCompile(`(?i)pc-pool|boundedElastic|^parallel-|worker|consum|process|handler|kafka`)

// isMidCall tells a thread at work from one that waits for some: a queue, a timer or a caller.
func isMidCall(dump *evidence.ThreadDump, thread *evidence.Thread) bool {
	runtime := runtimeOf(dump)
	switch runtime.DependencyOf(thread).Kind {
	case "":
		return runtime.WaitOf(thread) == Computing
	case evidence.OnChannel:
		return thread.Status == "chan send" || runtime == runtimes.JVM
	case evidence.OnSleep:
		// A loop that sleeps between rounds does so in its outermost frames.
		return len(lists.Filter(thread.Frames, runtime.IsApplication)) > 2
	case evidence.OnSocket:
		return !runtimes.HasFrame(thread.Frames, "ccept") // accept or Accept: a server that waits for a caller
	}
	return true
}

// workersIn returns the indexes of a dump's workers.
func (c *consumerThreads) workersIn(dump *evidence.ThreadDump) []int {
	runtime, pollerTypes, sizes := runtimeOf(dump), map[string]bool{}, map[family]int{}
	var candidates []int
	hasPoller := false
	for i, thread := range lists.Pointers(dump.Threads) {
		switch read := c.readings.of(dump, thread); {
		case c.threadAt(dump, i) != nil:
			hasPoller = true
			for _, frame := range lists.Filter(thread.Frames, runtime.IsApplication) {
				pollerTypes[typeOf(frame)] = true
			}
		case !read.hasOwn, read.servesOthers, c.namedForOtherWork(thread.Name):
		case isMidCall(dump, thread):
			candidates = append(candidates, i)
			sizes[c.familyOf(dump, thread)] += 1 + thread.Others
		}
	}
	return lists.Filter(candidates, func(i int) bool {
		s := stackOf(dump, i)
		startedByPoller := runtime == runtimes.JVM && pollerTypes[typeOf(s.Own[len(s.Own)-1])]
		inPool := sizes[c.familyOf(dump, s.Thread)] > 1
		return hasPoller && (startedByPoller || inPool || workerLike.MatchString(s.Name) || s.runsHandler())
	})
}

// typeOf is the class of a frame's method, without the part that an inner class or a lambda adds.
func typeOf(frame evidence.Frame) string {
	class, _, _ := strings.Cut(frame.Method[:max(strings.LastIndexByte(frame.Method, '.'), 0)], "$")
	return class
}

// followWorkers has a stack for each dump in which a worker was at work.
func followWorkers(dumps []*evidence.ThreadDump, known *consumerThreads) []*Thread {
	var workers []*Thread
	byKey := map[threadKey]*Thread{}
	for _, dump := range dumps {
		for _, i := range known.workersIn(dump) {
			key := known.keyOf(dump, &dump.Threads[i])
			if byKey[key] == nil {
				byKey[key] = known.newThread(dump, &dump.Threads[i])
				byKey[key].Worker = true
				if consumers := known.consumersIn(dump); len(consumers) == 1 {
					byKey[key].Consumer = consumers[0]
				}
				workers = append(workers, byKey[key])
			}
			byKey[key].Stacks = append(byKey[key].Stacks, stackOf(dump, i))
		}
	}
	return workers
}

// WorkersOf returns the workers in the processes of some consumer threads.
func (p *Profile) WorkersOf(threads []*Thread) []*Thread {
	return lists.Filter(p.Workers, func(worker *Thread) bool {
		return slices.ContainsFunc(threads, func(t *Thread) bool { return t.Process == worker.Process })
	})
}

// HandsOn reports whether, in most of the dumps of some consumer threads, a worker of theirs was at work.
func (p *Profile) HandsOn(threads []*Thread) bool {
	dumpsOf := func(threads []*Thread) int {
		dumps := map[*evidence.ThreadDump]bool{}
		for _, stack := range Of(threads) {
			dumps[stack.Dump] = true
		}
		return len(dumps)
	}
	return float64(dumpsOf(p.WorkersOf(threads))) > mostlyAtWork*float64(dumpsOf(threads))
}

// Doers returns the threads that do the work of some consumer threads: their workers, where
// they only poll or wait for those, or else themselves.
func (p *Profile) Doers(threads []*Thread) []*Thread {
	var doers []*Thread
	for _, own := range lists.Series(threads, func(t *Thread) string { return t.Process }, func(_, _ *Thread) int { return 0 }) {
		doers = append(doers, p.doersInProcess(own)...)
	}
	return doers
}

func (p *Profile) doersInProcess(threads []*Thread) []*Thread {
	ownWork := lists.Filter(Busy(Of(threads)), func(s Stack) bool {
		kind := s.WaitsOn().Kind
		return s.Wait == Computing || kind != "" && kind != evidence.OnChannel
	})
	if p.HandsOn(threads) && 2*len(ownWork) < len(Of(threads)) {
		return p.WorkersOf(threads)
	}
	return threads
}

// Holders returns the threads of a dump that are in a call which takes a pooled connection.
func Holders(dump *evidence.ThreadDump) []Stack {
	var holders []Stack
	for i := range dump.Threads {
		s := stackOf(dump, i)
		if len(s.Own) > 0 && s.WaitsOn().Kind != evidence.OnConnectionPool && holdsConnection(s) {
			holders = append(holders, s)
		}
	}
	return holders
}

// holdsConnection also counts a thread that does something else inside a transaction.
func holdsConnection(s Stack) bool {
	return s.WaitsOn().Kind == evidence.OnDatabase ||
		runtimes.HasFrame(s.Frames, ".invokeWithinTransaction", "TransactionTemplate.execute", "JdbcTemplate.execute")
}
