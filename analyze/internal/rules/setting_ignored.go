package rules

import (
	"fmt"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.SettingIgnored,
		Title: "A setting never took effect",
		What:  "A settings file says one thing, and the consumer runs with another. It is never the verdict, but it is often why a fix did not work.",
		How:   "The file disagrees with the ConsumerConfig values that the client logs as it starts, or spells a key in a way that Spring ignores.",
		Do: "Check the spelling, the active profile, and any consumer factory that is built in code. " +
			"The config dump after a restart shows what applies.",
	},
	Nature: causal.Circumstance,
	Detect: detectSettingIgnored,
})

func detectSettingIgnored(g *episode.Episode) Result {
	if len(g.Settings.Conflicts) == 0 {
		return cannotTell()
	}
	f := &Finding{Step: "A setting never took effect"}
	var sentences []string
	for _, conflict := range g.Settings.Conflicts {
		text := fmt.Sprintf("%s sets %s to %s", conflict.Written.Quote.File, conflict.Key, conflict.Written.Text)
		if conflict.Misspelt {
			text += " under a name that is ignored"
		}
		text += prefixed(", but the consumer runs with ", conflict.Running.Text) + "."
		f.claim(proves, text, conflict.Written.Quote, conflict.Running.Quote)
		sentences = append(sentences, text)
	}
	f.Summary = "A setting never took effect: " + strings.Join(sentences, " ")
	f.advise(diagnosis.Fix, "Find out why "+g.Settings.Conflicts[0].Key+
		" is not applied (spelling, profile, or a factory built in code), and check the config dump after the next restart.")
	return found(f)
}
