package message

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/literal"
	ev "github.com/lagmortem/lagmortem/internal/evidence"
)

// troubles say that something the handler needs can't be reached, is overloaded or does not answer.
// An error in one query or request is not among them. The first that a record holds is its reason,
// so what causes another comes before it: a pool that times out on a refused connection is not exhausted.
var troubles = []struct {
	kind    ev.EventKind
	reason  ev.Reason
	phrases []string
}{
	{ev.ProducerFailed, ev.NotEnoughReplicas, []string{
		"NOT_ENOUGH_REPLICAS", "NOT_ENOUGH_REPLICAS_AFTER_APPEND", "NotEnoughReplicas", "fewer in-sync replicas than required",
		"Not enough in-sync replicas",
	}},
	{ev.ProducerFailed, ev.RecordTooLarge, []string{
		"larger than the max message size the server", "bytes when serialized which is larger than", "Message size too large",
		"Message was too large, server rejected", "MESSAGE_TOO_LARGE", "MessageSizeTooLargeError",
	}},
	{ev.ProducerFailed, ev.BufferFull, []string{"within the configured max blocking time", "BufferExhaustedException", "Local: Queue full"}},
	{ev.ProducerFailed, ev.NoLeader, []string{"not present in metadata after", "Failed to update metadata after"}},
	{ev.ProducerFailed, ev.RecordsExpired, []string{"has passed since batch creation", "has passed since last a", "Local: Message timed out"}},
	{ev.ProducerFailed, ev.TimedOut, []string{"attempts left). Error: REQUEST_TIMED_OUT"}},
	{ev.ProducerFailed, ev.Unreachable, []string{"attempts left). Error: NETWORK_EXCEPTION"}},

	{ev.DownstreamError, ev.RateLimited, []string{
		"Too Many Requests", "TooManyRequests", "es_rejected_execution_exception", "StatusRuntimeException: RESOURCE_EXHAUSTED",
		"code = ResourceExhausted", "ProvisionedThroughputExceeded",
	}},
	{ev.DownstreamError, ev.Unreachable, []string{
		"Connection refused", "actively refused it", "Connection reset", "Connection closed by", "No route to host", "Network is unreachable",
		"no such host", "Name or service not known", "拒绝连接", "ECONNREFUSED", "ECONNRESET", "ENOTFOUND", "EHOSTUNREACH", "EAI_AGAIN",
		"java.net.ConnectException", "UnknownHostException", "NoRouteToHostException", "ConnectionRefusedError", "socket hang up",
		"Failed to establish a new connection", "Cannot connect to host", "ServerDisconnectedError", "RemoteDisconnected",
		"refused. Check that the hostname and port", "could not connect to server", "Can't connect to MySQL server",
	}},
	{ev.DownstreamError, ev.PoolExhausted, []string{
		"Connection is not available, request timed out", "GetConnectionTimeoutException", "PoolExhaustedException",
		"Timeout waiting for idle object", "Timeout waiting for connection from pool", "ConnectionRequestTimeoutException",
		"PoolAcquireTimeoutException", "Acquisition timeout while waiting for new connection", "MongoWaitQueueFullException",
		"QueuePool limit of size", "connection pool exhausted", "PoolTimeout", "connection pool timeout", "Timeout acquiring a connection",
		"timeout exceeded when trying to connect", "Could not get a resource from the pool",
	}},
	{ev.DownstreamError, ev.LockTimeout, []string{
		"Lock wait timeout exceeded", "canceling statement due to lock timeout", "database is locked", "Lock request time out period exceeded",
	}},
	{ev.DownstreamError, ev.Unavailable, []string{
		"Service Unavailable", "Bad Gateway", "StatusRuntimeException: UNAVAILABLE", "code = Unavailable", "StatusCode.UNAVAILABLE",
		"CallNotPermittedException", "Too many connections", "too many clients already", "the database system is s",
	}},
	{ev.DownstreamError, ev.TimedOut, []string{
		"Connection timed out", "connect timed out", "Read timed out", "i/o timeout", "连接超时", "ETIMEDOUT", "context deadline exceeded",
		"SocketTimeoutException", "ConnectTimeoutException", "ReadTimeoutException", "HttpTimeoutException", "Gateway Timeout",
		"Gateway Time-out", "DEADLINE_EXCEEDED", "httpx.ReadTimeout", "httpx.ConnectTimeout", "SocketTimeoutError", "ConnectionTimeoutError",
		"ConnectTimeoutError", "HeadersTimeoutError", "AxiosError: timeout of", "Client.Timeout exceeded", "SQLTimeoutException",
		"QueryTimeoutException", "canceling statement due to statement timeout", "RedisCommandTimeoutException",
	}},
	// These wrap any of the above, and are all that is left where the cause was not logged.
	{ev.DownstreamError, ev.Unreachable, []string{
		"Unable to acquire JDBC Connection", "Failed to obtain JDBC Connection", "Could not get JDBC Connection",
		"Could not open JDBC Connection", "JDBCConnectionException", "Communications link failure", "SQLTransientConnectionException",
		"SQLNonTransientConnectionException", "SQLRecoverableException", "MySQL server has gone away", "could not establish the connection",
		"MongoTimeoutException", "MongoSocket", "MongoNetworkError", "ServerSelectionTimeoutError", "MongoServerSelectionError",
		"NoHostAvailableException", "AllNodesFailedException", "NoNodeAvailableException", "Elasticsearch Unreachable",
		"appears to be unreachable or down", "NoLivingConnectionsError", "RedisConnectionException", "RedisConnectionFailureException",
		"JedisConnectionException", "Unable to connect to Redis", "ResourceAccessException", "HttpHostConnectException",
		"NoHttpResponseException", "WebClientRequestException", "httpx.ConnectError", "TypeError: fetch failed",
	}},
}

