package analyze

import (
	"cmp"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/chain"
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
		for _, link := range links {
			findings = append(findings, findingOf(link, i))
		}
	}
	for i, risk := range j.risks {
		findings = append(findings, findingOf(risk, max(len(j.chains), 1)+i))
	}
	return findings
}

func findingOf(link chain.Link, number int) diagnosis.Finding {
	f := diagnosis.Finding{
		Cause: link.Rule.Cause, Title: cmp.Or(link.Title, link.Rule.Title), Role: link.Role, Chain: number, Confidence: link.Confidence,
		Summary:    summaryOf(link),
		Partitions: lag.Names(link.Partitions), Members: link.Members, Processes: link.Processes, Hosts: link.Hosts,
		Threads: link.Threads, Frame: link.Frame,
	}
	var quoted []cite.Quote
	for _, claim := range link.Claims {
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

func storyOf(j judgement) []diagnosis.Step {
	stalls := slices.ContainsFunc(j.story(), func(link chain.Link) bool { return link.Rule.Cause == diagnosis.Stalled })
	var steps []diagnosis.Step
	for _, role := range []diagnosis.Role{diagnosis.Trigger, diagnosis.Root, diagnosis.Contributing, diagnosis.Symptom} {
		for _, link := range j.story() {
			// A stall already says that lag builds up.
			said := stalls && role == diagnosis.Symptom && link.Rule.Cause == diagnosis.UnderProvisioned
			if link.Role == role && !said {
				steps = append(steps, diagnosis.Step{Role: role, Text: link.Step})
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
	for i, outcome := range j.outcomes {
		rule := rules.All[i]
		entry := diagnosis.RuledOut{Cause: rule.Cause, Title: rule.Title, Because: outcome.Against}
		switch {
		case outcome.Against == "":
		case outcome.FromSilence:
			silent = append(silent, entry)
		case slices.ContainsFunc(j.story(), func(link chain.Link) bool { return slices.Contains(rule.GivesWayTo, link.Rule.Cause) }):
			alike = append(alike, entry)
		default:
			others = append(others, entry)
		}
	}
	return slices.Concat(alike, others, silent)
}
