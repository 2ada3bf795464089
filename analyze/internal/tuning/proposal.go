package tuning

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

const groupProtocol = "group.protocol"

// A Proposal is settings to try on an incident, by Kafka's keys.
type Proposal struct {
	// File is a whole configuration, or nil. What it leaves out goes back to the client's default,
	// and keys that mean nothing here pass, as applications keep their own in such files.
	File map[string]string
	// Set changes single settings, after File. Each key must be a consumer setting, and may be spelt as the client does.
	Set map[string]string
}

// applyTo returns the incident under the proposed settings, and the keys of Set that play no part in it.
func (p Proposal) applyTo(in Input) (tried Input, ignored []string, err error) {
	p.Set = underKafkasKeys(in.Client, p.Set)
	values := map[string]string{}
	maps.Copy(values, p.File)
	maps.Copy(values, p.Set)
	if protocol, ok := values[groupProtocol]; ok {
		protocol = strings.ToLower(strings.TrimSpace(protocol))
		if protocol != "classic" && protocol != "consumer" {
			return in, nil, fmt.Errorf("the client would refuse %s=%q: it is classic or consumer", groupProtocol, protocol)
		}
		in.Client.Protocol = evidence.Protocol(protocol)
	}
	for _, key := range slices.Sorted(maps.Keys(p.Set)) {
		if err := checkKey(in.Client, key); err != nil {
			return in, nil, err
		}
		if !slices.Contains(clients.Keys, key) {
			ignored = append(ignored, key)
		}
	}
	// A client that is not known has the settings that are proposed for it.
	written := map[string]string{}
	maps.Copy(written, in.Client.Written)
	for key := range values {
		written[key] = key
	}
	in.Client.Written = written
	settings := map[string]Value{}
	if p.File == nil {
		maps.Copy(settings, in.Settings)
		settings[clients.SessionTimeout] = in.setting(clients.SessionTimeout)
	} else if session, ok := in.Client.Default(clients.SessionTimeout); ok {
		settings[clients.SessionTimeout] = Value{Number: session, Provenance: diagnosis.Assumed}
	}
	for _, key := range clients.Keys {
		if text, ok := values[key]; ok && in.Client.Has(key) {
			if settings[key], err = parseValue(in.Client, key, text); err != nil {
				return in, nil, err
			}
		}
	}
	in.Settings = settings
	if err := in.checkTogether(values); err != nil {
		return in, nil, err
	}
	return in, ignored, nil
}

// underKafkasKeys lets people try a setting as the advice printed it: "sessionTimeout", or ruby-kafka's seconds.
func underKafkasKeys(profile clients.Profile, set map[string]string) map[string]string {
	set = maps.Clone(set)
	for _, key := range clients.Keys {
		own := profile.Spelling(key)
		text, given := set[own]
		if !given || own == key {
			continue
		}
		if inSeconds := profile.InOwnUnit(key, 1000) == 1; inSeconds {
			text = strings.TrimSpace(text) + "000"
		}
		delete(set, own)
		set[key] = text
	}
	return set
}

func parseValue(profile clients.Profile, key, text string) (Value, error) {
	most := profile.Most(key)
	number, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	if err != nil || number < 1 || number > most {
		unit := ""
		if key != clients.MaxPollRecords {
			unit = " of milliseconds"
		}
		return Value{}, fmt.Errorf("%s would refuse %s=%q: it takes a whole number%s from 1 to %s",
			profile.Name(), key, text, unit, human.Number(most))
	}
	return Value{Number: number, Provenance: diagnosis.Given}, nil
}

// checkTogether applies the rules that tie one setting to another, where the proposal touches them.
func (in Input) checkTogether(proposed map[string]string) error {
	touches := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { _, ok := proposed[key]; return ok })
	}
	number := func(key string) int64 { return in.setting(key).Number }
	const interval, session = clients.MaxPollInterval, clients.SessionTimeout
	const heartbeat, request = clients.HeartbeatInterval, clients.RequestTimeout
	refuse := func(why string) error { return fmt.Errorf("%s would refuse these settings: %s", in.Client.Name(), why) }
	order := func(low, relation, high string) string {
		value := func(key string) string { return in.mark(key, in.number(key, number(key))) }
		return fmt.Sprintf("%s (%s) must be %s %s (%s)", in.name(low), value(low), relation, in.name(high), value(high))
	}
	switch profile := in.Client; {
	case profile.NewProtocol() && touches(session, heartbeat, "partition.assignment.strategy"):
		return refuse("with group.protocol=consumer, the session timeout, the heartbeat interval and the assignment strategy " +
			"are the broker's to set")
	case profile.NewProtocol(), !profile.Has(session):
		return nil
	case touches(session, heartbeat) && number(session) > 0 && number(heartbeat) >= number(session):
		// Most clients refuse this. librdkafka starts, and loses one session after another.
		return errors.New("a member can't stay in its group with these settings: " + order(heartbeat, "below", session))
	case profile.Traits().RequestOutlastsLimits && touches(session, request) && number(session) >= number(request):
		return refuse(order(session, "below", request))
	case profile.Traits().SessionWithinPollLimit && touches(session, interval) && number(session) > number(interval):
		return refuse(order(session, "at most", interval))
	}
	return nil
}
