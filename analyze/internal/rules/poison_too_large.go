package rules

import (
	"cmp"
	"slices"

	"al.essio.dev/pkg/shellescape"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// A record that is over a size limit. Nothing is wrong with its content, so it needs a setting and not a skip.

func oversized(g *episode.Episode) []*clientlog.Event {
	return lists.Filter(g.Events, func(e *clientlog.Event) bool {
		return e.Reason == evidence.RecordTooLarge && !e.ServesOthers()
	})
}

func recordTooLarge(g *episode.Episode) *Finding {
	refusals := oversized(g)
	if len(refusals) == 0 || commitsMove(g) {
		return nil
	}
	sends := clientlog.OfKind(refusals, evidence.ProducerFailed)
	fatal := len(clientlog.OfKind(refusals, evidence.ConsumerDied)) > 0
	lines := clientlog.OncePerLine(refusals)
	detail, _ := commonDetail(lines)
	place := locateRecord(g, lines)
	// An application may also drop what it could not send, and go on.
	held := slices.ContainsFunc(place.suspects, g.StoodStill) && clientlog.Occurrences(lines) >= retries

	f := newPoisonFinding(lines)
	f.Title, f.Step = "A record is over a size limit", "A record is refused for its size"
	f.Remedy = new(tuning.NotThePollSettings("a record is over a size limit. Raise that limit.").AtAnySpeed())
	f.Timing = errorTiming(g, lines)
	f.addEvents(refusals)
	f.claim(provesIf(fatal || held || len(sends) == 0),
		"A record was refused for its size "+timesBetween(lines)+inBrackets(detail)+".", ends(lines)...)
	f.claimPlace(g, place)
	if len(sends) == 0 && slices.ContainsFunc(refusals, isUnreadable) {
		f.Summary = "A record" + place.String() + " is larger than the consumer may fetch" + inBrackets(detail) + "."
		f.advise(diagnosis.Mitigate, "Raise the consumer's max.partition.fetch.bytes (fetch.message.max.bytes in old clients) "+
			"to the topic's max.message.bytes, and restart it.")
		return f
	}
	var target string
	for _, e := range sends {
		target = cmp.Or(target, e.WaitsOn.Name)
	}
	f.Summary = "A record" + place.String() + " is too large to be sent on" + prefixed(" to ", target) + inBrackets(detail) +
		". Every retry fails until the limit is raised."
	f.adviseCommand(diagnosis.Mitigate, "Raise the limit that the error names: the target topic's max.message.bytes, or the "+
		"producer's max.request.size. Then restart the consumer or task; nothing needs to be skipped. This shows the topic's.",
		"kafka-configs.sh --bootstrap-server TARGET_BROKER:9092 --describe --all --entity-type topics --entity-name "+
			shellescape.Quote(cmp.Or(target, "TOPIC")))
	f.advise(diagnosis.Prevent, "Keep the target's size limits at least as high as the source topic's.")
	return f
}
