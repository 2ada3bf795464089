package message

import (
	"github.com/lagmortem/lagmortem/internal/clients"
	ev "github.com/lagmortem/lagmortem/internal/evidence"
)

// applicationRows are what applications, runtimes and the kernel say.
func applicationRows() []row {
	rows := []row{
		clients.Says("Exception in thread").Take(`thread "<thread>"`, "thread '<thread>'", "thread <thread>:"),
		callback("assigned", ev.Assigned),
		callback("revoked", ev.Revoked),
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
	}
	for _, anchor := range downstreamFailures {
		rows = append(rows, caused(anchor, ev.DownstreamError).Without("ClientAbortException"))
	}
	return rows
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

// downstreamFailures say that a service can't be reached, is overloaded or does
// not answer. An error in one query or request is not among them.
var downstreamFailures = []string{
	// Sockets, in any language.
	"Connection refused", "actively refused it", "Connection reset", "Connection closed by", "Connection timed out", "connect timed out", "Read timed out",
	"No route to host", "Network is unreachable", "i/o timeout", "no such host", "Name or service not known", "拒绝连接", "连接超时",
	"ECONNREFUSED", "ECONNRESET", "ETIMEDOUT", "ENOTFOUND", "EHOSTUNREACH", "context deadline exceeded",
	"java.net.ConnectException", "SocketTimeoutException", "UnknownHostException", "NoRouteToHostException", "ConnectTimeoutException",
	"ReadTimeoutException", "ConnectionRefusedError", "Failed to establish a new connection",
	// Databases and their pools.
	"Connection is not available, request timed out", "Unable to acquire JDBC Connection", "Failed to obtain JDBC Connection",
	"Could not get JDBC Connection", "Could not open JDBC Connection", "JDBCConnectionException", "Communications link failure",
	"SQLTransientConnectionException", "SQLNonTransientConnectionException", "SQLRecoverableException", "SQLTimeoutException",
	"QueryTimeoutException", "GetConnectionTimeoutException", "PoolExhaustedException", "Timeout waiting for idle object",
	"refused. Check that the hostname and port", "could not connect to server", "Can't connect to MySQL server", "MySQL server has gone away",
	"Too many connections", "too many clients already", "the database system is s", "could not establish the connection",
	"MongoTimeoutException", "MongoSocket", "MongoNetworkError", "ServerSelectionTimeoutError", "MongoServerSelectionError",
	"NoHostAvailableException", "AllNodesFailedException", "NoNodeAvailableException", "es_rejected_execution_exception",
	"Elasticsearch Unreachable", "appears to be unreachable or down", "NoLivingConnectionsError",
	"RedisConnectionException", "RedisConnectionFailureException", "RedisCommandTimeoutException", "JedisConnectionException",
	"Could not get a resource from the pool", "Unable to connect to Redis",
	// HTTP and RPC.
	"ResourceAccessException", "HttpHostConnectException", "NoHttpResponseException", "HttpTimeoutException", "WebClientRequestException",
	"Timeout waiting for connection from pool", "Service Unavailable", "Bad Gateway", "Gateway Timeout", "Gateway Time-out",
	"Too Many Requests", "StatusRuntimeException: UNAVAILABLE", "DEADLINE_EXCEEDED", "code = Unavailable", "CallNotPermittedException",
}
