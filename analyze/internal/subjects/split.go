// Package subjects gives each consumer group the evidence that is its own.
//
// Ingest has said which process every observation is of. A process counts for a group only where
// something ties it to that group, and a machine only where one of the group's members runs on it.
package subjects

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Group is one consumer group's share of the evidence.
type Group struct {
	Name     string
	Evidence Share
	// Notes say which ties are merely supposed, and what was left out.
	Notes []string
	// Supposed are the workloads that nothing proves to be the group's.
	Supposed []Supposition
	// Others are the errors of brokers and of processes that nothing ties to any group. They are never the group's own.
	Others []evidence.Event
	// Leftover marks the nameless group of log lines that fit none of the named ones.
	Leftover bool
	// BrokerChanges are the controller's lines on brokers that went or came.
	BrokerChanges []evidence.Event
	// Watched holds the share of every group whose offsets were read, asked for or not, by name.
	Watched map[string]Share
}

// Share copies a group's snapshots out when it is called, so that those of a whole cluster are never held twice.
type Share func() *evidence.Set

// Split gives each group the evidence about it that lies within --since and --until. There is always at least one.
func Split(set *evidence.Set) []Group {
	ties := tie(set)
	shares := newSharer(set, ties)
	shares.shareOut()

	var groups []Group
	names, passedOver := shares.worthExplaining()
	watched := map[string]Share{}
	for name := range shares.snapshots {
		if name != "" {
			watched[name] = shares.whole(name)
		}
	}
	leftOut := slices.Concat(shares.othersErrors(), shares.unusedReadings(), passedOverNote(passedOver))
	for _, name := range names {
		hasTables := len(shares.snapshots[name])+len(shares.of(name).Totals) > 0
		groups = append(groups, Group{
			Name: name, Evidence: shares.whole(name), Others: shares.others, Leftover: name == "" && len(names) > 1 && !hasTables,
			BrokerChanges: shares.brokerChanges, Watched: watched, Supposed: shares.supposedWorkloads(name),
			Notes: slices.Concat(shares.suppositions(name), shares.mixedLogs(name), shares.workloadNotes(name), leftOut),
		})
	}
	return groups
}

// sharer deals out the observations.
type sharer struct {
	*ties
	set    *evidence.Set
	common evidence.Set             // what every share starts with
	shares map[string]*evidence.Set // without their snapshots
	// snapshots holds those of each group, which stay in the set.
	snapshots map[string][]evidence.SnapshotRef
	others    []evidence.Event
	// brokerChanges are no one group's.
	brokerChanges []evidence.Event
	// leftOut holds the files whose readings went to no group.
	leftOut []string
	// seenItself marks the groups that have more than a broker's lines.
	seenItself map[string]bool
}

func newSharer(set *evidence.Set, t *ties) *sharer {
	s := &sharer{
		ties: t, set: set, common: *set,
		shares: map[string]*evidence.Set{}, snapshots: map[string][]evidence.SnapshotRef{}, seenItself: map[string]bool{},
	}
	s.common.ClusterTables = nil
	for _, kind := range evidence.Kinds {
		if kind.About != evidence.AboutCluster {
			kind.In(&s.common).Keep(func(int) bool { return false })
		}
	}
	return s
}

func (s *sharer) of(group string) *evidence.Set {
	if s.shares[group] == nil {
		s.shares[group] = new(s.common)
	}
	return s.shares[group]
}

func (s *sharer) whole(group string) Share {
	rest, snapshots := s.of(group), s.snapshots[group]
	return func() *evidence.Set {
		own := *rest
		own.Snapshots = make([]evidence.Snapshot, len(snapshots))
		for i, snapshot := range snapshots {
			own.Snapshots[i] = snapshot.Snapshot()
		}
		return &own
	}
}

func (s *sharer) shareOut() {
	for ref, snapshot := range s.set.AllSnapshots {
		if s.withinHints(snapshot.At, snapshot.At) {
			for _, group := range s.ofSnapshot(snapshot) {
				s.snapshots[group] = append(s.snapshots[group], ref)
			}
		}
	}
	for _, kind := range evidence.Kinds {
		all, groupsOf, indexes := kind.In(s.set), s.recipients(kind), map[string][]int{}
		for i := 0; groupsOf != nil && i < all.Len(); i++ {
			if !s.withinHints(all.Span(i)) {
				continue
			}
			for _, group := range groupsOf(i) {
				indexes[group] = append(indexes[group], i)
			}
		}
		for group, own := range indexes {
			share := kind.In(s.of(group))
			share.Grow(len(own)) // observations are large, and a storm has many
			for _, i := range own {
				share.Append(all, i)
			}
		}
	}
	for name, share := range s.shares {
		s.hideOthersThreads(name, share.Dumps)
	}
}

