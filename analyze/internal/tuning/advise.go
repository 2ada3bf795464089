package tuning

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/human"
)

// advice is a Tuning in the making.
type advice struct {
	Input
	summary             string
	helps               bool
	recommended         map[string]int64
	pinned              []string // assumed settings that the advice rests on, and so sets
	arithmetic, caveats []string
}

// Advise says whether consumer settings will end the incident, and which.
func Advise(in Input) diagnosis.Tuning {
	a := &advice{Input: in, recommended: map[string]int64{}, arithmetic: []string{}, caveats: []string{}}
	switch in.Remedy.Change {
	case SizeBatch, SizeBatchIfSlow:
		a.sizeBatch()
	case LengthenSession:
		a.lengthenSession()
	default:
		a.summary = in.Remedy.Why
	}
	if a.helps {
		a.keepConstraints()
	}
	return a.tuning()
}

func (a *advice) step(format string, args ...any) {
	a.arithmetic = append(a.arithmetic, fmt.Sprintf(format, args...))
}

func (a *advice) caveat(format string, args ...any) {
	a.caveats = append(a.caveats, fmt.Sprintf(format, args...))
}

// planned is a setting's value once the advice is taken.
func (a *advice) planned(key string) int64 {
	if value, ok := a.recommended[key]; ok {
		return value
	}
	return a.setting(key).Number
}

func (a *advice) changes(key string) bool { return a.planned(key) != a.setting(key).Number }

// sets reports whether the user is to write a setting down.
func (a *advice) sets(key string) bool { return a.changes(key) || slices.Contains(a.pinned, key) }

// pin makes the advice hold whatever an assumed setting really is.
func (a *advice) pin(key string) {
	if a.assumes(key) && !a.changes(key) {
		a.recommended[key], a.pinned = a.planned(key), append(a.pinned, key)
	}
}

// keepConstraints moves the settings that have to follow a raised timeout.
func (a *advice) keepConstraints() {
	// The margin that the old default keeps over the old default interval.
	const requestMargin = 5000
	longest := max(a.planned(clients.MaxPollInterval), a.planned(clients.SessionTimeout))
	raised := a.changes(clients.MaxPollInterval) || a.changes(clients.SessionTimeout)
	if a.Client.Traits().RequestOutlastsLimits && raised && a.planned(clients.RequestTimeout) <= longest {
		a.recommended[clients.RequestTimeout] = min(longest+requestMargin, clients.Unlimited)
		a.caveat("On %s, %s must stay above the raised timeout, so it follows.", a.Client.Name(), clients.RequestTimeout)
	}
	if a.Client.Traits().SessionWithinPollLimit && raised && a.planned(clients.MaxPollInterval) < longest {
		a.recommended[clients.MaxPollInterval] = longest
		a.caveat("%s refuses a %s below %s, so it follows.", a.Client.Name(), clients.MaxPollInterval, clients.SessionTimeout)
	}
	if a.Client.Traits().SessionWithinPollLimit && a.changes(clients.SessionTimeout) {
		a.pin(clients.MaxPollInterval)
	}
	if a.changes(clients.SessionTimeout) {
		a.caveat("The broker refuses a session timeout above its group.max.session.timeout.ms " +
			"(by default 30 s on 0.9, 300 s up to 2.2, then 30 min).")
	}
}

// changeList words the recommended changes: "max.poll.records from 500 to 200".
func (a *advice) changeList() string {
	var parts []string
	for _, key := range clients.Keys {
		if a.sets(key) {
			parts = append(parts, a.change(key))
		}
	}
	return human.List(parts)
}

func (a *advice) change(key string) string {
	current, to := a.setting(key).Number, a.number(key, a.planned(key))
	if a.assumes(key) {
		return fmt.Sprintf("set %s to %s", a.name(key), to)
	}
	verb, from := "raise", a.mark(key, a.number(key, current))
	if a.planned(key) < current {
		verb = "lower"
	}
	if current == clients.Unlimited {
		from = "no limit"
	}
	return fmt.Sprintf("%s %s from %s to %s", verb, a.name(key), from, to)
}

func (a *advice) tuning() diagnosis.Tuning {
	t := diagnosis.Tuning{
		Helps: a.helps, Summary: a.summary, Arithmetic: a.arithmetic, Caveats: a.caveats,
		Settings: map[string]diagnosis.Setting{},
	}
	if r := a.RecordTime; r.mean() > 0 {
		t.RecordTimeMS, t.RecordTimeSource, t.RecordTimeIsBound = milliseconds(r.mean()), r.Source, r.IsBound
	}
	for _, key := range slices.AppendSeq([]string{clients.MaxPollRecords, a.Client.LimitKey()}, maps.Keys(a.recommended)) {
		if !a.Client.Has(key) {
			continue
		}
		current, planned := a.setting(key), a.planned(key)
		setting := diagnosis.Setting{Provenance: current.Provenance, Pinned: slices.Contains(a.pinned, key)}
		if a.Client.InOwnUnit(key, planned) == planned { // the numbers beside it are in Kafka's unit
			setting.Name = a.Client.KeyToSet(key)
		}
		if current.Number > 0 {
			setting.Current = &current.Number
		}
		if a.helps && planned > 0 {
			setting.Recommended = &planned
		}
		t.Settings[key] = setting
	}
	if slices.ContainsFunc(clients.Keys, a.sets) {
		// Pasted, a guess that the advice leaves alone would overwrite the true value.
		maps.DeleteFunc(a.recommended, func(key string, _ int64) bool { return !a.sets(key) && !a.setting(key).stated() })
		snippet := a.Client.Snippet(a.recommended)
		t.Snippet = &diagnosis.Snippet{Title: snippet.Title, Language: snippet.Language, Text: snippet.Text}
		if snippet.Caveat != "" {
			t.Caveats = append(t.Caveats, snippet.Caveat)
		}
	}
	return t
}

var provenances = map[diagnosis.Provenance]string{
	diagnosis.Seen:     "seen in the client's log",
	diagnosis.Given:    "given",
	diagnosis.Measured: "measured from what the consumers did",
	diagnosis.Assumed:  "assumed, as no setting was seen",
}

// state words a current setting with its provenance.
func (in Input) state(key string) string {
	value := in.setting(key)
	number := in.number(key, value.Number)
	switch {
	case value.Number == 0:
		return in.name(key) + " was not seen, and its default is not known."
	case value.Provenance == diagnosis.Measured:
		number = in.mark(key, number)
	}
	return fmt.Sprintf("%s is %s (%s).", in.name(key), number, provenances[value.Provenance])
}

// share words how much of a limit a batch takes.
func share(batch time.Duration, limit Value) string {
	length := limit.words()
	if batch >= limit.duration() {
		return "over the " + length + " limit"
	}
	return fmt.Sprintf("%s of the %s limit, with %s to spare",
		human.Percent(batch.Seconds()/limit.duration().Seconds()), length, human.Duration(limit.duration()-batch))
}

// plannedLimit is the limit of a batch once the advice is taken.
func (a *advice) plannedLimit() Value {
	key := a.Client.LimitKey()
	if a.sets(key) {
		return Value{Number: a.planned(key), Provenance: diagnosis.Given}
	}
	return a.setting(key)
}
