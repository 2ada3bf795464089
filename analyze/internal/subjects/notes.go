package subjects

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/plaintext"
)

func (s *sharer) suppositions(group string) (notes []string) {
	byReason := map[string][]string{}
	var logs set
	for _, p := range s.processesOf(group) {
		if p.hasLog {
			logs.add(p.Process)
		}
		// With no table, a group without a name is no more than what was given.
		if p.supposedBy != "" && (group != "" || len(s.tables) > 0) {
			byReason[p.supposedBy] = lists.WithName(byReason[p.supposedBy], p.name())
		}
	}
	if hosts := s.supposedHosts[group]; len(hosts) > 0 {
		const reason = "as its members' hosts have no other names"
		byReason[reason] = lists.Distinct(hosts, func(host string) string { return "host " + host })
	}
	for _, reason := range lists.SortedKeys(byReason) {
		names := byReason[reason]
		notes = append(notes, fmt.Sprintf("It is assumed that %s %s to this group, %s.",
			human.List(names), human.Verb(len(names), "belongs", "belong"), reason))
	}
	return append(notes, s.supposedFiles(group, logs)...)
}

// supposedFiles names the files that were joined to the group's logs without proof.
func (s *sharer) supposedFiles(group string, logs set) (notes []string) {
	var namingGroup set
	for _, dump := range lists.Pointers(s.of(group).Dumps) {
		if len(logs) == 1 && slices.Contains(dump.Groups(), group) {
			namingGroup.add(dump.File)
		}
	}
	supposed := lists.Filter(s.set.Aliases, func(a evidence.Alias) bool {
		return a.Kind == evidence.FileOfProcess && a.Supposed && logs[a.Of] && !namingGroup[a.Name]
	})
	byName := func(a, b evidence.Alias) int { return cmp.Compare(a.Name, b.Name) }
	for _, same := range lists.Series(supposed, func(a evidence.Alias) string { return a.Because }, byName) {
		files := lists.Distinct(same, func(a evidence.Alias) string { return a.Name })
		notes = append(notes, fmt.Sprintf("It is assumed that %s %s about the %s behind %s, %s.",
			human.List(files), human.Verb(len(files), "is", "are"), human.Verb(len(logsOf(same)), "process", "processes"),
			human.List(logsOf(same)), same[0].Because))
	}
	return notes
}

func logsOf(aliases []evidence.Alias) []string {
	return lists.Distinct(aliases, func(a evidence.Alias) string { return a.Of })
}

func (s *sharer) mixedLogs(group string) []string {
	mixed := lists.Distinct(lists.Filter(s.processesOf(group), func(p *process) bool { return p.Mixed }), (*process).name)
	if len(mixed) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s %s the lines of several replicas that can't be told apart, so no single consumer could be "+
		"followed. Give each replica's log as a file of its own, or use kubectl logs --prefix.",
		human.List(mixed), human.Verb(len(mixed), "holds", "hold"))}
}

// othersErrors quotes the gravest error of each of a few processes.
func (s *sharer) othersErrors() (notes []string) {
	const mostNamed, longestQuote = 3, 120
	byLine := func(a, b evidence.Event) int {
		return cmp.Or(a.CompareFile(&b.Origin), cmp.Compare(a.Position(), b.Position()))
	}
	all := lists.Series(s.others, func(e evidence.Event) string { return e.Stream }, byLine)
	for _, errors := range lists.First(all, mostNamed) {
		e := lists.Most(errors, func(e evidence.Event) int { return int(clientlog.SeverityOf(e.Kind)) })
		whose := "Nothing ties " + e.Stream + " to this group"
		if e.Role == evidence.RoleBroker {
			whose = e.Stream + " has a broker's errors, which are not the consumers'"
		}
		notes = append(notes, fmt.Sprintf("%s, so the verdict leaves out %s line %d: %s",
			whose, e.File, e.Line, plaintext.Clip(cmp.Or(e.Detail, e.Text), longestQuote)))
	}
	if more := len(all) - mostNamed; more > 0 {
		notes = append(notes, "The verdict also leaves out the errors of "+human.Count(more, "other process")+".")
	}
	return notes
}

func (s *sharer) unusedReadings() []string {
	if len(s.leftOut) == 0 {
		return nil
	}
	remedy := "If a file is, put it in the folder of the consumer's log, or give its host as HOST=PATH."
	if len(s.inQuestion) > 1 {
		remedy = "If a file is, name its group with --group."
	}
	return []string{"The verdict leaves out " + human.List(s.leftOut) + ", as nothing there is shown to be a consumer's. " + remedy}
}

func passedOverNote(groups []string) []string {
	if len(groups) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Only a broker's log mentions %s, so %s not examined; --group picks one.",
		human.List(groups), human.Verb(len(groups), "that group was", "those groups were"))}
}
