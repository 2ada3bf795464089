package message

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/literal"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// prefixTemplates name a consumer beyond doubt, so they come before a row's own.
var prefixTemplates = []string{
	"groupId=<group>", "clientId=<client>", "instanceId=<instance>", "[GroupId <group>]", "[GroupId=<group>]", "[Group <group>]",
	`"groupId":"<group>`, `"clientId":"<client>`, `"memberId":"<member>`,
}

// sentenceTemplates are how any of Kafka's messages may name its subject.
var sentenceTemplates = []string{
	"for group <group>", "in group <group>", `roup "<group>"`, "; group: <group>", " group=<group>",
	"memberId='<member>'", "memberId=<member>", "member_id: <member>", "member_id=<member>", "member_id <member>",
	"Member <member>", "member id <member> is", "(member <member>)", "for member <member>", "Static member <member> with instance",
	"groupInstanceId=Some(<instance>)", "groupInstanceId=<instance> ", "instance id Optional[<instance>]",
	"generationId=<generation>", "generation <generation>", "generation: <generation>", "generation=<generation>",
}

var (
	librdkafkaClient = regexp.MustCompile(`[^\s|\[]+#consumer-\d+`)
	sinkTask         = regexp.MustCompile(`WorkerSinkTask\{id=([^}]+)-(\d+)\}`)
	connectContext   = regexp.MustCompile(`^(.+)\|task-(\d+)(\|offsets)?$`)
	scalaConsumer    = regexp.MustCompile(`([\w.-]+)_[A-Za-z0-9.-]+-\d{13}-[0-9a-f]{8}`)
	streamThread     = regexp.MustCompile(`stream-thread \[([^\]]+)\]`)
)

// identify says who wrote a record.
func identify(line *layout.Line, first string, m Match, f fields) evidence.Event {
	who := evidence.Event{Thread: cmp.Or(f["thread"], ThreadName(line.Thread)), Client: clientOf(line, first, m)}
	who.Framework = cmp.Or(m.row(statement).framework, m.row(thrown).framework)
	who.Group, who.ClientID, who.InstanceID, who.Member = f["group"], f["client"], f["instance"], f["member"]
	if _, group, found := strings.Cut(who.Thread, "thread | "); found && who.Group == "" {
		who.Group = group
	}
	switch {
	case who.Client == evidence.Librdkafka && who.ClientID == "":
		who.ClientID = librdkafkaClient.FindString(line.Text)
	case who.Client == evidence.Scala:
		if match := scalaConsumer.FindStringSubmatch(line.Text); match != nil {
			who.Member, who.Group = match[0], match[1]
		}
	case strings.Contains(first, "WorkerSinkTask{"):
		if match := sinkTask.FindStringSubmatch(first); match != nil {
			who.Group, who.ClientID = "connect-"+match[1], "connector-consumer-"+match[1]+"-"+match[2]
		}
	case strings.Contains(first, "stream-thread ["):
		if match := streamThread.FindStringSubmatch(first); match != nil {
			who.Thread, who.ClientID = cmp.Or(who.Thread, match[1]), match[1]+"-consumer"
		}
	}
	if who.Client == evidence.Java && who.Framework == "" {
		who.Framework = frameworkOf(who, line.Logger)
	}
	return who
}

// ThreadName is the thread that a header names. Connect logs its task in place of one.
func ThreadName(printed string) string {
	if strings.Contains(printed, "|task-") {
		return connectContext.ReplaceAllString(printed, "task-thread-$1-$2")
	}
	return printed
}

func clientOf(line *layout.Line, first string, m Match) evidence.Client {
	client := cmp.Or(m.row(statement).client, m.row(thrown).client)
	if client != evidence.Java {
		return client
	}
	// These clients borrow the Java client's words.
	switch {
	case strings.Contains(first, "[Consumer "):
	case isPythonLogger(line.Logger), strings.Contains(first, "TopicPartition(topic="), strings.Contains(first, "max_poll_"):
		return evidence.KafkaPython
	case strings.Contains(line.Text, "kafkajs"), strings.Contains(first, "KafkaJS"):
		return evidence.KafkaJS
	case strings.Contains(first, "Broker: "):
		return evidence.Librdkafka
	case strings.Contains(first, "kafka server: "):
		return evidence.Sarama
	}
	return client
}

func isPythonLogger(logger string) bool {
	return strings.HasPrefix(strings.TrimPrefix(logger, "aio"), "kafka.") && strings.ToLower(logger) == logger
}

