// Package jvmname knows what the names of methods and threads in a JVM say, for stack traces in logs and in dumps alike.
package jvmname

import (
	"slices"
	"strings"
)

// libraries are the packages that are not the user's own code.
var libraries = strings.Fields(`
	ch.qos. clojure. co.elastic. com.alibaba. com.amazonaws. com.baomidou. com.clickhouse. com.datastax. com.fasterxml.
	com.google. com.mchange. com.microsoft. com.mongodb. com.mysql. com.sun. com.zaxxer. feign. groovy. io.confluent.
	io.github.resilience4j. io.grpc. io.lettuce. io.micrometer. io.netty. io.opentelemetry. io.reactivex. io.vertx. jakarta.
	java. javax. jdk. kafka. kotlin. kotlinx. net.bytebuddy. okhttp3. okio. oracle. org.I0Itec. org.apache.avro.
	org.apache.catalina. org.apache.commons. org.apache.dubbo. org.apache.hadoop. org.apache.hc. org.apache.http.
	org.apache.ibatis. org.apache.kafka. org.apache.log4j. org.apache.logging. org.apache.tomcat. org.apache.zookeeper.
	org.aspectj. org.codehaus. org.elasticsearch. org.hibernate. org.jooq. org.mariadb. org.mybatis. org.opensearch.
	org.postgresql. org.redisson. org.slf4j. org.springframework. reactor. redis. retrofit2. scala. software.amazon. sun.`)

// IsApplication reports whether a method, such as "com.shop.Handler.save", is the user's own: no library's, and not generated.
func IsApplication(method string) bool {
	generated := strings.Contains(method, "$$") || strings.Contains(method, "$Proxy")
	return !generated && !slices.ContainsFunc(libraries, func(prefix string) bool { return strings.HasPrefix(method, prefix) })
}

// IsSpringConsumer reports whether a thread is named as Spring names those that poll: "…#0-2-C-1".
func IsSpringConsumer(thread string) bool {
	stem := thread
	for stem != "" && stem[len(stem)-1]-'0' < 10 {
		stem = stem[:len(stem)-1]
	}
	return len(stem) < len(thread) && strings.HasSuffix(stem, "-C-")
}
