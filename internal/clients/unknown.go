package clients

// unknown stands for a library that the evidence does not name. It has only the defaults on which all libraries
// that have the setting agree.
var unknown = &client{
	name:     "this client",
	defaults: fixed(map[string]int64{MaxPollInterval: 300_000, SessionTimeout: 0, HeartbeatInterval: 3000}),
	form: alwaysIn(form{
		title: "consumer settings", language: "properties", line: "%s=%d",
		caveat: "The evidence does not show which library this is. These are Kafka's own names, and yours may spell them otherwise.",
	}),
	evenAssignment: always("Use the library's round-robin or sticky assignor, which balance across topics, on every member."),
}