func (s *sharer) withinHints(from, to time.Time) bool {
	return from.IsZero() || !timespan.Later(from, to).Before(s.set.Hints.Since) && timespan.NotAfter(from, s.set.Hints.Until)
}

// recipients returns what names the groups that get the i-th observation of a kind; nil if it is not dealt out one by one.
func (s *sharer) recipients(kind evidence.Kind) func(i int) []string {
	switch kind.Name {
	case "Snapshots":
		return nil
	case "Totals":
		return func(i int) []string { return s.seen(s.groupOfTable(s.set.Totals[i].Group, s.set.Totals[i].File)) }
	case "Events":
		return func(i int) []string { return s.ofEvent(&s.set.Events[i]) }
	case "Activities":
		return func(i int) []string { return s.ofActivity(&s.set.Activities[i]) }
	case "Settings":
		return func(i int) []string { return s.ofSettings(&s.set.Settings[i]) }
	case "Dumps":
		return func(i int) []string { return s.ofDump(kind, &s.set.Dumps[i]) }
	case "Throttles":
		return func(i int) []string { return s.ofThrottling(kind, &s.set.Throttles[i]) }
	case "Metrics":
		return func(i int) []string { return s.ofMetric(&s.set.Metrics[i]) }
	case "Containers":
		return func(i int) []string {
			return s.workloads.of(s.set.Containers[i].Namespace, s.set.Containers[i].Workload).groups
		}
	case "Autoscalers":
		return func(i int) []string {
			return s.workloads.of(s.set.Autoscalers[i].Namespace, s.set.Autoscalers[i].Workload).groups
		}
	case "WorkloadEvents":
		return func(i int) []string {
			return s.workloads.of(s.set.WorkloadEvents[i].Namespace, s.set.WorkloadEvents[i].Workload).groups
		}
	}
	if kind.About == evidence.AboutCluster {
		return nil
	}
	all := kind.In(s.set)
	return func(i int) []string { return s.ofReading(kind, all.Origin(i)) }
}

func (s *sharer) seen(groups ...string) []string {
	for _, group := range groups {
		s.seenItself[group] = true
	}
	return groups
}

func (s *sharer) ofSnapshot(snapshot *evidence.Snapshot) []string {
	if holdsOnlyEndOffsets(snapshot) {
		return s.inQuestion
	}
	return s.seen(s.groupOfTable(snapshot.Group, snapshot.File))
}

func (s *sharer) ofEvent(e *evidence.Event) []string {
	p := s.processOf(&e.Origin, e.Stream)
	switch {
	case e.Kind == evidence.BrokerStopping, e.Kind == evidence.BrokerFenced, e.Kind == evidence.BrokerReturned:
		s.brokerChanges = append(s.brokerChanges, *e)
		return nil
	case e.Client == evidence.Broker:
		return s.ofBrokersLine(e)
	case e.Role != evidence.RoleBroker && e.Group != "":
		return s.seen(e.Group)
	case len(p.groups) == 0:
		if isError(e) {
			s.others = append(s.others, *e)
		}
		return nil
	}
	groups := p.groupsOfLine(e.ClientID, e.Thread)
	if len(groups) > 1 {
		groups = s.narrowByTopic(groups, e.Partitions)
	}
	switch {
	case len(groups) > 1 && concernsWholeProcess(e):
		return groups
	case len(groups) > 1:
		groups = []string{""}
	}
	if isError(e) || groups[0] != "" {
		return s.seen(groups...)
	}
	return groups // not worth a group of its own
}

func (s *sharer) ofBrokersLine(e *evidence.Event) []string {
	if groups := s.byMember[e.Member]; e.Group == "" && len(groups) == 1 {
		return groups
	}
	switch {
	case e.Group != "":
		return []string{e.Group}
	case len(s.inQuestion) == 1, e.Kind == evidence.BrokerUnreachable:
		return s.inQuestion
	}
	return nil
}

