package laghistory

// Selection says what picks, among a metric's series, those that bear on one group.
type Selection string

// The selections.
const (
	ByGroup Selection = "group"
	ByTopic Selection = "topic" // the group's topics
	ByPod   Selection = "pod"   // the group's pods
	// ByProcess is ByPod where the scrape names pods. Elsewhere, the instances that have one of the group's client ids.
	ByProcess Selection = "process"
	ByBroker  Selection = "broker" // all of them
)

// Series describes series that the readers use.
type Series struct {
	// Name is a regular expression for the whole of __name__.
	Name string
	By   Selection
	// Labels are the spellings of the label that holds the group, the topic or the pod. A series has one of them.
	Labels []string
	// NamespaceLabels are those of a pod's namespace.
	NamespaceLabels []string
	// Only holds further labels that a series must have.
	Only map[string]string
	// HasClientID marks series with the label client_id.
	HasClientID bool
}

// KnownSeries lists what is worth asking a Prometheus server for.
func KnownSeries() (all []Series) {
	for _, row := range table {
		s := Series{Name: "(?i:.*" + row.ending + ")", Only: row.only, HasClientID: row.quantity == ofClient}
		switch row.quantity {
		case unusable:
			continue
		case lag, committed, age, members, state:
			s.By, s.Labels = ByGroup, groupLabels
		case highWatermark, logStart, leader:
			s.By, s.Labels = ByTopic, topicLabels
		case cpuPeriods, throttledPeriods, podAddress, ofContainer:
			s.By, s.Labels, s.NamespaceLabels = ByPod, podLabels, namespaceLabels
		case ofClient, ofApplication:
			s.By, s.Labels, s.NamespaceLabels = ByProcess, podLabels, namespaceLabels
		case ofBroker:
			s.By = ByBroker
		}
		all = append(all, s)
	}
	return all
}
