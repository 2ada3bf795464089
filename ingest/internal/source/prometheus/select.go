package prometheus

import (
	"cmp"
	"context"
	"slices"

	"github.com/lagmortem/lagmortem/ingest/internal/read/laghistory"
)

const everything = ".+"

// clusterLabels tell the exporters of two clusters apart, whose topics may have the same names.
var clusterLabels = []string{"job", "cluster", "cluster_name", "kafka_id"}

// findLag finds the groups' series, and those of the topics that they read.
func (f *fetcher) findLag(ctx context.Context) (selection, error) {
	metrics, shared := f.selected(laghistory.ByGroup)
	ofGroups, err := f.find(ctx, metrics, filter{spellings: shared.Labels, pattern: cmp.Or(anyOf(f.Groups), everything)})
	if err != nil {
		return ofGroups, err
	}
	metrics, shared = f.selected(laghistory.ByTopic)
	ofTopics, err := f.find(ctx, metrics, filter{shared.Labels, anyOf(ofGroups.values(shared.Labels...)), ofGroups.valuesOf(clusterLabels)})
	f.lag = ofGroups
	return ofGroups.with(ofTopics), err
}

func (s selection) valuesOf(labels []string) map[string][]string {
	values := map[string][]string{}
	for _, label := range labels {
		values[label] = s.values(label)
	}
	return values
}

// otherGroups names the groups whose lag the server has, for when the wanted one is not among them.
func (f *fetcher) otherGroups(ctx context.Context) []string {
	metrics, shared := f.selected(laghistory.ByGroup)
	found, _ := f.find(ctx, metrics, filter{spellings: shared.Labels, pattern: everything}) // it is only a hint
	return found.values(shared.Labels...)
}

// findConsumers finds the series of the consumers' processes and containers. Without their pods' names,
// or where the scrape names no pods, it goes by the client ids that the Java client makes from a group's name.
func (f *fetcher) findConsumers(ctx context.Context) (selection, error) {
	ofProcesses, _ := f.selected(laghistory.ByProcess)
	ofPods, shared := f.selected(laghistory.ByPod, laghistory.ByProcess)
	inNamespace := map[string][]string{}
	if f.Namespace != "" {
		for _, label := range shared.NamespaceLabels {
			inNamespace[label] = []string{f.Namespace}
		}
	}
	byName, err := f.find(ctx, ofPods, filter{shared.Labels, f.Pods, inNamespace})
	if err != nil || slices.ContainsFunc(ofProcesses, func(m metric) bool { return byName.selectors[m.name] != nil }) {
		return byName, err
	}
	ofClients := slices.DeleteFunc(slices.Clone(ofProcesses), func(m metric) bool { return !m.HasClientID })
	clients, err := f.find(ctx, ofClients, filter{[]string{"client_id"}, f.clientIDs(), inNamespace})
	if err != nil {
		return byName, err
	}
	if pods := clients.values(shared.Labels...); len(pods) > 0 && f.Pods == "" {
		return f.find(ctx, ofPods, filter{shared.Labels, anyOf(pods), clients.valuesOf(shared.NamespaceLabels)})
	}
	instances := filter{[]string{"instance"}, anyOf(clients.values("instance")), clients.valuesOf(clusterLabels)}
	byInstance, err := f.find(ctx, ofProcesses, instances)
	return byName.with(byInstance), err
}

// clientIDs matches consumer-orders-1, and Streams' orders-UUID-StreamThread-1-consumer.
func (f *fetcher) clientIDs() string {
	groups := "(?:" + cmp.Or(anyOf(f.Groups), everything) + ")"
	return "consumer-" + groups + "-[0-9]+|" + groups + "-[0-9a-f-]{36}-StreamThread-[0-9]+-consumer"
}

// findBrokers leaves out other clusters' brokers, where they are labelled as the lag is.
func (f *fetcher) findBrokers(ctx context.Context) (selection, error) {
	metrics, _ := f.selected(laghistory.ByBroker)
	sameCluster := f.lag.valuesOf(clusterLabels)
	delete(sameCluster, "job") // brokers are scraped apart from the exporter
	return f.find(ctx, metrics, filter{others: sameCluster})
}