func frameworkOf(who evidence.Event, logger string) evidence.Framework {
	switch {
	case clients.NamedAsConsumer(who.Thread), strings.Contains(logger, "ListenerContainer"):
		return evidence.Spring
	case strings.Contains(who.Thread, "StreamThread-"), strings.Contains(who.ClientID, "-StreamThread-"):
		return evidence.Streams
	case strings.HasPrefix(who.ClientID, "connector-consumer-"), strings.HasPrefix(who.Thread, "task-thread-"):
		return evidence.Connect
	}
	return ""
}

// ConsumerThreadMarks are in the names that frameworks give their consumers' threads.
var ConsumerThreadMarks = []string{"-c-1", "streamthread-", "task-thread-", "|task-"}

// NamedAsConsumer reports whether a framework gives this name to a consumer's thread.
func NamedAsConsumer(thread string) bool {
	return clients.NamedAsConsumer(thread) || strings.Contains(thread, "StreamThread-") ||
		strings.HasPrefix(thread, "task-thread-") || strings.Contains(thread, "|task-")
}

// ProvesConsumerThread reports whether only a thread that polls logs such a line.
func ProvesConsumerThread(line *layout.Line, m Match) bool {
	switch m.Kind() {
	case evidence.Joining, evidence.Assigned, evidence.Revoked, evidence.Lost, evidence.Resumed, evidence.Sought, evidence.CommitFailed:
		return line.Thread != "" && !isBackground(line) && !IsOtherClient(line)
	}
	return false
}

// isBackground recognises a client's own threads, also by the last 15 characters
// that Spring Boot prints, which may be no more than the end of the group's name.
func isBackground(line *layout.Line) bool {
	const cut = 15
	thread := line.Thread
	if strings.Contains(thread, "| ") || strings.HasSuffix(thread, "ground_thread") || strings.HasSuffix(thread, "-heartbeat") {
		return true
	}
	group, _, _ := strings.Cut(line.Message, "]")
	return strings.HasSuffix(thread, "beat-thread") || len(thread) >= cut-1 && strings.HasSuffix(group, thread)
}

// IsOtherClient recognises the lines of clients that are not the group's
// consumers, though they log the same words.
func IsOtherClient(line *layout.Line) bool {
	text := line.Text[:min(len(line.Text), 400)]
	for _, mark := range otherClients {
		if strings.Contains(text, mark) {
			return true
		}
	}
	return false
}

var otherClients = []string{
	"[Producer ", "[AdminClient ", "[Worker ", "[ShareConsumer ", "-restore-consumer", "-global-consumer", "#producer-",
	"kafka-producer-network", "kafka-admin-client", "WorkerCoordinator", "DistributedHerder",
	"[ReplicaFetcher", "[Controller ", "[RaftManager", "ChannelManager", "[SocketServer", "[TransactionCoordinator",
}

// IsKafkas reports whether a line's logger or prefix is that of a Kafka library.
func IsKafkas(line *layout.Line) bool {
	for _, prefix := range [...]string{
		"[Consumer ", "[GroupCoordinator ", "[GroupMetadataManager ", "stream-thread [", "stream-client [", "WorkerSinkTask{",
	} {
		if strings.HasPrefix(line.Message, prefix) {
			return true
		}
	}
	for _, prefix := range [...]string{
		"org.apache.kafka", "o.a.k", "o.apache.kafka", "org.springframework.kafka", "o.s.k", "kafka.", "aiokafka.", "kafkajs", "librdkafka",
	} {
		if literal.HasPrefix(line.Logger, prefix) {
			return true
		}
	}
	return strings.HasSuffix(line.Logger, "$ListenerConsumer") || strings.HasSuffix(line.Logger, "MessageListenerContainer")
}

// Subject is the part of a message that says which consumer or group it is
// about. Records fold together only if it is equal.
func Subject(text string) (subject, rest string) {
	for _, opening := range [...]string{"[Consumer ", "stream-thread ["} {
		if strings.HasPrefix(text, opening) {
			if inside, closed := bracketed(text, opening); closed {
				end := len(opening) + len(inside)
				return text[:end], text[end+1:]
			}
			return text, ""
		}
	}
	if strings.Contains(text, "roup") {
		if group := groupIn(text); group != "" {
			return group, text
		}
	}
	for _, mark := range [...]string{"[GroupId", "groupId=", "WorkerSinkTask{", "[Group ", "roup "} {
		if at := strings.Index(text, mark); at >= 0 {
			after := text[min(at+len(mark)+1, len(text)):]
			if end := strings.IndexByte(after, ' '); end >= 0 {
				return text[at : len(text)-len(after)+end], text
			}
			return text[at:], text
		}
	}
	return "", text
}
