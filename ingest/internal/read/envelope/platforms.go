package envelope

import "slices"

// platform names the fields of one maker's exports, beyond those that any may have.
type platform struct {
	name string
	// list is the path to the entries in a JSON reply, and labels are the objects on the way that describe them.
	list   []string
	labels []string
	// signs tell entries that stand alone, as rows or JSON objects: they have all the fields of one sign.
	signs [][]name

	line    []name // holds a line whole, as the application printed it
	message []name // holds a message, whose level, thread and logger may be in other fields
	process []name // tells one process from another where no pod is named

	inUTC       bool  // its times are UTC although they don't say so
	newestFirst bool  // by default
	quotesTwice bool  // it may put quotes of its own around a cell
	caps        []int // the numbers of entries at which it stops without saying so
}

var platforms = []*platform{
	{
		name: "Loki", list: []string{"data", "result", "values"}, labels: []string{"stream"},
		line: names("line"), newestFirst: true, caps: []int{100, 1000, 5000},
	},
	grafana,
	{
		name: "Elasticsearch", list: []string{"hits", "hits"}, signs: signs("_source", "_index _id"),
		caps: []int{10_000},
	},
	cloudWatch,
	{
		name: "CloudWatch Logs Insights", list: []string{"results"}, signs: signs("@logStream", "@ptr"),
		process: names("@logStream"), inUTC: true, newestFirst: true, caps: []int{1000, 10_000},
	},
	{
		name: "Datadog", list: []string{"data"}, signs: signs("Date Content", "Date Host Service"),
		message: names("Content"), newestFirst: true, quotesTwice: true, caps: []int{1000, 5000, 100_000},
	},
	{
		name: "Splunk", list: []string{"results"}, signs: signs("_raw", "preview result"),
		line: names("_raw"), newestFirst: true, caps: []int{10_000, 50_000},
	},
	{
		name: "Google Cloud Logging", list: []string{"entries"}, signs: signs("insertId", "textPayload", "jsonPayload"),
		line: names("textPayload"), process: names("instance_id"), newestFirst: true, caps: []int{10_000},
	},
	{
		name: "OTLP", list: []string{"resourceLogs", "scopeLogs", "logRecords"}, labels: []string{"resource", "scope"},
		message: names("body"), process: names("service.instance.id"),
	},
	stern,
}

var (
	grafana = &platform{
		name: "Grafana or logcli", signs: signs("line timestamp", "Line tsNs", "Line Time", "Line Date"),
		line: names("line"), newestFirst: true, caps: []int{30, 1000, 5000},
	}
	cloudWatch = &platform{
		name: "CloudWatch Logs", list: []string{"events"}, signs: signs("logStreamName"),
		process: names("logStreamName"), inUTC: true, caps: []int{10_000},
	}
	stern = &platform{name: "stern", signs: signs("podName containerName", "pod container message")}
	// unnamed is any other table or list of entries, such as Kibana's, whose fields a shipper named.
	unnamed = &platform{name: "the platform", caps: []int{500, 1000, 5000, 10_000}}
)

// The names that shippers give, best first.
var (
	lineFields    = names("log")
	messageFields = names("message", "msg", "log_processed.message")
	timeFields    = names("tsNs", "timeUnixNano", "@timestamp", "_time", "Date", "observedTimeUnixNano", "ts", "datetime")
	// sequenceFields order the lines of one instant.
	sequenceFields = names("log.offset")

	podFields       = names("kubernetes.pod.name", "k8s.pod.name", "pod_name", "pod", "kubernetes.pod", "kube_pod_name")
	containerFields = names("kubernetes.container.name", "k8s.container.name", "container_name", "container")
	namespaceFields = names("kubernetes.namespace", "kubernetes.namespace_name", "k8s.namespace.name", "namespace_name", "namespace")
	hostFields      = names("host.name", "host", "host.hostname", "instance")
	serviceFields   = names("service.name", "service", "app", "job")
	// pathFields may have a pod's name somewhere in them.
	pathFields = names("log.file.path", "filename", "source", "logStreamName", "@logStream", "tags")

	levelFields  = names("log.level", "level", "severityText", "severity", "levelname")
	loggerFields = names("log.logger", "logger_name", "logger", "scope.name")
	threadFields = names("process.thread.name", "thread_name", "thread")
	traceFields  = names("error.stack_trace", "stack_trace", "exception.stacktrace", "error.stack")
)

// choices are the fields that are looked for in each row.
type choices struct {
	text, time, sequence, preview                           choice
	pod, container, namespace, path, process, host, service choice
	level, logger, thread, trace                            choice
}

func (p *platform) choices(text []name) choices {
	of := func(among []name) choice { return choice{among: among} }
	return choices{
		text: of(text), time: of(timeFields), sequence: of(sequenceFields), preview: of(names("preview")),
		pod: of(podFields), container: of(containerFields), namespace: of(namespaceFields), path: of(pathFields),
		process: of(p.process), host: of(hostFields), service: of(serviceFields),
		level: of(levelFields), logger: of(loggerFields), thread: of(threadFields), trace: of(traceFields),
	}
}

// wrappers only hold other fields, and are no part of those fields' names.
var wrappers = names("_source", "fields", "result", "labels", "stream", "resource", "attributes", "jsonPayload",
	"structuredMetadata")

// bookkeeping starts the names of the fields that a shipper or a platform added to the application's own.
var bookkeeping = slices.Concat(wrappers, timeFields, podFields, containerFields, namespaceFields, hostFields,
	serviceFields, pathFields, levelFields, loggerFields, threadFields, traceFields, lineFields, messageFields,
	names("kubernetes", "k8s", "docker", "agent", "ecs", "cloud", "input", "event", "process", "data_stream",
		"elastic_agent", "orchestrator", "_id", "_index", "_score", "_type", "_p", "sort", "logtag", "nodeName", "annotations",
		"insertId", "logName", "receiveTimestamp", "severityNumber", "traceId", "spanId", "flags", "@ptr", "eventId",
		"ingestionTime", "status"))

func platformOf(first row) *platform {
	has := map[name]bool{}
	for _, member := range first.fields {
		// An application's own "line" is a number.
		has[nameOf(member.key)] = !member.isNumber() || slices.Contains(timeFields, nameOf(member.key))
	}
	for _, p := range platforms {
		for _, sign := range p.signs {
			if !slices.ContainsFunc(sign, func(field name) bool { return !has[field] }) {
				return p
			}
		}
	}
	return unnamed
}

func (p *platform) textFields() []name {
	if p.line != nil && p.list == nil {
		return p.line // its other fields were parsed from the line
	}
	return slices.Concat(p.line, lineFields, p.message, messageFields)
}
