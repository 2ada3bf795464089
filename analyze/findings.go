package analyze

import (
	"cmp"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/rules"
)

func findingsOf(j judgement) []diagnosis.Finding {
	var findings []diagnosis.Finding
	if len(j.chains) == 0 && len(j.verdict.Claims) > 0 {
		findings = append(findings, findingOf(j.verdict, 0))
	}
	for i, links := range j.chains {
		for _, l := range links {
			findings = append(findings, findingOf(l, i))
		}
	}
	for i, risk := range j.risks {
		findings = append(findings, findingOf(risk, max(len(j.chains), 1)+i))
	}
	return findings
}

func findingOf(l link, number int) diagnosis.Finding {
	f := diagnosis.Finding{
		Cause: l.Rule.Cause, Title: cmp.Or(l.Title, l.Rule.Title), Role: l.Role, Chain: number, Confidence: l.Confidence,
		Summary:    summaryOf(l),
		Partitions: lag.Names(l.Partitions), Members: l.Members, Processes: l.Processes, Hosts: l.Hosts,
		Threads: l.Threads, Frame: l.Frame,
	}
	f.Brokers, f.Onset = l.Brokers, onsetOf(l)
	if wait := l.WaitsOn; wait.Kind != "" {
		f.WaitsOn = &diagnosis.Wait{Kind: string(wait.Kind), Name: cmp.Or(wait.Name, wait.Address)}
	}
	var quoted []cite.Quote
	for _, claim := range l.Claims {
		shown := diagnosis.Claim{Text: claim.Text}
		for _, quote := range claim.Quotes {
			if !slices.Contains(quoted, quote) {
				quoted = append(quoted, quote)
				f.Evidence = append(f.Evidence, quote.Evidence())
			}
			if index := slices.Index(quoted, quote); !slices.Contains(shown.Evidence, index) {
				shown.Evidence = append(shown.Evidence, index)
			}
		}
		f.Claims = append(f.Claims, shown)
	}
	return f
}

func onsetOf(l link) *diagnosis.Window {
	if !l.Onset.Known() || l.Rule == rules.Healthy {
		return nil
	}
	onset := &diagnosis.Window{To: new(l.Onset.Latest.UTC())}
	if !l.Onset.Earliest.IsZero() {
		onset.From = new(l.Onset.Earliest.UTC())
	}
	return onset
}

func storyOf(j judgement) []diagnosis.Step {
	stalls := slices.ContainsFunc(j.story(), func(l link) bool { return l.Rule.Cause == diagnosis.Stalled })
	var steps []diagnosis.Step
	for _, role := range []diagnosis.Role{diagnosis.Trigger, diagnosis.Root, diagnosis.Contributing, diagnosis.Symptom} {
		for _, l := range j.story() {
			// A stall already says that lag builds up.
			said := stalls && role == diagnosis.Symptom && l.Rule.Cause == diagnosis.UnderProvisioned
			if l.Role == role && !said {
				steps = append(steps, diagnosis.Step{Role: role, Text: l.Step})
			}
		}
	}
	return steps
}

// ruledOutOf starts with the verdict's look-alikes, and ends with what only a silent log speaks against.
func ruledOutOf(j judgement) []diagnosis.RuledOut {
	if j.cause() == diagnosis.Healthy {
		return nil
	}
	var alike, others, silent []diagnosis.RuledOut
	for _, outcome := range j.answers {
		rule := outcome.rule
		entry := diagnosis.RuledOut{Cause: rule.Cause, Title: rule.Title, Because: outcome.Against}
		switch {
		case outcome.Against == "":
		case outcome.FromSilence:
			silent = append(silent, entry)
		case slices.ContainsFunc(j.story(), func(l link) bool { return slices.Contains(rule.GivesWayToIn(j.profile), l.Rule.Cause) }):
			alike = append(alike, entry)
		default:
			others = append(others, entry)
		}
	}
	return slices.Concat(alike, others, silent)
}
