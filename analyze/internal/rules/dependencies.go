package rules

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

// What to say, and do, about each thing that a handler can wait on.

// dependencyWords is the object of "waits on": "PostgreSQL", "an HTTP call".
func dependencyWords(d evidence.Dependency) string {
	switch d.Kind {
	case evidence.OnDatabase:
		return cmp.Or(d.Name, "the database")
	case evidence.OnCache:
		return cmp.Or(d.Name, "the cache")
	case evidence.OnConnectionPool:
		return "a connection from " + cmp.Or(d.Name, "its pool")
	case evidence.OnHTTP:
		if d.Name == "gRPC" {
			return "a gRPC call" + prefixed(" to ", d.Address)
		}
		return "an HTTP call" + prefixed(" to ", d.Address)
	case evidence.OnKafkaProducer:
		return "a send to " + cmp.Or(d.Name, "Kafka")
	case evidence.OnLock:
		return "a lock"
	case evidence.OnChannel:
		return cmp.Or(d.Name, "a channel")
	case evidence.OnSocket:
		return "a socket" + prefixed(" to ", d.Address)
	}
	return ""
}

// waitWords says what most of some stacks do: "waiting on PostgreSQL", "computing".
func waitWords(sampled []stacks.Stack) string {
	dependency, _ := stacks.UsualDependency(sampled)
	return cmp.Or(prefixed("waiting on ", dependencyWords(dependency)), string(stacks.UsualWait(sampled)))
}

// blockingQueries lists each session that waits for a lock, and the one that holds it.
const blockingQueries = `psql -h DB_HOST -p DB_PORT -x -c "SELECT w.pid, w.query, b.pid AS blocker, b.state, now() - b.xact_start AS open_for, b.query ` +
	`FROM pg_stat_activity w LEFT JOIN pg_stat_activity b ON b.pid = ANY(pg_blocking_pids(w.pid)) WHERE w.state = 'active'"`

// lookInto says how to see, at the other end, why a call takes long. Each command only reads.
var lookInto = map[string]runtimes.Advice{
	"PostgreSQL": {Text: "Find the query in PostgreSQL, and the session that blocks it, if one does.", Command: blockingQueries},
	"MySQL": {
		Text:    "Find the query in MySQL, and the session that blocks it, if one does.",
		Command: `mysql -h DB_HOST -P DB_PORT -E -e 'SELECT * FROM sys.innodb_lock_waits; SHOW FULL PROCESSLIST'`,
	},
	"MongoDB": {
		Text:    "Find the operation in MongoDB; COLLSCAN in its plan means that an index is missing.",
		Command: `mongosh --host DB_HOST --port DB_PORT --eval 'db.currentOp({active: true, secs_running: {$gte: 1}})'`,
	},
	"Redis": {
		Text:    "See what keeps Redis busy, and which clients are blocked.",
		Command: "redis-cli -h DB_HOST -p DB_PORT SLOWLOG GET 10; redis-cli -h DB_HOST -p DB_PORT CLIENT LIST",
	},
	"Elasticsearch": {
		Text:    "See whether Elasticsearch queues or rejects writes.",
		Command: `curl -s 'http://DB_HOST:DB_PORT/_cat/thread_pool/write,search?v'`,
	},
}

// plainAddress needs no quoting.
var plainAddress = regexp.MustCompile(`^(\w[\w.-]*):(\d+)$`)

// adviseQuery fills in the server's address, where an error gave it.
func (f *Finding) adviseQuery(kind diagnosis.ActionKind, advice runtimes.Advice, server evidence.Dependency) {
	if address := plainAddress.FindStringSubmatch(server.Address); address != nil {
		advice.Command = strings.NewReplacer("DB_HOST", address[1], "DB_PORT", address[2]).Replace(advice.Command)
	}
	f.adviseCommand(kind, advice.Text+" This only reads.", advice.Command)
}

// adviseLookingInto gives the first step for a call that is slow or hangs.
func (f *Finding) adviseLookingInto(kind diagnosis.ActionKind) {
	caller := f.handlerName()
	if advice, known := lookInto[f.WaitsOn.Name]; known && f.WaitsOn.Kind != evidence.OnConnectionPool {
		f.adviseQuery(kind, advice, f.WaitsOn)
		return
	}
	switch f.WaitsOn.Kind {
	case evidence.OnDatabase, evidence.OnCache:
		f.advise(kind, "Look in "+dependencyWords(f.WaitsOn)+" for the call that "+caller+" makes, and for what blocks it.")
	case evidence.OnHTTP:
		f.advise(kind, "Check the service that "+caller+" calls"+inBrackets(f.WaitsOn.Address)+": its latency, its errors and its latest deploy.")
	}
}

// timeoutFor names what would bound a wait; empty if nothing would.
func timeoutFor(d evidence.Dependency) string {
	switch {
	case d.Name == "PostgreSQL":
		return "a lock_timeout and a statement_timeout"
	case d.Kind == evidence.OnDatabase:
		return "a query timeout"
	case d.Kind == evidence.OnHTTP, d.Kind == evidence.OnCache:
		return "a read timeout"
	case d.Kind == evidence.OnChannel, d.Kind == evidence.OnLock, d.Kind == evidence.OnSocket:
		return "a timeout"
	}
	return ""
}

// isShared reports whether every record would wait there alike, so that none of them is to blame.
func isShared(d evidence.Dependency) bool {
	return slices.Contains([]evidence.DependencyKind{
		evidence.OnConnectionPool, evidence.OnKafkaProducer, evidence.OnLock, evidence.OnChannel,
	}, d.Kind)
}

// dependencyOfErrors is what most of some errors came from.
func dependencyOfErrors(errors []*clientlog.Event) evidence.Dependency {
	_, same := commonDetail(lists.Filter(errors, func(e *clientlog.Event) bool { return e.WaitsOn.Kind != "" }))
	if len(same) == 0 {
		return evidence.Dependency{}
	}
	return same[len(same)-1].WaitsOn
}

// waitingOn keeps the stacks that wait on one kind of thing.
func waitingOn(sampled []stacks.Stack, kind evidence.DependencyKind) []stacks.Stack {
	return lists.Filter(sampled, func(s stacks.Stack) bool { return s.WaitsOn().Kind == kind })
}

// claimWaiting quotes the handlers that dumps show in a wait, and takes their frame.
func (f *Finding) claimWaiting(bearing causal.Bearing, waiting, busy []stacks.Stack) {
	frame, showing := stacks.HotFrame(waiting)
	if len(showing) == 0 {
		return
	}
	f.Frame = frame.Method
	f.Threads = lists.Distinct(waiting, func(s stacks.Stack) string { return s.Name })
	f.claim(bearing, fmt.Sprintf("The handler is %s in %s%s: %d of %s of a busy consumer thread show it.", waitWords(showing),
		frame.Method, inBrackets(frame.Location), len(waiting), human.Count(len(busy), "stack")), showing[len(showing)-1].Quote())
}
