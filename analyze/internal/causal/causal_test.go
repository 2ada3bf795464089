package causal

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

const (
	noCommits Effect = "no commits"
	growth    Effect = "growth"
	failures  Effect = "failures"
)

func second(n int) time.Time { return time.Date(2026, 3, 2, 3, 0, n, 0, time.UTC) }

// during is sure of its start, and goes on.
func during(from, to int) Timing {
	return Timing{Onset: Interval{second(from), second(from)}, LastSeen: second(to)}
}

func on(numbers ...int32) Scope {
	var scope Scope
	for _, number := range numbers {
		scope.Partitions = append(scope.Partitions, evidence.Partition{Topic: "t", Number: number})
	}
	return scope
}

func claim(bearing Bearing, sources ...evidence.SourceKind) Claim { return Claim{bearing, sources} }

var proof = []Claim{claim(Proves, evidence.KindLog)}

func stall(timing Timing, scope Scope) *Finding {
	return &Finding{Nature: General, Harm: Standstill, Shows: []Effect{noCommits}, Timing: timing, Scope: scope, Claims: proof}
}

func sign(timing Timing, scope Scope, changes ...func(*Finding)) *Finding {
	f := &Finding{Brings: []Effect{noCommits, growth, failures}, Timing: timing, Scope: scope, Claims: proof}
	for _, change := range changes {
		change(f)
	}
	return f
}

func guessed(f *Finding)      { f.Claims = []Claim{claim(Supports, evidence.KindLog)} }
func contradicted(f *Finding) { f.Claims = append([]Claim{claim(Contradicts)}, proof...) }

func overBy(n int) func(*Finding) { return func(f *Finding) { f.Over = second(n) } }

// roles explains findings named a, b, c... and spells the result out: "a:root b:symptom | c:risk".
func roles(findings ...*Finding) string {
	names := map[*Finding]string{}
	for i, f := range findings {
		names[f] = string(rune('a' + i))
	}
	explained := Explain(findings, func(s Scope) int64 { return int64(len(s.Partitions)) })
	var parts []string
	for _, chain := range explained.Chains {
		var links []string
		for _, link := range chain {
			links = append(links, fmt.Sprintf("%s:%s", names[link.Finding], link.Role))
		}
		parts = append(parts, strings.Join(links, " "))
	}
	for _, risk := range explained.Risks {
		parts = append(parts, names[risk]+":risk")
	}
	return strings.Join(parts, " | ")
}

const (
	explained = "a:root b:symptom"
	unrelated = "b:root | a:risk"
)

