package page

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Step is something to do, or to collect.
type Step struct {
	Kind    string // of an action: "Mitigate", "Fix"
	Text    string
	Command string
	Settles string // the causes that collecting this would confirm or rule out
}

// First is the most urgent action. There is none once an incident is over and people have agreed on their own.
func (g Group) First() *Step {
	if len(g.Actions.Items) == 0 || g.Over() && !g.StillBehind && len(g.Agreed.Items) > 0 {
		return nil
	}
	return &g.Actions.Items[0]
}

// FirstLabel heads First.
func (g Group) FirstLabel() string {
	switch {
	case g.Mood == Good, g.StillBehind:
		return "Do next"
	case g.Over():
		return "Follow-up"
	}
	return "Do now"
}

func (b builder) action(a diagnosis.Action) Step {
	return Step{Kind: human.Capital(b.name(string(a.Kind))), Text: b.text(a.Text), Command: b.pasteable(a.Command)}
}

func (b builder) missing(m diagnosis.Missing) Step {
	return Step{Text: human.Capital(b.text(m.Evidence)), Command: b.pasteable(m.Command), Settles: b.causes(m.Causes)}
}

// Tuning is the advice on settings.
type Tuning struct {
	Helps      bool
	Summary    string
	Settings   Table
	Changes    []Change // the settings that get a new value
	Arithmetic List[string]
	Caveats    List[string]
	Snippet    *diagnosis.Snippet
}

// Change is a setting's new value.
type Change struct{ Key, From, To string }

func (b builder) tuning(t diagnosis.Tuning) *Tuning {
	if t.Summary == "" && len(t.Settings) == 0 {
		return nil
	}
	tuning := &Tuning{
		Helps:      t.Helps,
		Summary:    b.text(t.Summary),
		Arithmetic: cut(t.Arithmetic, b.Items, "step", b.text),
		Caveats:    cut(t.Caveats, b.Items, "caveat", b.text),
	}
	tuning.Settings.Columns = []Column{
		{Name: "Setting", Code: true}, {Name: "Now", Numeric: true}, {Name: "Advised", Numeric: true}, {Name: "Value now is"},
	}
	tuning.Settings.List = cut(changedFirst(t.Settings), b.Items, "setting", func(key string) []string {
		setting := t.Settings[key]
		name, advised := b.name(cmp.Or(setting.Name, key)), "no change"
		if changes(setting) {
			advised = raw(setting.Recommended)
			tuning.Changes = append(tuning.Changes, Change{name, present(setting), advised})
		}
		return []string{name, raw(setting.Current), advised, provenances[setting.Provenance]}
	})
	if t.Snippet != nil {
		tuning.Snippet = &diagnosis.Snippet{
			Title: b.name(t.Snippet.Title), Language: b.name(t.Snippet.Language), Text: b.pasteable(t.Snippet.Text),
		}
	}
	return tuning
}

var provenances = map[diagnosis.Provenance]string{
	diagnosis.Seen:     "seen in the client's log",
	diagnosis.Given:    "given in a file or flag",
	diagnosis.Measured: "measured, so it may be a little off",
	diagnosis.Assumed:  "assumed, as no setting was seen",
}

// present words a setting's value where no column says how it is known.
func present(s diagnosis.Setting) string {
	switch {
	case s.Current == nil:
		return "unknown"
	case s.Provenance == diagnosis.Measured:
		return "about " + raw(s.Current)
	case s.Provenance == diagnosis.Assumed:
		return "an assumed " + raw(s.Current)
	}
	return raw(s.Current)
}

func changes(s diagnosis.Setting) bool {
	return s.Recommended != nil && (s.Current == nil || s.Pinned || *s.Current != *s.Recommended)
}

func changedFirst(settings map[string]diagnosis.Setting) []string {
	return slices.SortedFunc(maps.Keys(settings), func(a, b string) int {
		switch changesA, changesB := changes(settings[a]), changes(settings[b]); {
		case changesA == changesB:
			return strings.Compare(a, b)
		case changesA:
			return -1
		}
		return 1
	})
}

// Capacity says whether the group can keep up.
type Capacity struct {
	Summary    string
	Figures    []diagnosis.Figure
	FallsShort bool // it is known not to keep up
}

func (b builder) capacity(c *diagnosis.Capacity) *Capacity {
	if c == nil || c.Summary == "" && len(c.Figures) == 0 {
		return nil
	}
	return &Capacity{b.text(c.Summary), b.figures(c.Figures), c.KeepsUp != nil && !*c.KeepsUp}
}
