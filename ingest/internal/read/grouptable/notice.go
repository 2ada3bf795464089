package grouptable

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// notice is a line in which the tool says something about a whole group.
type notice struct {
	group  string
	state  evidence.GroupState
	origin evidence.Origin
}

var (
	groupNotice = regexp.MustCompile("(?i)^\\s*(?:Warning: |Error: )?(?:The )?consumer\\s+group\\s+['`‘\"](.*)['`’\"]\\s+" +
		`(has\s+no\s+active\s+members|is\s+rebalancing|does\s+not\s+exist(?:\s+or\s+is\s+rebalancing)?)`)
	groupNotFound = regexp.MustCompile(`^\s*Error: .*GroupIdNotFoundException: Group (.*) not found`)
	toolFailure   = regexp.MustCompile(`^\s*(?:Error: Executing consumer group command failed|Error while executing consumer group command|` +
		`(?:Error: )?(?:Could not fetch offset|No broker for partition)|Exiting due to:|No topic available for consumer group)`)
	unreachable = regexp.MustCompile(`TimeoutException|Timed out|DisconnectException|(?:Broker|Coordinator)NotAvailable|on brokers List\(`)
	// Lines that the tools, their JVM and their logging print around a table.
	chatter = regexp.MustCompile(`^\s*(?:Note: |SLF4J|\[\d{4}-\d\d-\d\d |The \[?-*new-consumer|OpenJDK |Java HotSpot|` +
		`Picked up |WARNING: |log4j:|at \S+\(|Caused by: |\.\.\. \d+ more|[\w.]+(?:Exception|Error)\b|` +
		`BROKER INFO|\d+ -> \S+:\d+|Defaulted container|sep=.$|#\s)`)
)

func parseNotice(line string) (notice, bool) {
	if !strings.Contains(line, "roup") {
		return notice{}, false
	}
	if match := groupNotFound.FindStringSubmatch(line); match != nil {
		return notice{group: match[1], state: evidence.StateDead}, true
	}
	match := groupNotice.FindStringSubmatch(line)
	if match == nil {
		return notice{}, false
	}
	states := map[string]evidence.GroupState{
		"has no active members": evidence.StateEmpty,
		"is rebalancing":        evidence.StateRebalancing,
		"does not exist":        evidence.StateDead,
	}
	// Kafka 0.9's "does not exist or is rebalancing" names no state.
	return notice{group: match[1], state: states[strings.ToLower(strings.Join(strings.Fields(match[2]), " "))]}, true
}

// contradicts reports whether the notice can't be about the snapshot.
func (n notice) contradicts(snapshot *evidence.Snapshot) bool {
	if snapshot.Group != "" && snapshot.Group != n.group || snapshot.State != "" && snapshot.State != n.state {
		return true
	}
	if n.state == evidence.StateRebalancing {
		return false
	}
	for _, row := range snapshot.Rows {
		if row.Member() != "" {
			return true
		}
	}
	return n.state != evidence.StateEmpty || len(snapshot.Members) > 0
}

// placeNotices gives each notice to its table. Notices go to standard error, so
// the last may stand below its table; one without a table is a snapshot itself.
func (c *collector) placeNotices() {
	if len(c.notices) == 0 {
		return
	}
	byGroup := map[string][]*table{}
	for _, t := range c.tables {
		byGroup[t.Group] = append(byGroup[t.Group], t)
	}
	// Going backwards gives a table to the nearest notice above it.
	noticed := map[*table]bool{}
	for _, found := range slices.Backward(c.notices) {
		origin := found.origin
		candidates := byGroup[found.group]
		if len(candidates) == 0 {
			candidates = byGroup[""]
		}
		next, _ := slices.BinarySearchFunc(candidates, origin.Line, func(t *table, line int) int { return t.Line - line })
		var target *table
		if len(candidates) > 0 {
			target = candidates[min(next, len(candidates)-1)]
		}
		if target == nil || noticed[target] || found.contradicts(&target.Snapshot) {
			target = c.newTable(evidence.Snapshot{}, stateView)
		}
		noticed[target] = true
		target.Origin, target.Group, target.State = origin, found.group, found.state
	}
}