func TestACauseMustBeInTime(t *testing.T) {
	prompt := func(f *Finding) { f.ActsWithin = 10 * time.Second }
	for name, c := range map[string]struct {
		cause *Finding
		want  string
	}{
		"it begins with the trouble":        {sign(during(100, 900), on(0)), explained},
		"its clock is a second ahead":       {sign(during(101, 900), on(0)), explained},
		"it comes later":                    {sign(during(890, 900), on(0)), unrelated},
		"its source begins later":           {sign(Timing{Onset: Interval{Latest: second(890)}}, on(0)), explained},
		"it has no time":                    {sign(Timing{}, on(0)), explained},
		"it was over before":                {sign(during(10, 20), on(0), overBy(30)), unrelated},
		"it ended, and the trouble goes on": {sign(during(100, 200), on(0), overBy(210)), "b:root a:trigger"},
		"both end together":                 {sign(during(100, 885), on(0), overBy(890)), explained},
		"a limit that was always there":     {sign(during(0, 900), on(0)), explained},
		"errors that were always there":     {sign(during(0, 900), on(0), prompt), unrelated},
		"errors that have just begun":       {sign(during(95, 900), on(0), prompt), explained},
	} {
		if got := roles(c.cause, stall(during(100, 900), on(0))); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestACauseMustShareTheScope(t *testing.T) {
	members := func(names ...string) Scope { return Scope{Members: names} }
	for name, c := range map[string]struct {
		cause, effect Scope
		want          string
	}{
		"the same partition":        {on(0), on(0, 1), explained},
		"another partition":         {on(2), on(0, 1), unrelated},
		"the same member":           {members("m1"), members("m1", "m2"), explained},
		"another member":            {members("m3"), members("m1", "m2"), unrelated},
		"the whole group":           {Scope{WholeGroup: true}, on(0), explained},
		"nothing of the group's":    {Scope{}, Scope{WholeGroup: true}, unrelated},
		"owners that are not known": {members("m1"), on(0), explained},
	} {
		if got := roles(sign(during(100, 900), c.cause), stall(during(100, 900), c.effect)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestACauseNeedsAMechanism(t *testing.T) {
	slows := sign(during(100, 900), on(0), func(f *Finding) { f.Brings = []Effect{growth} })
	if got := roles(slows, stall(during(100, 900), on(0))); got != unrelated {
		t.Errorf("got %s", got)
	}
}

func TestTimeIsTestedOnThePartitionsInCommon(t *testing.T) {
	spread := on(0, 1, 2)
	spread.Timings = map[evidence.Partition]Timing{}
	for i, from := range []int{100, 100, 500} {
		spread.Timings[spread.Partitions[i]] = during(from, 900)
	}
	for scope, want := range map[*Scope]string{new(on(2)): explained, {WholeGroup: true}: unrelated} {
		if got := roles(sign(during(500, 900), *scope), stall(during(100, 900), spread)); got != want {
			t.Errorf("on %v: got %s, want %s", scope.Partitions, got, want)
		}
	}
}

func TestRoles(t *testing.T) {
	all, late := during(100, 900), during(700, 900)
	blocks := func(f *Finding) { f.Harm, f.Shows, f.Brings = Standstill, []Effect{failures}, []Effect{noCommits} }
	nature := func(n Nature) func(*Finding) { return func(f *Finding) { f.Nature = n } }
	grows := &Finding{Nature: General, Harm: FallsBehind, Shows: []Effect{growth}, Timing: all, Scope: on(0), Claims: proof}
	for name, c := range map[string]struct {
		findings []*Finding
		want     string
	}{
		"a guess sharpens a general finding": {
			[]*Finding{sign(all, on(0), guessed), stall(all, on(0))}, explained},
		"a guess does not overrule a proof": {
			[]*Finding{sign(all, on(0), guessed), sign(all, on(0), blocks), stall(all, on(0))}, "b:root c:symptom a:contributing"},
		"a proof does": {
			[]*Finding{sign(all, on(0)), sign(all, on(0), blocks), stall(all, on(0))}, "a:root b:symptom c:symptom"},
		"what is contradicted never leads": {
			[]*Finding{sign(all, on(0), contradicted), stall(all, on(0))}, unrelated},
		"two faults, the one behind more lag first": {
			[]*Finding{sign(all, on(0), blocks), sign(late, on(1, 2), blocks)}, "b:root | a:root"},
		"a standstill outranks the slow growth before it": {
			[]*Finding{grows, sign(late, on(0)), stall(late, on(0))}, "b:root c:symptom a:contributing"},
		"a later error does not": {
			[]*Finding{grows, sign(late, on(0))}, "a:root | b:risk"},
		"of two errors alone, the one that lasted": {
			[]*Finding{sign(during(0, 0), on(0)), sign(all, on(0))}, "b:root | a:risk"},
		"a change before the trouble is its trigger": {
			[]*Finding{sign(all, on(0), nature(Trigger)), stall(all, on(0))}, "b:root a:trigger"},
		"a change after it is not": {
			[]*Finding{sign(late, on(0), nature(Trigger)), stall(all, on(0))}, unrelated},
		"a circumstance alone is no verdict": {
			[]*Finding{sign(all, on(0), nature(Circumstance))}, "a:risk"},
	} {
		if got := roles(c.findings...); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestConfidence(t *testing.T) {
	const log, dump, table = evidence.KindLog, evidence.KindThreadDump, evidence.KindGroupTable
	for name, c := range map[string]struct {
		timing Timing
		claims []Claim
		want   diagnosis.Confidence
	}{
		"a fit from two sources":        {during(0, 9), []Claim{claim(Supports, log), claim(Supports, dump)}, diagnosis.Possible},
		"a proof":                       {during(0, 9), proof, diagnosis.Likely},
		"a proof, and lag":              {during(0, 9), []Claim{claim(Proves, log), claim(ShowsImpact, table)}, diagnosis.Likely},
		"a proof, and more of that log": {during(0, 9), []Claim{claim(Proves, log), claim(Supports, log)}, diagnosis.Likely},
		"one proof from two sources":    {during(0, 9), []Claim{claim(Proves, log, dump)}, diagnosis.Likely},
		"a proof, and a settings file":  {during(0, 9), []Claim{claim(Proves, log), claim(Supports, evidence.KindSettings)}, diagnosis.Likely},
		"a proof, and a dump":           {during(0, 9), []Claim{claim(Proves, log), claim(Supports, dump)}, diagnosis.Confirmed},
		"the same without times":        {Timing{}, []Claim{claim(Proves, log), claim(Supports, dump)}, diagnosis.Likely},
		"the same, contradicted":        {during(0, 9), []Claim{claim(Proves, log), claim(Supports, dump), claim(Contradicts)}, diagnosis.Possible},
	} {
		if got := (&Finding{Timing: c.timing, Claims: c.claims}).Confidence(); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
