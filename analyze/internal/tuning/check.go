package tuning

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/config"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// DefaultMargin is the share of its limit that a batch may take.
const DefaultMargin = 1.0 / headroom

// check is a Review in the making.
type check struct {
	rehearsal
	margin float64
	review diagnosis.Review
}

// Check tries a whole configuration before any incident. The input gives the client, and whatever is known of a record's time.
func Check(in Input, settings evidence.Settings, margin float64) diagnosis.Review {
	if !in.Remedy.SizesBatch() {
		in.Remedy = Remedy{Change: NoneNeeded}
	}
	c := &check{rehearsal: rehearsal{then: in, wholeFile: true}, margin: margin}
	values, ignored := map[string]string{}, maps.Clone(settings.Ignored)
	for key, setting := range settings.Values {
		values[key] = setting.Value
	}
	// What would be a slip for any other client is how this one spells the key.
	for key, setting := range settings.Ignored {
		if own := in.Client.Spelling(key); own == clients.WrittenKey(setting) {
			values[own] = setting.Value
			delete(ignored, key)
		}
	}
	tried, _, refusal := Proposal{File: underKafkasKeys(in.Client, values)}.applyTo(in)
	c.tried = tried
	c.checkKeys(settings.Values, ignored)
	if refusal != nil {
		c.problem(0, "%s.", refusal)
		return c.review
	}
	c.checkSession()
	c.checkBatch()
	return c.review
}

func (c *check) problem(line int, format string, args ...any) {
	c.review.Problems = append(c.review.Problems, diagnosis.Problem{Line: line, Text: fmt.Sprintf(format, args...)})
}

func (c *check) note(format string, args ...any) {
	c.review.Notes = append(c.review.Notes, fmt.Sprintf(format, args...))
}

func (c *check) checkKeys(values, ignored map[string]evidence.Setting) {
	client := c.tried.Client
	for _, key := range slices.Sorted(maps.Keys(ignored)) {
		written, correct := clients.WrittenKey(ignored[key]), client.Spelling(key)
		if meant, _ := clients.Interpret(written); meant.Spring {
			correct = meant.Correct
		}
		c.problem(ignored[key].Line, "%s never takes effect. The setting is %s.", written, correct)
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		switch written := clients.WrittenKey(values[key]); {
		case client.Reads(key):
		case key == "group.remote.assignor":
			c.problem(values[key].Line, "%s never takes effect without %s=consumer.", written, groupProtocol)
		default:
			c.problem(values[key].Line, "%s never takes effect: a consumer group on %s has no such setting.", written, client.Name())
		}
	}
}

func (c *check) checkSession() {
	session := c.tried.setting(clients.SessionTimeout)
	if length := session.duration(); session.stated() && (length < config.ShortestSession || length > config.LongestSession) {
		c.note("By default, brokers refuse a session of %s: they allow %s to %s. Check that yours are set to allow it.",
			human.Duration(length), human.Duration(config.ShortestSession), human.Duration(config.LongestSession))
	}
}

func (c *check) checkBatch() {
	client := c.tried.Client
	if client.LimitKey() == "" {
		c.review.Summary = fmt.Sprintf("No batch can be too long, as %s has no poll limit.", client.Name())
		return
	}
	if !client.Has(clients.MaxPollRecords) {
		c.note("The batch size is in the application's code, as %s has no %s. If it takes several records at a time, "+
			"give the time of them all as --record-time.", client.Name(), clients.MaxPollRecords)
	}
	if c.tried.records() == clients.Unlimited {
		c.checkUnlimited()
		return
	}
	c.runBatches()
	if c.BatchMS == nil {
		c.checkWithoutTimes()
		return
	}
	c.review.Arithmetic = c.Arithmetic
	batch, limit := human.Seconds(*c.BatchMS/1000), c.tried.setting(client.LimitKey())
	switch takes := human.Duration(batch) + ", " + share(batch, limit); {
	case batch > c.budget() && c.isBound:
		c.problem(0, "A full batch takes at least %s. %s", takes, c.allowance())
	case batch > c.budget():
		c.problem(0, "A full batch takes %s. %s%s", takes, c.allowance(), c.whatFits())
	case c.isBound:
		c.review.Summary = fmt.Sprintf("The batch was not checked: it takes at least %s, and the evidence does not show how much more. "+
			"Give --record-time.", human.Duration(batch))
	default:
		c.review.BatchChecked, c.review.Summary = true, "A full batch takes "+takes+"."
	}
}

// budget is how long a batch may take.
func (c *check) budget() time.Duration { return human.Seconds(c.margin * c.tried.limit().Seconds()) }

func (c *check) allowance() string {
	return fmt.Sprintf("It may take %s, which is %s.", human.Duration(c.budget()), human.Percent(c.margin))
}

func (c *check) whatFits() string {
	slow, key := c.times.slow(), c.tried.Client.LimitKey()
	if records := roundDown(slow.fitting(c.budget())); records > 0 && c.tried.Client.Has(clients.MaxPollRecords) {
		return fmt.Sprintf(" Set %s to %d.", c.tried.name(clients.MaxPollRecords), records)
	}
	return fmt.Sprintf(" Do less between two polls, or raise %s.", c.tried.name(key))
}

func (c *check) checkWithoutTimes() {
	for _, key := range []string{clients.MaxPollRecords, c.tried.Client.LimitKey()} {
		if c.tried.Client.Has(key) {
			c.review.Arithmetic = append(c.review.Arithmetic, c.tried.state(key))
		}
	}
	if c.Outcome == diagnosis.EvictedAgain {
		c.problem(0, "%s", c.Summary)
		return
	}
	c.review.Summary = fmt.Sprintf("The batch was not checked, as a record's time is not known. It fits if a record takes up to %s. "+
		"Give --record-time, or evidence that shows it.", human.Duration(c.budget()/time.Duration(c.tried.records())))
}

// checkUnlimited is for a client that by default hands over all that it has fetched.
func (c *check) checkUnlimited() {
	unset := c.tried.name(clients.MaxPollRecords) + " is not set, so a poll may return all that was fetched."
	if c.times = c.then.RecordTime; !c.times.measured() {
		c.review.Summary = "The batch was not checked: " + unset + " Give --record-time for a size that fits."
		return
	}
	c.review.Arithmetic = []string{c.times.describe(), c.tried.state(c.tried.Client.LimitKey())}
	c.problem(0, "A batch has no bound: %s %s%s", unset, c.allowance(), c.whatFits())
}
