package envelope_test

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The exports in these tests are constructed, after their makers' sources and documentation.

// line is one line of a container's output, with the time at which it was collected.
type line struct {
	pod, container, text string
	at                   time.Time
	starts               bool // a record
}

func (l line) nanos() string { return strconv.FormatInt(l.at.UnixNano(), 10) }
func (l line) iso() string   { return l.at.Format("2006-01-02T15:04:05.000Z") }
func (l line) wall() string  { return l.at.Format("2006-01-02 15:04:05.000") }
func (l line) labels() obj   { return obj{"namespace": "shop", "pod": l.pod, "container": l.container} }
func (l line) path() string {
	return "/var/log/containers/" + l.pod + "_shop_" + l.container + "-" + strings.Repeat("0f", 32) + ".log"
}

type obj = map[string]any

// shape writes lines, which are oldest first, as one platform exports them.
type shape struct {
	name  string
	write func([]line) string
}

// shapes are those that keep pods.
var shapes = []shape{
	{"loki", func(lines []line) string { return compact(loki(lines)) }},
	{"loki-indented", func(lines []line) string { return indented(loki(lines)) }},
	{"logcli", func(lines []line) string {
		return text(newestFirst(lines), func(l line) string {
			at := l.at.In(time.FixedZone("", 3600)).Format(time.RFC3339)
			return fmt.Sprintf("%s {container=%q, pod=%q}   %s", at, l.container, l.pod, strings.TrimSpace(l.text))
		})
	}},
	{"logcli-jsonl", func(lines []line) string {
		return text(newestFirst(lines), func(l line) string {
			return compact(obj{"labels": l.labels(), "line": l.text, "timestamp": l.at})
		})
	}},
	{"grafana-json", func(lines []line) string {
		return compact(each(newestFirst(lines), func(l line) obj {
			return obj{"line": l.text, "timestamp": l.nanos(), "date": l.iso(), "fields": l.labels()}
		}))
	}},
	{"grafana-csv", func(lines []line) string {
		return "\ufeff" + table("labels,Time,Line,tsNs,id", newestFirst(lines), func(l line) []string {
			return []string{compact(l.labels()), l.wall(), l.text, l.nanos(), l.nanos() + "_1"}
		})
	}},
	{"elasticsearch", func(lines []line) string {
		hits := each(newestFirst(joined(lines)), func(l line) obj {
			kubernetes := obj{"pod": obj{"name": l.pod}, "container": obj{"name": l.container}}
			return obj{"_id": l.nanos(), "_source": obj{"@timestamp": l.iso(), "message": l.text, "kubernetes": kubernetes}}
		})
		return compact(obj{"timed_out": false, "hits": obj{"total": obj{"value": len(hits), "relation": "eq"}, "hits": hits}})
	}},
	{"elasticsearch-fields", func(lines []line) string {
		return indented(obj{"hits": obj{"hits": each(lines, func(l line) obj {
			return obj{"_index": "logs", "_id": l.nanos(), "fields": obj{
				"@timestamp": []string{l.iso()}, "log": []string{l.text + "\n"},
				"kubernetes.pod_name": []string{l.pod}, "kubernetes.container_name": []string{l.container},
			}}
		})}})
	}},
	{"kibana-csv", func(lines []line) string {
		browser := time.FixedZone("", -5*3600)
		return table("@timestamp,kubernetes.pod.name,kubernetes.container.name,message,tags", newestFirst(lines), func(l line) []string {
			return []string{l.at.In(browser).Format("Jan 2, 2006 @ 15:04:05.000"), l.pod, l.container, l.text, "-"}
		})
	}},
	{"cloudwatch-events", func(lines []line) string {
		return indented(obj{"events": each(lines, func(l line) obj {
			shipped := obj{"log": l.text, "stream": "stdout", "kubernetes": obj{"pod_name": l.pod, "container_name": l.container}}
			return obj{"logStreamName": "node-1", "timestamp": l.at.UnixMilli(), "message": compact(shipped)}
		})})
	}},
	{"cloudwatch-insights", func(lines []line) string {
		return indented(obj{"status": "Complete", "results": each(newestFirst(lines), func(l line) []obj {
			return []obj{
				{"field": "@timestamp", "value": l.wall()}, {"field": "@message", "value": l.text},
				{"field": "@logStream", "value": streamOf(l)},
			}
		})})
	}},
	{"cloudwatch-csv", func(lines []line) string {
		return table("@timestamp,@message,@logStream", newestFirst(joined(lines)), func(l line) []string {
			return []string{l.wall(), l.text, streamOf(l)}
		})
	}},
	{"aws-logs-tail", func(lines []line) string {
		return text(joined(lines), func(l line) string {
			return l.at.Format("2006-01-02T15:04:05.000") + "000+00:00 " + streamOf(l) + " " + l.text
		})
	}},
	{"datadog-csv", func(lines []line) string {
		return table("Date,Host,Service,Pod Name,Container Name,Content", newestFirst(joined(lines)), func(l line) []string {
			return []string{l.iso(), `"node-1"`, `"orders"`, l.pod, l.container, `"` + l.text + `"`}
		})
	}},
	{"splunk-csv", func(lines []line) string {
		return table("_time,host,source,_raw", newestFirst(joined(lines)), func(l line) []string {
			return []string{l.at.Format("2006-01-02T15:04:05.000-0700"), "node-1", l.path(), l.text}
		})
	}},
	{"splunk-json", func(lines []line) string {
		return text(newestFirst(lines), func(l line) string {
			return compact(obj{"preview": false, "result": obj{"_raw": l.text, "_time": l.wall() + " UTC", "source": l.path()}})
		}) + `{"preview":false,"lastrow":true}` + "\n"
	}},
	{"google-cloud", func(lines []line) string {
		return indented(each(newestFirst(lines), func(l line) obj {
			resource := obj{"type": "k8s_container", "labels": obj{"pod_name": l.pod, "container_name": l.container}}
			return obj{"insertId": l.nanos(), "resource": resource, "severity": "ERROR", "textPayload": l.text, "timestamp": l.at}
		}))
	}},
	{"otlp", func(lines []line) string {
		attribute := func(key, value string) obj { return obj{"key": key, "value": obj{"stringValue": value}} }
		var batches strings.Builder
		for batch := range slices.Chunk(lines, 50) {
			batches.WriteString(compact(obj{"resourceLogs": each(byContainer(batch), func(own []line) obj {
				records := each(own, func(l line) obj {
					return obj{"timeUnixNano": "0", "observedTimeUnixNano": l.nanos(), "body": obj{"stringValue": l.text}}
				})
				attributes := []obj{attribute("k8s.pod.name", own[0].pod), attribute("k8s.container.name", own[0].container)}
				return obj{"resource": obj{"attributes": attributes}, "scopeLogs": []obj{{"logRecords": records}}}
			})}) + "\n")
		}
		return batches.String()
	}},
	{"stern", func(lines []line) string {
		containers := byContainer(lines)
		return text(containers, func(own []line) string { return "+ " + own[0].pod + " › " + own[0].container }) +
			text(slices.Concat(containers...), func(l line) string { return l.pod + " " + l.container + " " + l.text })
	}},
	{"stern-namespaces-times", func(lines []line) string {
		return text(lines, func(l line) string {
			return "shop " + l.pod + " " + l.container + " " + l.at.Format("2006-01-02T15:04:05.000000000Z ") + l.text
		})
	}},
	{"stern-json", func(lines []line) string {
		return text(lines, func(l line) string {
			return compact(obj{"message": l.text, "nodeName": "node-1", "podName": l.pod, "containerName": l.container})
		})
	}},
}

