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
		Command: onlyIfJVM + "for i in 1 2 3 4 5; do jstack -l PID; sleep 10; done > threads.txt",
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
	waitOf: jvmWait,
}

// onlyIfJVM guards the JDK's tools, which attach with SIGQUIT. That ends any other process, such as a start script.
const onlyIfJVM = "grep -q libjvm /proc/PID/maps && "

// Commands that only a JVM has.
const (
	// GCCommand reads counters that the JVM publishes, and does not attach.
	GCCommand = "jstat -gc -t PID 1s 60 > gc.txt"
	// HeapHistogramCommand pauses the JVM once.
	HeapHistogramCommand = onlyIfJVM + "jcmd PID GC.class_histogram"
)

// jvmLibraries are the packages that are not the user's own code.
var jvmLibraries = strings.Fields(`
	ch.qos. clojure. co.elastic. com.alibaba. com.amazonaws. com.baomidou. com.clickhouse. com.datastax. com.fasterxml.
	com.google. com.mchange. com.microsoft. com.mongodb. com.mysql. com.sun. com.zaxxer. feign. groovy. io.confluent.
	io.github.resilience4j. io.grpc. io.lettuce. io.micrometer. io.netty. io.opentelemetry. io.reactivex. io.vertx. jakarta.
	java. javax. jdk. kafka. kotlin. kotlinx. net.bytebuddy. okhttp3. okio. oracle. org.I0Itec. org.apache.avro.
	org.apache.catalina. org.apache.commons. org.apache.dubbo. org.apache.hadoop. org.apache.hc. org.apache.http.
	org.apache.ibatis. org.apache.kafka. org.apache.log4j. org.apache.logging. org.apache.tomcat. org.apache.zookeeper.
	org.aspectj. org.codehaus. org.elasticsearch. org.hibernate. org.jooq. org.mariadb. org.mybatis. org.opensearch.
	org.postgresql. org.redisson. org.slf4j. org.springframework. reactor. redis. retrofit2. scala. software.amazon. sun.
	akka. io.quarkus. io.smallrye. org.apache.flink. org.apache.pekko. org.apache.spark. org.jboss. org.jruby. org.logstash.`)

var (
	// jvmSocketFrames are native waits, which a dump reports as RUNNABLE.
	jvmSocketFrames = []string{
		".socketRead0", ".socketWrite0", "Dispatcher.read0", "Dispatcher.write0", "Net.poll", "EPoll.wait", ".epollWait",
		"KQueue.poll", ".kevent0", ".poll0", "WEPoll.wait", ".connect0", ".socketConnect", ".lookupAllHostAddr",
		"NioSocketImpl.park", ".accept", ".socketAccept",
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
