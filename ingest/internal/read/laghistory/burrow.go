package laghistory

import (
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/ingest/internal/read/kafkaterm"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Burrow reads the answers of /v3/kafka/CLUSTER/consumer/GROUP, its /lag and
// /status, and /topic/TOPIC.
var Burrow = format.Format{Name: "Burrow answer", Kind: evidence.KindLagHistory, Detect: detectBurrow, Parse: parseBurrow}

var burrowMessage = regexp.MustCompile(`"message"\s*:\s*"(?:consumer (?:group )?(?:status|detail)|topic offsets) returned"`)

func detectBurrow(text string) bool {
	return format.HasJSON(text, "error") && burrowMessage.MatchString(text) ||
		format.HasJSON(text, "cluster", "group", "partitions", "current_lag") || format.HasJSON(text, "offsets", "current-lag")
}

type burrowCommit struct {
	Offset, Timestamp int64
	Lag               *int64
}

type burrowPartition struct {
	Topic      string
	Partition  int32
	Owner      string
	Status     evidence.BurrowStatus
	ClientID   string `json:"client_id"`
	Start, End *burrowCommit
	Offsets    []*burrowCommit
	StatusLag  *int64 `json:"current_lag"`
	DetailLag  *int64 `json:"current-lag"`
}

type burrowAnswer struct {
	Status struct {
		Group          string
		Partitions     []burrowPartition
		PartitionCount int `json:"partition_count"`
	}
	Topics  map[string][]burrowPartition
	Offsets []int64
	Request struct{ URL string }
}

var burrowPath = regexp.MustCompile(`/(?:consumer|topic)/([^/?]+)`)

func parseBurrow(part format.Part, into *evidence.Set) (format.Result, error) {
	h, runs := newHistory(part), part.Runs()
	var current []evidence.Snapshot
	for _, document := range format.Documents(part, &h.result) {
		var body burrowAnswer
		if !document.Decode(part, &body, &h.result) {
			continue
		}
		name := body.Status.Group
		if match := burrowPath.FindStringSubmatch(body.Request.URL); match != nil && name == "" {
			name, _ = url.PathUnescape(match[1]) // empty if it is damaged
		}
		now := evidence.Snapshot{Origin: part.Origin(document.Index, ""), Stamp: runs.Next(name), Group: name, Sampled: true}
		for number, end := range body.Offsets {
			now.Group = ""
			now.Rows = append(now.Rows, evidence.Offsets{
				Partition: evidence.Partition{Topic: name, Number: int32(number)}, Line: now.Line, HighWatermark: evidence.Known(end),
			}.Row())
		}
		for _, p := range body.partitions() {
			now.Rows = append(now.Rows, h.addCommits(name, p, document.Index).Row())
			if after := p.answeredAfter(); !now.Exact() && after.After(now.NotBefore) {
				now.NotBefore = after
			}
		}
		if len(body.Status.Partitions) < body.Status.PartitionCount {
			h.result.Warn("/status lists only the partitions that are not OK; /lag has them all")
		}
		if len(now.Rows) > 0 || body.Status.PartitionCount > 0 {
			current = append(current, now)
		}
	}
	if len(current) == 0 {
		return h.result.Refuse("an answer of Burrow's with no partitions in it")
	}
	runs.Warn(&h.result)
	into.Snapshots = slices.Concat(into.Snapshots, h.snapshots(), current)
	h.result.Records, h.result.Unit, h.result.Summary = len(current), "answer", format.DescribeGroups(current)
	return h.result, nil
}

func (b burrowAnswer) partitions() []burrowPartition {
	partitions := b.Status.Partitions
	for _, topic := range slices.Sorted(maps.Keys(b.Topics)) {
		for number, p := range b.Topics[topic] {
			p.Topic, p.Partition = topic, int32(number)
			partitions = append(partitions, p)
		}
	}
	return partitions
}

// answeredAfter is a time that the answer, which has none of its own, must be later than: the partition's
// last commit or, as Burrow says STOP only then, that plus the time that its commits span.
func (p burrowPartition) answeredAfter() time.Time {
	var last int64
	for _, commit := range append(p.Offsets, p.End) {
		if commit != nil {
			last = max(last, commit.Timestamp)
		}
	}
	if last == 0 {
		return time.Time{}
	}
	if p.Status == evidence.BurrowStop && p.Start != nil && p.Start.Timestamp > 0 {
		last += max(last-p.Start.Timestamp, 0)
	}
	return time.UnixMilli(last).UTC()
}

var burrowFaults = []evidence.BurrowStatus{
	evidence.BurrowWarn, evidence.BurrowStall, evidence.BurrowStop, evidence.BurrowRewind,
}

// addCommits keeps each commit as a view at its own time, and returns the
// partition's row at the time of the answer.
func (h *history) addCommits(group string, p burrowPartition, index int) evidence.Offsets {
	now := evidence.Offsets{Partition: evidence.Partition{Topic: p.Topic, Number: p.Partition}, Line: h.part.FirstLine + index}
	if now.ClientID, now.Address = p.ClientID, kafkaterm.Address(p.Owner); p.Owner != "" {
		now.Member = kafkaterm.Owner(now.ClientID, now.Address) // Burrow shows no member id
	}
	for _, commit := range append(p.Offsets, p.Start, p.End) {
		if commit == nil || commit.Timestamp <= 0 || commit.Offset < 0 {
			continue
		}
		at := time.UnixMilli(commit.Timestamp).UTC()
		h.result.Cover(at)
		then := h.sample(group, point{at: at, index: index}).row(now.Partition)
		detail(then).CommittedAt = at
		if then.Committed = evidence.Known(commit.Offset); commit.Lag != nil {
			then.Lag = evidence.Known(*commit.Lag)
		}
		if !at.Before(detail(&now).CommittedAt) {
			now.Committed, now.Detail.CommittedAt = then.Committed, at
		}
	}
	if stated := cmp.Or(p.StatusLag, p.DetailLag); stated != nil && now.Committed.Known {
		now.Lag = evidence.Known(*stated)
	}
	if slices.Contains(burrowFaults, p.Status) {
		detail(&now).Status = p.Status
	}
	return now
}