func troubleRows() (rows []row) {
	for _, trouble := range troubles {
		for _, phrase := range trouble.phrases {
			rows = append(rows, caused(phrase, trouble.kind).Because(trouble.reason).Without("ClientAbortException"))
		}
	}
	return rows
}

// dependencies are known by a mark in an error's text or frames, in lower case, or else by their usual
// port. One that is built on another comes before it, and a pool counts only if it was exhausted.
var dependencies = []struct {
	kind       ev.DependencyKind
	name, port string
	marks      []string
}{
	{ev.OnConnectionPool, "HikariCP", "", []string{"zaxxer.hikari", "connection is not available"}},
	{ev.OnConnectionPool, "Druid", "", []string{"alibaba.druid", "getconnectiontimeoutexception"}},
	{ev.OnConnectionPool, "Tomcat JDBC", "", []string{"tomcat.jdbc"}},
	{ev.OnConnectionPool, "DBCP", "", []string{"dbcp"}},
	{ev.OnConnectionPool, "Agroal", "", []string{"io.agroal", "acquisition timeout"}},
	{ev.OnConnectionPool, "Jedis", "", []string{"jedis", "a resource from the pool"}},
	{ev.OnConnectionPool, "Apache HttpClient", "", []string{"connection from pool", "connectionrequesttimeoutexception"}},
	{ev.OnConnectionPool, "Reactor Netty", "", []string{"poolacquiretimeoutexception"}},
	{ev.OnConnectionPool, "SQLAlchemy", "", []string{"queuepool"}},
	{ev.OnConnectionPool, "Knex", "", []string{"knex"}},

	{ev.OnDatabase, "PostgreSQL", "5432", []string{"postgres", "psqlexception", "psycopg", "asyncpg", "jackc/pgx", "pq: ", "node_modules/pg"}},
	{ev.OnDatabase, "MySQL", "3306", []string{"mysql", "mariadb", "lock wait timeout"}},
	{ev.OnDatabase, "Oracle", "1521", []string{"oracle.jdbc", "oracle.net", "oracledb"}},
	{ev.OnDatabase, "SQL Server", "1433", []string{"sqlserver", "sqlclient"}},
	{ev.OnDatabase, "ClickHouse", "8123", []string{"clickhouse"}},
	{ev.OnDatabase, "MongoDB", "27017", []string{"mongo", "serverselectiontimeouterror"}},
	{ev.OnDatabase, "Cassandra", "9042", []string{"datastax", "cassandra", "nohostavailable", "allnodesfailed"}},
	{ev.OnDatabase, "Elasticsearch", "9200", []string{"elasticsearch", "co.elastic.", "opensearch", "es_rejected", "nolivingconnections"}},
	{ev.OnCache, "Redis", "6379", []string{"redis.", "redisconn", "rediscomm", "to redis", "redis:", "lettuce", "jedis", "redisson", "ioredis"}},
	{ev.OnDatabase, "JDBC", "", []string{"jdbc", "java.sql."}},

	{ev.OnHTTP, "gRPC", "", []string{"grpc", "statusruntimeexception", "rpc error: code"}},
	{ev.OnHTTP, "Feign", "", []string{"feign."}},
	{ev.OnHTTP, "WebClient", "", []string{"webclient"}},
	{ev.OnHTTP, "Spring's HTTP client", "", []string{"springframework.web.client", "resourceaccessexception"}},
	{ev.OnHTTP, "OkHttp", "", []string{"okhttp"}},
	{ev.OnHTTP, "Apache HttpClient", "", []string{"apache.hc.", "apache.http."}},
	{ev.OnHTTP, "Java's HTTP client", "", []string{".net.http.", "httpurlconnection", "server returned http"}},
	{ev.OnHTTP, "aiohttp", "", []string{"aiohttp"}},
	{ev.OnHTTP, "httpx", "", []string{"httpx"}},
	{ev.OnHTTP, "requests", "", []string{"requests.exceptions", "connectionpool(host="}},
	{ev.OnHTTP, "axios", "", []string{"axios"}},
	{ev.OnHTTP, "undici", "", []string{"undici", "fetch failed"}},
	{ev.OnHTTP, "net/http", "", []string{`get "http`, `post "http`, `put "http`, `patch "http`, `delete "http`, "client.timeout"}},
	{ev.OnHTTP, "", "", []string{"http://", "https://", "status code", "too many requests", "service unavailable", "gateway"}},
}

