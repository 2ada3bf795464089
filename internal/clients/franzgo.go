package clients

import (
	"regexp"

	ev "github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

// franz-go, for Go.
var _ = register(&client{
	library: ev.FranzGo,
	runtime: runtimes.Go,

	evenAssignment: always("Put kgo.CooperativeStickyBalancer(), the default, which balances across topics, first in kgo.Balancers " +
		"on every member. In a rolling restart, keep the present balancer second."),

	defaults:  fixed(map[string]int64{SessionTimeout: 45_000, HeartbeatInterval: 3000}),
	spellings: map[string]string{SessionTimeout: "kgo.SessionTimeout", HeartbeatInterval: "kgo.HeartbeatInterval"},
	form:      alwaysIn(form{title: "kgo.NewClient options", language: "go", line: "%s(%d * time.Millisecond),"}),

	clientID: regexp.MustCompile(`^kgo$`),
})
