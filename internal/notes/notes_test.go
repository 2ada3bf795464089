package notes

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
)

func at(hour, minute int) time.Time { return time.Date(2026, 3, 14, hour, minute, 0, 0, time.UTC) }

// noted adds notes to an incident that the evidence shows from 03:00 to 03:30.
func noted(t *testing.T, status diagnosis.Status, text string) *diagnosis.Diagnosis {
	t.Helper()
	n, err := Read(strings.NewReader(text), time.UTC)
	if err != nil {
		t.Fatal(err)
	}
	d := &diagnosis.Diagnosis{Groups: []diagnosis.Group{{
		Verdict: diagnosis.Verdict{
			Title: "The group has no members", Status: status, Window: diagnosis.Window{From: new(at(3, 0)), To: new(at(3, 30))},
		},
		Actions: []diagnosis.Action{{Kind: diagnosis.Mitigate, Text: "Start them."}, {Kind: diagnosis.Fix, Text: "Fix it."}},
	}}}
	n.AddTo(d)
	return d
}

func TestValuesStayAsTyped(t *testing.T) {
	const clean = "Title: 'A: b'\nticket: 0012\nseverity: 1.0\nsummary: |\n  One\n  two.\n\n  - three\n  - four\nimpact: no # a remark\n" +
		"actions:\n  - {text: Alert, owner: Platform team, due: 2026-04-01}\nevents:\n"
	want := &diagnosis.Postmortem{
		Title: "A: b", Ticket: "0012", Severity: "1.0", Summary: []string{"One\ntwo.", "- three", "- four"}, Impact: []string{"no"},
		Actions: []diagnosis.FollowUp{{Text: "Alert", Owner: "Platform team", Due: "2026-04-01"}},
	}
	pasted := "```yaml\n" + strings.ReplaceAll(clean, ": ", ":\u00a0") + "```\n"
	for _, text := range []string{clean, pasted, "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"), "---\n" + clean + "---\n"} {
		if diff := cmp.Diff(want, noted(t, diagnosis.Resolved, text).Postmortem); diff != "" {
			t.Errorf("%q: %s", text, diff)
		}
	}
}

func TestAMistakeNamesItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"title: a\nsummry: b":                              `line 2: unknown key "summry"; did you mean summary?`,
		"events:\n  - at: 03:00\n    whom: b":              `line 3: unknown key "whom"; the keys here are at, kind, text`,
		"title: a\n\ntitle: b":                             "line 3: title is already given on line 1",
		"title: a\nticket: #123":                           "line 2: YAML takes what follows a #",
		"title: Revert #123 now":                           "line 1: YAML takes what follows a #",
		"title: [a]":                                       "line 1: title must be text",
		"title: !important thing":                          "line 1: title must be text",
		"ticket: a\ntitle: a: b":                           "line 2: mapping values are not allowed",
		"events: soon":                                     "line 1: events must be a list",
		"events:\n  - paged":                               "line 2: expected lines of key: value",
		"events:\n  - text: a":                             "line 2: an event needs both at and text",
		"events:\n  - {at: 01/02/2026 03:00, text: a}":     `line 2: "01/02/2026 03:00" is not a time`,
		"events:\n  - {at: 03:00 CST, text: a}":            `line 2: "03:00 CST" is not a time`,
		"events:\n  - {at: 03:00, text: a, kind: fixed}":   "line 2: an event's kind is",
		"actions:\n  - owner: a":                           "line 2: an action needs a text",
		"title: a\n---\ntitle: b":                          "line 2: a second document",
		"# nothing":                                        "it is empty",
		"actions:\n" + strings.Repeat("- {text: a}\n", 41): "line 42: a report takes at most 40 actions",
		strings.Repeat("#", mostBytes+1):                   "too long",
	} {
		if _, err := Read(strings.NewReader(text), time.UTC); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: %v, want %q", text, err, want)
		}
	}
}

func TestTimesAsPeopleWriteThem(t *testing.T) {
	berlin, _ := time.LoadLocation("Europe/Berlin")
	for _, text := range []string{
		"04:05", "4:05:00", "4:05 am", "03:05Z", "03:05 utc", "2026-03-14 04:05", "2026/3/14, 04:05", "2026-03-14T03:05:00Z",
		"2026-03-14T08:35:00.000+05:30", "2026-03-14 04:05 CET", "11:05 PM America/New_York", "2026-03-13 22:05 -0500", "11:05 UTC+8",
	} {
		if written, ok := parseTime(text, berlin); !ok || !written.near(at(3, 0)).Equal(at(3, 5)) {
			t.Errorf("%q is %v", text, written.near(at(3, 0)))
		}
	}
}

func TestTimesToDetectAndToMitigate(t *testing.T) {
	const story = "events: [{at: '02:50', text: Deployed 4.2}, {at: '03:02', text: Lag is high}, {at: '03:04', text: On-call is paged}, " +
		"{at: '03:10', text: Restarted the pods}, {at: '03:20', text: Rolled back}, {at: '05:00', text: Deployed a fix}]"
	for text, want := range map[string][]string{
		story: {"Time to detect: 240 s (assumed)", "Time to mitigate: 20 min (assumed)"},
		"events: [{at: '03:03', text: 收到告警}, {at: '03:25', text: 回滚}]": {"Time to detect: 180 s (assumed)", "Time to mitigate: 25 min (assumed)"},
		"events: [{at: '03:01', text: Paged}, {at: '03:06', text: b, kind: detected}, {at: '03:12', text: 'Mitigated: c'}]": {
			"Time to detect: 360 s", "Time to mitigate: 12 min",
		},
		"events: [{at: '02:00', text: a, kind: detected}]": nil,
	} {
		g := noted(t, diagnosis.Resolved, text).Groups[0]
		var got []string
		for _, f := range g.Impact.Figures {
			_, assumed, _ := strings.Cut(f.Note, "”")
			got = append(got, f.Label+": "+f.Value+assumed)
		}
		if !cmp.Equal(got, want) || want == nil && !strings.Contains(strings.Join(g.Notes, " "), "There is no time to detect") {
			t.Errorf("%s gives %q, want %q; %q", text, got, want, g.Notes)
		}
	}
}

func TestNotesResolveAnIncidentOnlyAfterItsEvidence(t *testing.T) {
	g := noted(t, diagnosis.Ongoing, "events: [{at: '04:00', text: Caught up, kind: resolved}]").Groups[0]
	if g.Verdict.Status != diagnosis.Resolved || g.Verdict.Title != "The group had no members" || !g.Verdict.Window.To.Equal(at(4, 0)) ||
		g.Actions[0].Kind != diagnosis.Fix || g.Actions[1].Text != "If it happens again: Start them." {
		t.Errorf("%+v", g)
	}
	g = noted(t, diagnosis.Ongoing, "events: [{at: '03:10', text: Caught up, kind: resolved}]").Groups[0]
	if g.Verdict.Status != diagnosis.Ongoing || !strings.Contains(strings.Join(g.Notes, " "), "still ongoing at 03:30:00 UTC") {
		t.Errorf("%+v", g)
	}
}

func TestEventsFarFromTheEpisodeAreWarnedOf(t *testing.T) {
	if d := noted(t, diagnosis.Resolved, "events: [{at: 2025-03-14 03:10, text: a}]"); len(d.Warnings) != 1 || len(d.Groups[0].Timeline) != 1 {
		t.Errorf("%+v", d)
	}
}
