package message

import (
	"slices"

	"github.com/lagmortem/lagmortem/internal/clients"
	ev "github.com/lagmortem/lagmortem/internal/evidence"
)

// applicationRows are what applications, runtimes and the kernel say.
func applicationRows() []row {
	rows := []row{
		clients.Says("Exception in thread").Take(`thread "<thread>"`, "thread '<thread>'", "thread <thread>:"),
		callback("assigned", ev.Assigned),
		callback("revoked", ev.Revoked),
		clients.Says("assigned []", ev.Assigned), clients.Says("assigned: []", ev.Assigned),
		clients.Says("Pausing [", ev.Paused).Take("ausing <partitions>"),
		clients.Says("Resuming [", ev.Unpaused).Take("esuming <partitions>"),
		flow("resuming", ev.Unpaused), flow("resumed", ev.Unpaused), flow("unpaus", ev.Unpaused),
		flow("pausing", ev.Paused), flow("paused", ev.Paused),
		clients.Says(endOfFlux),
		commit("committed").With("offset", "batch", "records", "messages", "kafka"),
		commit("commit").With("offset", "kafka").With("succe", "complete", "done", " ok"),
		commit("提交").With("成功", "完成").With("offset", "位移", "偏移", "kafka"),

		// The broker's answers, as clients with no rows of their own name them.
		clients.Throws("UnknownMemberId", ev.MemberRejected),
		clients.Throws("OffsetOutOfRange", ev.OutOfRange),

		caused("java.lang.OutOfMemoryError", ev.OutOfMemory),
		caused("OutOfMemoryError:", ev.OutOfMemory),
		caused("OutOfMemoryException", ev.OutOfMemory),
		caused("OutOfDirectMemoryError", ev.OutOfMemory),
		caused("MemoryError", ev.OutOfMemory).With("Traceback"),
		caused("heap out of memory", ev.OutOfMemory),
		caused("runtime: out of memory", ev.OutOfMemory),
		caused("OOMKilled", ev.OutOfMemory).Without(`OOMKilled": false`, `OOMKilled":false`, "OOMKilled=false"),
		caused("Killed process", ev.OutOfMemory).With("total-vm", "out of memory"),
		caused("Out of memory: Kill", ev.OutOfMemory),
		caused("killed by the OOM killer", ev.OutOfMemory),

		caused("ListenerContainer.resume(", ev.OtherError).Because(ev.ResumeFailed),
		caused("KafkaConsumer.resume(", ev.OtherError).Because(ev.ResumeFailed),
		caused("Failed to resume", ev.OtherError).With("consumer", "listener", "partition", "consumption").Because(ev.ResumeFailed),
	}
	return slices.Concat(supervisorRows, rows, troubleRows())
}

// flow is how an application says that it holds its consumer back, or lets it go on.
func flow(verb string, kind ev.EventKind) row {
	return clients.Says(verb, kind).With("consumer", "listener", "container", "partition", "consumption").
		Without("fail", "not ", "n't", "paused=", `paused":`, "offset", "process")
}

// callback is what a rebalance listener logs. With librdkafka it is all there is.
func callback(verb string, kind ev.EventKind) row {
	return clients.Says(verb, kind).With(verb+" partition", "partitions "+verb).Without("fail", " no ", "not ").Take("artition<partitions>")
}

func commit(anchor string) row {
	return clients.Says(anchor, ev.Committed).
		Without("fail", "not ", "n't", " no ", "uncommitted", "last committed", "read_committed", "error", "exception", "unable", "lag")
}

func caused(anchor string, kind ev.EventKind) row {
	return row{Slot: cause, Anchor: anchor, Kinds: []ev.EventKind{kind}}
}
