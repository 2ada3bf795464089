package page

import (
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Finding is a cause with its argument.
type Finding struct {
	Cause, Title, Summary string
	Role, Confidence      string
	Onset                 string
	Separate              bool // no part of the verdict's story
	Symptom               bool
	Place                 []Fact
	Claims                List[Claim]
}

// Claim is a statement and the quotes that back it.
type Claim struct {
	Text   string
	Quotes List[*Quote]
	// Inline is the quote that is worth showing right under the claim, if any.
	Inline *Quote
}

func (b builder) findings(g diagnosis.Group, quotes *quoteBook) List[Finding] {
	return cut(withoutRepeatedClaims(g.Findings), b.Findings, "finding", func(f diagnosis.Finding) Finding {
		finding := b.finding(f, quotes)
		if f.Summary == g.Verdict.Summary {
			finding.Summary = "" // it has been said
		}
		return finding
	})
}

// withoutRepeatedClaims leaves a claim to the first finding that makes it.
func withoutRepeatedClaims(findings []diagnosis.Finding) []diagnosis.Finding {
	findings = slices.Clone(findings)
	made := map[string]bool{}
	for i, f := range findings {
		findings[i].Claims = slices.DeleteFunc(slices.Clone(f.Claims), func(c diagnosis.Claim) bool { return made[c.Text] })
		if len(findings[i].Claims) == 0 && len(f.Claims) > 0 { // a finding must not look unsupported
			findings[i].Claims = f.Claims[:1]
		}
		for _, claim := range f.Claims {
			made[claim.Text] = true
		}
	}
	return findings
}

func (b builder) finding(f diagnosis.Finding, quotes *quoteBook) Finding {
	finding := Finding{
		Cause:      b.name(string(f.Cause)),
		Title:      b.title(f.Title, f.Cause),
		Summary:    b.text(f.Summary),
		Role:       b.roleOf(f),
		Onset:      b.onset(f.Onset),
		Confidence: b.name(string(f.Confidence)),
		Separate:   f.Chain != 0,
		Symptom:    f.Role == diagnosis.Symptom,
		Place:      b.place(f),
	}
	if len(f.Claims) > 0 && (finding.Symptom || f.Summary == f.Claims[0].Text) {
		finding.Summary = "" // the claims say it
	}
	finding.Claims = cut(f.Claims, b.Claims, "claim", func(c diagnosis.Claim) Claim {
		cited := slices.DeleteFunc(slices.Clone(c.Evidence), func(i int) bool { return i < 0 || i >= len(f.Evidence) })
		quote := func(i int) *Quote { return quotes.add(b.quote(f.Evidence[i])) }
		claim := Claim{Text: b.text(c.Text), Quotes: cut(cited, b.Quotes, "quote", quote)}
		if f.Role == diagnosis.Root {
			claim.Inline = quotes.takeOne(claim.Quotes.Items)
		}
		return claim
	})
	return finding
}

func (b builder) role(role diagnosis.Role) string {
	if role == diagnosis.Root {
		return "Root cause"
	}
	return human.Capital(b.name(string(role)))
}

func (b builder) roleOf(f diagnosis.Finding) string {
	switch {
	case f.Cause == diagnosis.Healthy || f.Cause == diagnosis.Inconclusive:
		return "Verdict"
	case f.Chain != 0 && f.Role == diagnosis.Root:
		return "Separate fault"
	}
	return b.role(f.Role)
}
