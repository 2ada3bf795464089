package diagnosis

// Postmortem is what people add to a report. Their events are in the first group's timeline and charts.
type Postmortem struct {
	Title, Ticket, Severity string
	Summary, Impact         []string // paragraphs
	Actions                 []FollowUp
}

// FollowUp is an action item that people agreed on.
type FollowUp struct {
	Text, Owner, Due string
}
