package replay

import (
	"strings"
	"testing"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
)

var found = &diagnosis.Diagnosis{Groups: []diagnosis.Group{
	{
		Group: "orders", Verdict: diagnosis.Verdict{Cause: diagnosis.StuckHandler, Confidence: diagnosis.Likely, Status: diagnosis.Ongoing},
		Findings: []diagnosis.Finding{
			{Cause: diagnosis.StuckHandler, Partitions: []string{"orders-1", "orders-0"}, Hosts: []string{"app-1"}, Frame: "a.B.c"},
			{Cause: diagnosis.Stalled, Hosts: []string{"app-2"}},
		},
	},
	{Group: "audit", Verdict: diagnosis.Verdict{Cause: diagnosis.Healthy}},
}}

func TestDifferences(t *testing.T) {
	const stuck = `"group":"orders","cause":"stuck-handler"`
	for group, want := range map[string]string{
		stuck: "",
		stuck + `,"status":"ongoing","also":["stalled"],"partitions":["orders-0","orders-1"],"hosts":["app-1"],"frame":"a.B.c","tuning_helps":false`: "",
		`"group":"orders","cause":"deadlock","frame":"x"`: "cause: expected deadlock, found stuck-handler",
		stuck + `,"confidence":"confirmed"`:               "confidence: expected confirmed, found likely",
		stuck + `,"waits_on":"http"`:                      "waits_on: expected http, found none",
		stuck + `,"brokers":[3]`:                          "brokers: expected 3, found none",
		stuck + `,"status":"resolved"`:                    "status: expected resolved, found ongoing",
		stuck + `,"also":["gc-pause"]`:                    "other findings: expected gc-pause, found stalled",
		stuck + `,"partitions":["orders-0"]`:              "partitions: expected orders-0, found orders-0, orders-1",
		stuck + `,"hosts":["app-2"]`:                      "hosts: expected app-2, found app-1",
		stuck + `,"hosts":[]`:                             "hosts: expected none, found app-1",
		stuck + `,"frame":"a.B.d"`:                        "frame: expected a.B.d, found a.B.c",
		stuck + `,"tuning_helps":true`:                    "tuning_helps: expected true, found false",
		`"group":"audit","cause":"healthy"`:               "not expected, found with cause stuck-handler",
		stuck + `},{"group":"gone","cause":"healthy"`:     `group "gone": expected, but the evidence has only "orders", "audit"`,
	} {
		expected, err := ParseExpectation([]byte(`{"groups":[{` + group + `}]}`))
		if err != nil {
			t.Fatal(err)
		}
		differences, _ := expected.differences(found)
		if got := strings.TrimPrefix(strings.Join(differences, "\n"), `group "orders": `); got != want {
			t.Errorf("%s:\n got %s\nwant %s", group, got, want)
		}
	}
}

func TestOnlyAnAcceptedExpectationAllowsForALaterRelease(t *testing.T) {
	for group, allowed := range map[string]bool{
		`"cause":"poll-timeout","tuning_helps":true,"partitions":["orders-7"]`: true,
		`"cause":"no-consumers"`:                                    true,
		`"cause":"inconclusive"`:                                    true,
		`"cause":"stuck-handler","also":["stalled","member-churn"]`: true,
		`"cause":"deadlock"`:                                        false,
		`"cause":"healthy"`:                                         false,
		`"cause":"stuck-handler","also":["gc-pause"]`:               false,
	} {
		for _, origin := range []Origin{Accepted, Recorded, Constructed} {
			expected, err := ParseExpectation([]byte(`{"origin":"` + string(origin) + `","groups":[{"group":"orders",` + group + `}]}`))
			if err != nil {
				t.Fatal(err)
			}
			differences, notes := expected.differences(found)
			if holds := allowed && origin == Accepted; (differences == nil) != holds || (notes != nil) != holds {
				t.Errorf("%s, %s: differences %q, notes %q", group, origin, differences, notes)
			}
		}
	}
}

func TestExpectationsThatWouldCheckNothingAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{"groups":[]}`:              "lists no group",
		`{"groups":[{"group":"a"}]}`: "has no cause",
		`{"groups":[{"group":"a","cause":"healthy","host":["x"]}]}`:   `unknown field "host"`,
		`{"origin":"lab","groups":[{"group":"a","cause":"healthy"}]}`: `origin "lab"`,
		`{"format":2,"other":1}`:                                      "format 2",
		`{"groups":[{"group":"a","cause":"healthy"}]} {}`:             "text after",
		`{"groups":[{"group":"a","cause":"healthy"}]}}`:               "text after",
		``: "not a valid expectation",
	} {
		if _, err := ParseExpectation([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