// identifyDependency returns the first of the dependencies that the text marks, and that mark.
func identifyDependency(text string, exhausted bool) (ev.Dependency, string) {
	text = strings.ToLower(text)
	for _, d := range dependencies {
		at := slices.IndexFunc(d.marks, func(mark string) bool { return strings.Contains(text, mark) })
		if at >= 0 && (exhausted || d.kind != ev.OnConnectionPool) {
			return ev.Dependency{Kind: d.kind, Name: d.name}, d.marks[at]
		}
	}
	return ev.Dependency{}, ""
}

var (
	// HTTP 429, status code 503, "status":502, the service answered 429
	httpStatus = regexp.MustCompile(`(?i)\b(?:status(?:[ _]?code)?|response code|http(?:/[\d.]+)?|answered|returned|responded(?: with)?)["':= ]+(429|50[234])\b`)
	// HikariPool-1 - Connection is not available, request timed out after 3000ms (total=4, active=4, idle=0, waiting=7)
	hikariPool  = regexp.MustCompile(`(\S+) - Connection is not available`)
	poolActive  = regexp.MustCompile(`\b(?:active[= ]|busy:)(\d+)`)
	poolWaiting = regexp.MustCompile(`\bwaiting=(\d+)`)

	// Each has a host and perhaps a port, the surest first.
	addresses = []*regexp.Regexp{
		regexp.MustCompile(`host='([\w.-]+)', port=(\d+)`),
		regexp.MustCompile(`(?:tcp (?:\S+->)?|ECONN\w+ |ETIMEDOUT |[Cc]onnect(?:ion|ing)? to (?:host )?|refused: )([\w.-]+)(?:/[\d.]*)?:(\d+)\b`),
		regexp.MustCompile(`[a-z]://(?:[^\s/@]*@)?([\w.-]+)(?::(\d+))?`),
		regexp.MustCompile(`server at "([\w.-]+)".{0,50}? port (\d+)`),
	}
	// Errors that point to their library's manual.
	manualLink = regexp.MustCompile(`(?:error at|information check|information see):? https?://\S+`)
)

