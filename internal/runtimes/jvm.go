package runtimes

import (
	"regexp"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// JVM runs Java, Kotlin and Scala. A frame's Method is like "com.shop.Handler.save".
var JVM = &Runtime{
	ID: evidence.JVM,
	Dump: Advice{
		Text:    "thread dumps",
		Command: onlyIfJVM + "for i in 1 2 3 4 5; do jstack -l PID; sleep 10; done",
		SaveAs:  "threads.txt",
	},
	MoreMemory: Advice{Text: "Restart it with more memory (-Xmx, and the container's limit)."},
	FindLeak: Advice{
		Text: "Find what fills the memory: run with -XX:+HeapDumpOnOutOfMemoryError. If it is fetched records, lower fetch.max.bytes.",
	},
	ExitOnShortage: Advice{
		Text: "Run with -XX:+ExitOnOutOfMemoryError, so that a process without its consumer does not look alive.",
	},
	trace: regexp.MustCompile(`\b(?:javax?|org|com|io|net)(?:\.[a-z]\w*)+\.[A-Z][\w$]*(?:Exception|Error)\b|\.(?:java|kt|scala):\d+\)`),
	isLibrary: func(frame evidence.Frame) bool {
		generated := strings.Contains(frame.Method, "$$") || strings.Contains(frame.Method, "$Proxy")
		return generated || startsWithAny(frame.Method, jvmLibraries)
	},
	waitOf:    jvmWait,
	libraries: jvmDependencies,
	servers: []string{
		"org.apache.catalina.", "org.apache.tomcat.util.net.", "org.eclipse.jetty.", "io.undertow.", "com.sun.net.httpserver.",
		"sun.net.httpserver.", "reactor.netty.http.server.", "io.grpc.stub.ServerCalls", "ScheduledMethodRunnable", "org.quartz.",
		"java.util.TimerThread", "FutureTask.runAndReset",
	},
}

// onlyIfJVM guards the JDK's tools, which attach with SIGQUIT. That ends any other process, such as a start script.
const onlyIfJVM = "grep -q libjvm /proc/PID/maps && "

// Commands that only a JVM has.
var (
	// GCFigures reads counters that the JVM publishes, and does not attach.
	GCFigures = Advice{Command: "jstat -gc -t PID 1s 60", SaveAs: "gc.txt"}
	// HeapHistogram pauses the JVM once.
	HeapHistogram = Advice{Command: onlyIfJVM + "jcmd PID GC.class_histogram"}
)

// jvmLibraries are the packages that are not the user's own code.
var jvmLibraries = strings.Fields(`
	ch.qos. clojure. co.elastic. com.alibaba. com.amazonaws. com.baomidou. com.clickhouse. com.datastax. com.fasterxml.
	com.google. com.mchange. com.microsoft. com.mongodb. com.mysql. com.sun. com.zaxxer. feign. groovy. io.confluent.
	io.github.resilience4j. io.grpc. io.lettuce. io.micrometer. io.netty. io.opentelemetry. io.reactivex. io.vertx. jakarta.
	java. javax. jdk. kafka. kotlin. kotlinx. net.bytebuddy. okhttp3. okio. oracle. org.I0Itec. org.apache.avro.
	org.apache.catalina. org.apache.commons. org.apache.coyote. org.apache.dubbo. org.apache.hadoop. org.apache.hc. org.apache.http.
	org.apache.ibatis. org.apache.kafka. org.apache.log4j. org.apache.logging. org.apache.tomcat. org.apache.zookeeper.
	org.aspectj. org.codehaus. org.elasticsearch. org.hibernate. org.jooq. org.mariadb. org.mybatis. org.opensearch.
	org.postgresql. org.redisson. org.slf4j. org.springframework. reactor. redis. retrofit2. scala. software.amazon. sun.
	akka. io.quarkus. io.smallrye. org.apache.flink. org.apache.pekko. org.apache.spark. org.jboss. org.jruby. org.logstash.
	io.agroal. io.r2dbc. io.undertow. net.spy.memcached. org.eclipse.jetty. org.quartz.`)

var (
	// jvmSocketFrames are native waits, which a dump reports as RUNNABLE.
	jvmSocketFrames = []string{
		".socketRead0", ".socketWrite0", "Dispatcher.read0", "Dispatcher.write0", "Net.poll", "EPoll.wait", ".epollWait",
		"KQueue.poll", ".kevent0", ".poll0", "WEPoll.wait", ".connect0", ".socketConnect", ".lookupAllHostAddr",
		"NioSocketImpl.park", "Net.accept", "SocketChannelImpl.accept", ".accept0", ".socketAccept",
	}
	jvmSleepFrames = []string{"Thread.sleep", "Thread.sleep0", "Thread.sleepNanos", "Thread.sleepNanos0"}
	jvmParkFrames  = []string{"Unsafe.park", "Object.wait", "Object.wait0", "VirtualThread.park", "VirtualThread.parkNanos"}
)

func jvmWait(thread *evidence.Thread) Wait {
	const nearTop = 6 // a virtual thread parks a few frames above its socket
	topmost := top(thread.Frames, 1)
	parked := HasFrame(topmost, jvmParkFrames...)
	switch {
	case thread.State == evidence.Blocked || thread.WaitsFor.Known:
		return OnLock
	case HasFrame(topmost, jvmSocketFrames...), parked && HasFrame(top(thread.Frames, nearTop), jvmSocketFrames...):
		return OnSocket
	case HasFrame(topmost, jvmSleepFrames...):
		return Sleeping
	case parked || thread.State == evidence.Waiting || thread.State == evidence.TimedWaiting:
		return Parked
	}
	return Computing
}

// jvmDependencies are seen only in the packages of jvmLibraries.
var jvmDependencies = []library{
	on(evidence.OnConnectionPool, "HikariCP", "hikari.util.ConcurrentBag.borrow"),
	on(evidence.OnConnectionPool, "Druid", "DruidDataSource.takeLast", "DruidDataSource.pollLast"),
	on(evidence.OnConnectionPool, "Tomcat JDBC", "jdbc.pool.FairBlockingQueue"),
	on(evidence.OnConnectionPool, "c3p0", "BasicResourcePool.awaitAvailable"),
	on(evidence.OnConnectionPool, "Agroal", "ConnectionPool.waitAvailableHandler"),
	on(evidence.OnConnectionPool, "Commons Pool", "pool2.impl.LinkedBlockingDeque.takeFirst", "pool2.impl.LinkedBlockingDeque.pollFirst"),
	on(evidence.OnConnectionPool, "Apache HttpClient",
		"AbstractConnPool.getPoolEntryBlocking", "PoolingHttpClientConnectionManager$", "StrictConnPool$"),
	on(evidence.OnConnectionPool, "MongoDB", "mongodb.internal.connection.ConcurrentPool"),

	on(evidence.OnKafkaProducer, "", "org.apache.kafka.clients.producer.", "kafka.core.KafkaTemplate"),
	on(evidence.OnDatabase, "PostgreSQL", "org.postgresql.", "io.r2dbc.postgresql."),
	on(evidence.OnDatabase, "MySQL", "com.mysql.", "org.mariadb."),
	on(evidence.OnDatabase, "Oracle", "oracle.jdbc."),
	on(evidence.OnDatabase, "SQL Server", "com.microsoft.sqlserver."),
	on(evidence.OnDatabase, "MongoDB", "com.mongodb."),
	on(evidence.OnDatabase, "Cassandra", "com.datastax."),
	on(evidence.OnDatabase, "ClickHouse", "com.clickhouse."),
	on(evidence.OnDatabase, "Elasticsearch", "org.elasticsearch.", "co.elastic.clients.", "org.opensearch."),
	on(evidence.OnDatabase, "JDBC", ".jdbc.", "org.hibernate.", "org.jooq."),
	on(evidence.OnCache, "Redis", "io.lettuce.", "redis.clients.", "org.redisson.", "springframework.data.redis."),
	on(evidence.OnCache, "Memcached", "net.spy.memcached."),
	on(evidence.OnSleep, "back-off", "springframework.retry.backoff.", "resilience4j.retry.", "ListenerUtils.stoppableSleep"),

	on(evidence.OnHTTP, "gRPC", "io.grpc."),
	on(evidence.OnHTTP, "AWS SDK", "software.amazon.awssdk.", "com.amazonaws."),
	on(evidence.OnHTTP, "Feign", "feign."),
	on(evidence.OnHTTP, "Spring's HTTP client", "springframework.web.client.", "springframework.http.client."),
	on(evidence.OnHTTP, "OkHttp", "okhttp3."),
	on(evidence.OnHTTP, "Apache HttpClient", "org.apache.hc.", "org.apache.http."),
	on(evidence.OnHTTP, "Java's HTTP client", ".net.http.", "sun.net.www."),
	on(evidence.OnLock, "", "ReentrantLock.lock", "ReentrantLock.tryLock", "ReadLock.lock", "WriteLock.lock", "Semaphore.acquire"),
	on(evidence.OnChannel, "a full queue", "BlockingQueue.put", "BlockingDeque.put", "SynchronousQueue.put"),
}
