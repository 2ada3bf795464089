package who

import (
	"regexp"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// replicaLabel finds the pod or host in an export that the reader took for one log: as a JSON
// field, or before the application's own time.
var replicaLabel = regexp.MustCompile(`"(?:[\w.]+\.)?(?:pod|pod_name|podName|pod\.name|hostname)":\s*"([^"]+)"|` +
	`^(?:"?\d{4}-[\dTZ :.+-]+"?[,;\t])?"?([a-z][a-z0-9]*(?:-[a-z0-9]+)+)"?[\s,;].{0,80}\d\d:\d\d:\d\d`)

// oneRebalance is how far apart members hear of one generation. Later it is that of a group that was made anew.
const oneRebalance = 5 * time.Second

// mixedStreams finds the logs in which what looks like one consumer is several, as replicas have equal
// client ids and threads: its lines have different labels, or it joins one generation as two members.
func mixedStreams(events []evidence.Event, textOf func(*evidence.Event) string) map[string]bool {
	type line struct {
		stream, group, clientID, thread string
		kind                            evidence.EventKind
	}
	mixed, labels, previous := map[string]bool{}, map[line]string{}, map[line]*evidence.Event{}
	for i := range events {
		e := &events[i]
		isJoin := e.Kind == evidence.Subscribed || e.Kind == evidence.Joined || e.Kind == evidence.Assigned
		if !isJoin || e.Role == evidence.RoleBroker || mixed[e.Stream] {
			continue
		}
		key := line{e.Stream, e.Group, e.ClientID, e.Thread, e.Kind}
		var label string
		if match := replicaLabel.FindStringSubmatch(textOf(e)); match != nil {
			label = match[1] + match[2]
		}
		otherLabel := label != "" && labels[key] != "" && label != labels[key]
		mixed[e.Stream] = otherLabel || previous[key] != nil && joinedTogether(previous[key], e)
		labels[key], previous[key] = label, e
	}
	return mixed
}

// joinedTogether spares a static member, which comes back with a new id in the same generation.
func joinedTogether(a, b *evidence.Event) bool {
	twoMembers := a.InstanceID == "" && a.ClientID != "" && a.Member != "" && b.Member != "" && a.Member != b.Member
	return twoMembers && a.Generation.Known && a.Generation == b.Generation && b.At.Sub(a.At).Abs() <= oneRebalance
}