// statusReason reads an HTTP status that says the service is busy or down. No row can, as rows see no digits.
func statusReason(text string) (reason ev.Reason, status string) {
	if !strings.Contains(text, "429") && !strings.Contains(text, "50") {
		return "", ""
	}
	match := httpStatus.FindStringSubmatch(text)
	if match == nil {
		return "", ""
	}
	return map[string]ev.Reason{"429": ev.RateLimited, "502": ev.Unavailable, "503": ev.Unavailable, "504": ev.TimedOut}[match[1]], match[1]
}

// trouble is why a dependency failed the record's writer, or "".
func (r *Record) trouble() ev.Reason {
	if r.Match[cause] != 0 || !r.failed() && r.Line.Level < layout.Warn {
		return r.Match.row(cause).Reason
	}
	reason, _ := statusReason(r.body)
	return reason
}

// waitsOn names what a failure came from. Where no trouble is stated, only an
// exception's class counts: any error may pass through a driver's or a server's frames.
func (r *Record) waitsOn() ev.Dependency {
	reason := r.trouble()
	if reason == "" {
		class := firstWord(r.trace.innermost)
		if !r.trace.thrown || !strings.Contains(class, ".") {
			return ev.Dependency{}
		}
		found, _ := identifyDependency(class, false)
		return found
	}
	text := manualLink.ReplaceAllString(r.body, "")
	found, _ := identifyDependency(text+"\n"+strings.Join(r.trace.libraryCalls, "\n"), reason == ev.PoolExhausted)
	host, port := addressIn(text)
	if found.Address = host; port != "" {
		found.Address += ":" + port
	}
	for _, d := range dependencies {
		if port != "" && d.port == port && (found.Name == "" || found.Name == "JDBC") {
			found.Kind, found.Name = d.kind, d.name
		}
	}
	if _, status := statusReason(text); found.Kind == "" && status != "" {
		found.Kind = ev.OnHTTP
	}
	if reason == ev.PoolExhausted {
		found.Kind, found.Name = ev.OnConnectionPool, cmp.Or(firstGroup(hikariPool, text), found.Name)
		found.Active, found.Waiting = countOf(firstGroup(poolActive, text)), countOf(firstGroup(poolWaiting, text))
	}
	found.Kind, found.Name = cmp.Or(found.Kind, ev.OnSocket), cmp.Or(found.Name, found.Address)
	return found
}

func addressIn(text string) (host, port string) {
	for _, pattern := range addresses {
		if match := pattern.FindStringSubmatch(text); match != nil {
			return match[1], match[2]
		}
	}
	return "", ""
}

// dependencyEssence is the words of a line that show its dependency, without names or addresses.
func dependencyEssence(line string) (words []string) {
	if _, mark := identifyDependency(manualLink.ReplaceAllString(line, ""), false); mark != "" && Find(line)[cause] != 0 {
		words = append(words, "("+mark+")")
	}
	if _, status := statusReason(line); status != "" {
		words = append(words, "status code "+status)
	}
	if literal.Contains(line, "connection is not available") {
		words = append(words, poolActive.FindString(line), poolWaiting.FindString(line))
	}
	return slices.DeleteFunc(words, func(word string) bool { return word == "" })
}
