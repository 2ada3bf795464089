package clients

import (
	"cmp"
	"maps"

	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

// Clues are what the evidence of one group says about its client.
type Clues struct {
	Events    []*evidence.Event   // oldest first
	Settings  []evidence.Settings // files, then the config dump
	ClientIDs []string
	Threads   []string // names, from logs and dumps
	Protocol  evidence.Protocol
	// Runtime is the one that dumps or GC figures of its process show.
	Runtime evidence.Runtime
}

// Identify works out a group's client. What the clues do not show stays unknown.
func Identify(clues Clues) Profile {
	p := Profile{Protocol: clues.Protocol}
	p.readEvents(clues.Events)
	for _, id := range clues.ClientIDs {
		p.readClientID(id)
	}
	for _, thread := range clues.Threads {
		p.adopt(byThread(thread))
	}
	given := map[string]string{}
	for _, settings := range clues.Settings {
		p.readSettings(settings, given)
	}
	if p.Protocol == evidence.ProtocolZooKeeper {
		p.Family = scala.library
	}
	if p.library().runtime == nil {
		p.SeenOn = runtimeOf(clues)
	}
	if p.OnJVM() {
		p.adopt(java)
	}
	return p
}

// adopt takes a client for the group's, unless other clues have named another library.
func (p *Profile) adopt(c *client) bool {
	if c == nil || cmp.Or(p.Family, c.library) != c.library && !isForkOf(c.library, p.Family) {
		return false
	}
	p.Family, p.Framework = c.library, cmp.Or(p.Framework, c.framework)
	return true
}

func (p *Profile) readEvents(events []*evidence.Event) {
	versions := map[evidence.Client]Version{}
	for _, e := range events {
		// Java's wording is borrowed by other clients, so any other name wins.
		isOpen := p.Family == "" || p.Family == java.library || e.Client != p.Family && isForkOf(e.Client, p.Family)
		if isOpen && e.Client != "" && e.Client != evidence.Broker {
			p.Family = e.Client
		}
		p.Framework = cmp.Or(p.Framework, e.Framework)
		if e.Kind == evidence.ClientStarted && e.Client != "" {
			versions[e.Client] = cmp.Or(ParseVersion(e.Detail), versions[e.Client])
		}
	}
	p.Version = versions[p.Family]
	if p.Family == scala.library {
		p.Version = versions[java.library] // they came in one release
	}
	if p.framework().library != p.Family {
		p.Framework = ""
	}
}

func (p *Profile) readClientID(id string) {
	for _, c := range all() {
		if c.clientID == nil {
			continue
		}
		if match := c.clientID.FindStringSubmatch(id); match != nil && p.adopt(c) && len(match) > 1 {
			p.Version = cmp.Or(p.Version, ParseVersion(match[1]))
		}
	}
}

func (p *Profile) readSettings(settings evidence.Settings, given map[string]string) {
	p.readClientID(settings.Values["client.id"].Value)
	if settings.Form == evidence.ConfigDump {
		p.adopt(java)
		// A key that did not take effect is no place for advice.
		maps.DeleteFunc(p.Written, func(key, _ string) bool {
			return settings.Values[key].Value != "" && settings.Values[key].Value != given[key]
		})
		return
	}
	p.Form = settings.Form
	if p.Written == nil {
		p.Written = map[string]string{}
	}
	for key, setting := range settings.Values {
		given[key] = setting.Value
		p.Written[key] = WrittenKey(setting)
	}
	if isSpringForm(p.Form) {
		p.adopt(spring)
	}
}

func runtimeOf(clues Clues) *runtimes.Runtime {
	for _, e := range clues.Events {
		if e.Client == evidence.Broker {
			continue
		}
		runtime := runtimes.Of(e.Runtime)
		if runtime == nil && e.Detail != "" {
			runtime = cmp.Or(runtimes.Recognise(e.Text), runtimes.Recognise(e.Detail))
		}
		if runtime != nil {
			return runtime
		}
	}
	return runtimes.Of(clues.Runtime)
}