func shapeNamed(name string) shape {
	return shapes[slices.IndexFunc(shapes, func(s shape) bool { return s.name == name })]
}

func streamOf(l line) string { return "node-1-application" + strings.ReplaceAll(l.path(), "/", ".") }

func loki(lines []line) obj {
	streams := each(byContainer(lines), func(own []line) obj {
		values := each(newestFirst(own), func(l line) []string { return []string{l.nanos(), l.text} })
		return obj{"stream": own[0].labels(), "values": values}
	})
	return obj{"status": "success", "data": obj{"resultType": "streams", "result": streams}}
}

func newestFirst(lines []line) []line {
	reversed := slices.Clone(lines)
	slices.Reverse(reversed)
	return reversed
}

func byContainer(lines []line) (groups [][]line) {
	for _, l := range lines {
		at := slices.IndexFunc(groups, func(own []line) bool { return own[0].pod == l.pod && own[0].container == l.container })
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], l)
	}
	return groups
}

// joined makes one entry of a record's lines, as a shipper with a multiline parser does.
func joined(lines []line) (records []line) {
	for _, own := range byContainer(lines) {
		for i, l := range own {
			if l.starts || i == 0 {
				records = append(records, l)
			} else {
				records[len(records)-1].text += "\n" + l.text
			}
		}
	}
	return inTimeOrder(records)
}

func inTimeOrder(lines []line) []line {
	slices.SortStableFunc(lines, func(a, b line) int { return cmp.Compare(a.at.UnixNano(), b.at.UnixNano()) })
	return lines
}

func each[From, To any](all []From, convert func(From) To) []To {
	converted := make([]To, len(all))
	for i, one := range all {
		converted[i] = convert(one)
	}
	return converted
}

func text[T any](all []T, write func(T) string) string {
	return strings.Join(each(all, write), "\n") + "\n"
}

func table(header string, lines []line, cells func(line) []string) string {
	var out strings.Builder
	if err := csv.NewWriter(&out).WriteAll(each(lines, cells)); err != nil {
		panic(err)
	}
	return header + "\n" + out.String()
}

func compact(value any) string { return encoded(value, "") }

func indented(value any) string { return encoded(value, "  ") }

func encoded(value any, indent string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return strings.TrimSpace(out.String())
}
