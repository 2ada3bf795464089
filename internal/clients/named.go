package clients

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

func (c *client) id() string { return c.profile().ID() }

func (c *client) profile() Profile { return Profile{Family: c.library, Framework: c.framework} }

// ID is the one of the Names that stands for the profile.
func (p Profile) ID() string { return cmp.Or(string(p.Framework), string(p.Family)) }

// Names lists the clients that a user can name.
func Names() (names []string) {
	for _, c := range all() {
		if c.library != evidence.Broker {
			names = append(names, c.id())
		}
	}
	slices.Sort(names)
	return names
}

// Named reads one of the Names, with an optional version of its library: "java:2.8".
func Named(text string) (Profile, bool) {
	name, version, hasVersion := strings.Cut(strings.ToLower(text), ":")
	if !slices.Contains(Names(), name) || hasVersion && !ParseVersion(version).Known() {
		return Profile{}, false
	}
	p := find(func(c *client) bool { return c.id() == name }).profile()
	p.Version = ParseVersion(version)
	return p, true
}

// WrittenKey is a setting's key as its file has it.
func WrittenKey(setting evidence.Setting) string {
	return setting.Text[:max(strings.IndexAny(setting.Text, "=:"), 0)]
}

// Suppose picks the client that a settings file is likeliest for, when nothing else tells. It is the one that has
// the most of the file's keys to itself, or else the Java client.
func Suppose(settings evidence.Settings) Profile {
	best, most := java, 0
	if isSpringForm(settings.Form) {
		best = spring
	}
	for _, c := range all() {
		if isSpringForm(settings.Form) && c.library != spring.library {
			continue
		}
		signs := 0
		for key, setting := range settings.Values {
			written := WrittenKey(setting)
			overrides := c.ranks[strings.TrimSuffix(written, key)] == rankOverride
			if c.spellings[key] == written || overrides || slices.Contains(c.keys, key) {
				signs++
			}
		}
		if signs > most && c != java {
			best, most = c, signs
		}
	}
	if maps.Equal(best.spellings, pythonSpellings) { // several spell so, and this is the most common
		return Of(evidence.KafkaPython)
	}
	return best.profile()
}

// Reads reports whether a key that Interpret knows can have an effect on this client's consumer. In doubt it can.
func (p Profile) Reads(key string) bool {
	switch {
	case key == MaxPollRecords || key == MaxPollInterval:
		return p.Has(key)
	case key == "group.remote.assignor":
		return p.NewProtocol()
	case slices.Contains(p.library().keys, key):
		return true
	}
	// A framework's keys may stand beside any consumer's, but another library's are a slip.
	return p.Family != java.library || find(func(c *client) bool { return c.library != p.Family && slices.Contains(c.keys, key) }) == nil
}