func (s *sharer) ofActivity(a *evidence.Activity) []string {
	groups := s.processOf(&a.Origin, a.Stream).groupsOfLine("", a.Thread)
	if len(groups) > 1 && a.LastPartition.Known {
		groups = s.narrowByTopic(groups, []evidence.Partition{a.LastPartition.Value})
	}
	// The lines of replicas that can't be told apart show no one consumer's pace or position.
	if len(groups) > 1 || a.Mixed {
		return nil
	}
	return groups
}

func (s *sharer) ofSettings(settings *evidence.Settings) []string {
	group := settings.Group()
	switch {
	case settings.Form == evidence.ConfigDump && group != "":
		return []string{group}
	case settings.Form == evidence.ConfigDump:
		return s.processOf(&settings.Origin, settings.Stream).groups
	case group != "" && slices.Contains(s.named, group):
		return []string{group}
	}
	if groups, decided := s.workloads.groupsOfSettings(settings); decided {
		return groups
	}
	return s.inQuestion // a file's group.id may be a placeholder, or a default that a listener overrides
}

func (s *sharer) ofDump(kind evidence.Kind, dump *evidence.ThreadDump) []string {
	if groups := dump.Groups(); len(groups) > 0 {
		// A group with manual assignment or the new protocol has no such thread.
		return slices.Compact(slices.Sorted(slices.Values(append(groups, s.processOf(&dump.Origin, "").groups...))))
	}
	return s.ofReading(kind, &dump.Origin)
}

func (s *sharer) ofReading(kind evidence.Kind, origin *evidence.Origin) []string {
	var groups []string
	if isOfMachine(kind, origin) {
		groups = s.onHost[origin.Host]
	} else {
		groups = s.processOf(origin, "").groups
	}
	if len(groups) == 0 && !slices.Contains(s.leftOut, origin.File) {
		s.leftOut = append(s.leftOut, origin.File)
	}
	return groups
}

// hideOthersThreads blanks the stacks of the threads that a process runs for its other groups.
func (s *sharer) hideOthersThreads(group string, dumps []evidence.ThreadDump) {
	if len(dumps) == 0 {
		return
	}
	var own, foreign []string
	for _, p := range s.processesOf(group) {
		for thread, groups := range p.byThread {
			if slices.Contains(groups, group) {
				own = append(own, thread)
			} else {
				foreign = append(foreign, thread)
			}
		}
	}
	for i := 0; len(foreign) > 0 && i < len(dumps); i++ {
		dumps[i].Threads = slices.Clone(dumps[i].Threads)
		for _, thread := range lists.Pointers(dumps[i].Threads) {
			named := func(logged string) bool { return evidence.SameThread(thread.Name, logged) }
			if slices.ContainsFunc(foreign, named) && !slices.ContainsFunc(own, named) {
				thread.Frames = nil
			}
		}
	}
}

// worthExplaining passes over the groups that only a broker's log mentions, unless there are no others.
func (s *sharer) worthExplaining() (names, passedOver []string) {
	if asked := s.set.Hints.Group; asked != "" {
		return []string{asked}, nil
	}
	names = lists.SortedKeys(s.seenItself)
	mentioned := lists.Filter(lists.SortedKeys(s.shares), func(name string) bool {
		return name != "" && !s.seenItself[name] && len(s.shares[name].Events) > 0
	})
	if len(names) > 0 {
		return names, mentioned
	}
	if names = lists.Filter(s.inQuestion, func(name string) bool { return name != "" }); len(names) == 0 {
		names = mentioned
	}
	if len(names) == 0 {
		return []string{""}, nil
	}
	return names, lists.Filter(mentioned, func(name string) bool { return !slices.Contains(names, name) })
}

// holdsOnlyEndOffsets matches end offsets that were exported apart from any group.
func holdsOnlyEndOffsets(snapshot *evidence.Snapshot) bool {
	return snapshot.Group == "" && len(snapshot.Rows) > 0 && !slices.ContainsFunc(snapshot.Rows, ConcernsGroup)
}

// ConcernsGroup reports whether a row says more than where its partition ends.
func ConcernsGroup(row evidence.Row) bool {
	return row.Committed().Known || row.Lag().Known || row.Member() != "" || row.ClientID() != ""
}
