package subjects

import (
	"cmp"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// ties says which groups each table, process and machine belongs to.
type ties struct {
	// named are the groups that tables or consumers name, or else dumps and settings.
	named []string
	// inQuestion are the groups that evidence without a name may be about. "" is one that nothing names.
	inQuestion []string

	rosters   map[string]*roster  // by group
	byMember  map[string][]string // groups
	tables    map[string]string   // the group of each file of tables that names none
	processes []*process
	byKey     map[processKey]*process
	byGroup   map[string][]*process
	addresses map[string]string // the hosts behind them

	onHost        map[string][]string // groups
	supposedHosts map[string][]string // by group
	workloads     *workloads

	monitored        map[monitoredKey]*monitored
	brokerNamespaces []string // of the brokers' metrics
}

// roster is what the evidence that names a group says of its members.
type roster struct {
	marks
	hosts     set // addresses where they have no name
	addresses set

	rows lists.Index[evidence.RowPlace] // that were read
}

type processKey struct {
	name, host string
	isBroker   bool
}

func tie(all *evidence.Set) *ties {
	t := &ties{
		rosters: map[string]*roster{}, byMember: map[string][]string{}, tables: map[string]string{},
		byKey: map[processKey]*process{}, byGroup: map[string][]*process{}, addresses: hostsByAddress(all),
	}
	t.readProcesses(all)
	nameless := t.readTables(all)
	t.findGroupsInQuestion(all)
	t.tieTables(nameless, all.Hints.Group != "")
	t.tieProcesses()
	t.tieHosts(all)
	t.workloads = readWorkloads(all)
	t.tieWorkloads(all)
	t.tieMonitored(all)
	t.brokerNamespaces = brokerNamespaces(all)
	return t
}

func (t *ties) rosterOf(group string) *roster {
	if t.rosters[group] == nil {
		t.rosters[group] = &roster{}
	}
	return t.rosters[group]
}

// processOf takes the observation's stream, if it has one.
func (t *ties) processOf(origin *evidence.Origin, stream string) *process {
	key := processKey{name: cmp.Or(stream, origin.Process), isBroker: origin.Role == evidence.RoleBroker}
	if key.name == "" {
		key.host = origin.Host
	}
	if t.byKey[key] == nil {
		p := &process{Subject: origin.Subject, file: origin.File, byClient: map[string][]string{}, byThread: map[string][]string{}}
		t.byKey[key], t.processes = p, append(t.processes, p)
	}
	return t.byKey[key]
}

func (t *ties) processesOf(group string) []*process { return t.byGroup[group] }

func (t *ties) readProcesses(all *evidence.Set) {
	read := func(origin *evidence.Origin, stream string) *process {
		p := t.processOf(origin, stream)
		p.addOrigin(origin)
		return p
	}
	for _, e := range lists.Pointers(all.Events) {
		if e.Role == evidence.RoleBroker {
			read(&e.Origin, e.Stream).coordinates.add(e.Group)
		} else if e.Client != evidence.Broker {
			read(&e.Origin, e.Stream).addEvent(e)
		}
		if e.Group != "" {
			t.rosterOf(e.Group).addEvent(e)
		}
	}
	for _, a := range lists.Pointers(all.Activities) {
		read(&a.Origin, a.Stream).hasLog = true
	}
	for _, s := range lists.Pointers(all.Settings) {
		if s.Form == evidence.ConfigDump && s.Group() != "" {
			p := read(&s.Origin, s.Stream)
			p.groups = lists.WithName(p.groups, s.Group())
		}
	}
	for _, dump := range lists.Pointers(all.Dumps) {
		p := read(&dump.Origin, "")
		for _, group := range dump.Groups() {
			p.groups = lists.WithName(p.groups, group)
		}
	}
	all.EachOrigin(func(kind evidence.Kind, origin *evidence.Origin) {
		if kind.Fewest > 0 && kind.About != evidence.AboutGroup && !isOfMachine(kind, origin) {
			read(origin, "")
		}
	})
}

// readTables fills the rosters, and returns those of the files whose tables name no group.
func (t *ties) readTables(all *evidence.Set) (nameless map[string]*roster) {
	nameless = map[string]*roster{}
	var named set
	rosterOf := func(group, file string) *roster {
		if group != "" {
			named.add(group)
			return t.rosterOf(group)
		}
		nameless[file] = cmp.Or(nameless[file], &roster{})
		return nameless[file]
	}
	for _, snapshot := range all.AllSnapshots {
		if !holdsOnlyEndOffsets(snapshot) {
			rosterOf(snapshot.Group, snapshot.File).addSnapshot(snapshot, t.addresses)
		}
	}
	for _, total := range all.Totals {
		rosterOf(total.Group, total.File).topics.add(total.Topic)
	}
	t.named = lists.SortedKeys(named)
	return nameless
}

func (r *roster) addSnapshot(snapshot *evidence.Snapshot, hosts map[string]string) {
	add := func(member, clientID, address string) {
		r.members.add(member)
		r.clientIDs.add(clientID)
		r.hosts.add(cmp.Or(hosts[address], address))
		r.addresses.add(address)
	}
	for i := range snapshot.Rows {
		row := &snapshot.Rows[i]
		if _, isNew := r.rows.Of(row.Place()); isNew {
			r.topics.add(row.Partition().Topic)
			add(row.Member(), row.ClientID(), row.Address())
		}
	}
	for _, member := range lists.Pointers(snapshot.Members) {
		add(member.ID, member.ClientID, member.Address)
	}
}

func (r *roster) addAll(other *roster) {
	r.members.addAll(other.members)
	r.clientIDs.addAll(other.clientIDs)
	r.topics.addAll(other.topics)
	r.hosts.addAll(other.hosts)
	r.addresses.addAll(other.addresses)
}

func (t *ties) findGroupsInQuestion(all *evidence.Set) {
	var inDumps, inSettings []string
	for _, p := range t.processes {
		if p.hasLog {
			t.named = append(t.named, p.groups...)
		} else {
			inDumps = append(inDumps, p.groups...)
		}
	}
	for i := range all.Settings {
		if group := all.Settings[i].Group(); group != "" {
			inSettings = append(inSettings, group)
		}
	}
	// Settings and dumps may name groups that nobody asked about.
	for _, names := range [][]string{inSettings, inDumps} {
		if len(t.named) == 0 {
			t.named = names
		}
	}
	t.named = slices.Compact(slices.Sorted(slices.Values(t.named)))
	switch onlyInBrokerLogs := lists.SortedKeys(t.rosters); {
	case all.Hints.Group != "":
		t.inQuestion = []string{all.Hints.Group}
	case len(t.named) > 0:
		t.inQuestion = slices.Clone(t.named)
	case len(onlyInBrokerLogs) == 1:
		t.inQuestion = onlyInBrokerLogs
	default:
		t.inQuestion = []string{""}
	}
}

// tieTables names the group of tables that have no column for it.
func (t *ties) tieTables(nameless map[string]*roster, asked bool) {
	for _, file := range lists.SortedKeys(nameless) {
		table := nameless[file]
		group, _, found := t.match(table.marks)
		if only := t.rosterOf(t.inQuestion[0]); !found && len(t.inQuestion) == 1 {
			if !only.excludes(table.marks) && !only.clientIDs.excludes(table.clientIDs) {
				group = t.inQuestion[0]
			}
		}
		t.tables[file] = group
	}
	if len(nameless) > 0 && len(t.named) == 0 && !asked {
		t.inQuestion = nil // the tables say better than a broker's log which group is meant
	}
	for file, group := range t.tables {
		t.rosterOf(group).addAll(nameless[file])
		t.inQuestion = lists.WithName(t.inQuestion, group)
	}
	slices.Sort(t.inQuestion)
	for group, r := range t.rosters {
		for member := range r.members {
			t.byMember[member] = append(t.byMember[member], group)
		}
	}
}

func (t *ties) groupOfTable(named, file string) string { return cmp.Or(named, t.tables[file]) }

// match finds the one group that has something's member ids, client ids or topics. Only a member id proves it.
func (t *ties) match(m marks) (group, supposedBy string, found bool) {
	for _, clue := range []struct {
		of         func(marks) set
		supposedBy string
	}{
		{func(m marks) set { return m.members }, ""},
		{func(m marks) set { return m.clientIDs }, "going by the client id"},
		{func(m marks) set { return m.topics }, "going by the topics"},
	} {
		var groups []string
		for name, r := range t.rosters {
			if clue.of(m).meets(clue.of(r.marks)) && (clue.supposedBy == "" || !r.excludes(m)) {
				groups = append(groups, name)
			}
		}
		if len(groups) == 1 {
			return groups[0], clue.supposedBy, true
		}
	}
	return "", "", false
}

func (t *ties) narrowByTopic(groups []string, partitions []evidence.Partition) []string {
	readers := lists.Filter(groups, func(group string) bool {
		return len(partitions) > 0 && t.rosterOf(group).topics[partitions[0].Topic]
	})
	if len(readers) == 1 {
		return readers
	}
	return groups
}
