package alerting

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/exporters"
)

// labels never hold an empty value, which to Prometheus is no label.
type labels map[string]string

func (l labels) with(name, value string) labels {
	all := labels{}
	maps.Copy(all, l)
	if value != "" {
		all[name] = strings.ToValidUTF8(value, "\uFFFD")
	}
	return all
}

// format writes a metric with its labels, and with any further matchers.
func (l labels) format(metric string, quote func(string) string, matchers ...string) string {
	var all []string
	for _, name := range slices.Sorted(maps.Keys(l)) {
		all = append(all, name+"="+quote(l[name]))
	}
	if all = append(all, matchers...); len(all) == 0 {
		return metric
	}
	return metric + "{" + strings.Join(all, ",") + "}"
}

// series is what an exporter would have published.
type series struct {
	metric string
	labels labels
	points []Point
}

// view is an incident in one exporter's names.
type view struct {
	Incident
	names exporters.Names
}

func (v view) groupLabels() labels { return labels{}.with(v.names.Group, v.Group) }

func (v view) onPartition(l labels, p evidence.Partition) labels {
	return l.with(v.names.Topic, p.Topic).with(v.names.Partition, strconv.Itoa(int(p.Number)))
}

// published lists the series that both the evidence and the exporter have.
func (v view) published() []series {
	n := v.names
	all := []series{{n.Members, v.groupLabels(), v.Members}}
	hasParts := false
	for _, p := range v.Partitions {
		own, shared := v.onPartition(v.groupLabels(), p.Partition), v.onPartition(n.EndOnly, p.Partition)
		all = append(all, series{n.Lag, own, p.Lag}, series{n.Committed, own, p.Committed},
			series{n.End, shared, p.End}, series{n.LogStart, shared, p.LogStart})
		hasParts = hasParts || len(p.Lag) > 0
	}
	if n.Total != n.Lag || !hasParts { // under one name they would count twice
		all = append(all, series{n.Total, v.groupLabels(), v.Lag})
	}
	return slices.DeleteFunc(all, func(s series) bool { return s.metric == "" || len(s.points) == 0 })
}

// The methods below write PromQL. Each takes the maximum, which merges an exporter's replicas and drops
// the labels that change with a partition's owner.

func (v view) selector(metric string) string { return v.groupLabels().format(metric, strconv.Quote) }

func (v view) ofGroup(metric, modifier string) string {
	var matchers []string
	if len(v.LeftOut) > 0 {
		var topics []string
		for _, topic := range v.LeftOut {
			topics = append(topics, regexp.QuoteMeta(strings.ToValidUTF8(topic, "\uFFFD")))
		}
		matchers = append(matchers, v.names.Topic+"!~"+strconv.Quote(strings.Join(topics, "|")))
	}
	selector := v.groupLabels().format(metric, strconv.Quote, matchers...)
	return fmt.Sprintf("max by (%s, %s) (%s%s)", v.names.Group, v.partitionLabels(), selector, modifier)
}

func (v view) partitionLabels() string { return v.names.Topic + ", " + v.names.Partition }

func (v view) ofPartition(metric, modifier string) string {
	return fmt.Sprintf("max by (%s) (%s%s)", v.partitionLabels(), labels(v.names.EndOnly).format(metric, strconv.Quote), modifier)
}

// orFromEnd is a group's metric or, where the exporter lacks it, the end of the log minus the other one.
func (v view) orFromEnd(metric, other, modifier string) string {
	if metric != "" {
		return v.ofGroup(metric, modifier)
	}
	return fmt.Sprintf("(%s - on (%s) group_right () %s)",
		v.ofPartition(v.names.End, modifier), v.partitionLabels(), v.ofGroup(other, modifier))
}

func (v view) committed(modifier string) string {
	return v.orFromEnd(v.names.Committed, v.names.Lag, modifier)
}

func (v view) lag(modifier string) string {
	return v.orFromEnd(v.names.Lag, v.names.Committed, modifier)
}

func (v view) total(modifier string) string {
	return fmt.Sprintf("sum by (%s) (%s)", v.names.Group, v.ofGroup(v.names.Total, modifier))
}

func (v view) perGroup(expression string) string {
	return fmt.Sprintf("max by (%s) (%s)", v.names.Group, expression)
}
