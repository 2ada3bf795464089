// Package clients knows Kafka's client libraries and the frameworks around them. Each has one file, with its
// log messages, the signs by which it is recognised, its settings and its traits. Nothing outside this package
// asks for a client's name: it asks a Profile what the client does.
package clients

import (
	"cmp"
	"regexp"
	"slices"
	"sync"

	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

// client is all that is known of a library, or of a framework around one. Any field but the first may be left out.
// What a framework says wins over what its library does.
type client struct {
	library   evidence.Client
	framework evidence.Framework
	name      string            // the subject of a sentence: "the Java client"
	runtime   *runtimes.Runtime // nil if it has bindings for several

	// forkOf is the library whose words it has kept. What it logs in them is its own, once anything shows it.
	forkOf evidence.Client

	traits func(Version) Traits
	// adjustTraits says where a framework behaves unlike its library.
	adjustTraits func(*Traits)
	commits      CommitHabit
	// evenAssignment says how to share partitions evenly across topics.
	evenAssignment func(Profile) string
	// restart says how to bring back a consumer that has stopped, if not by restarting its process.
	restart func(group, host string) runtimes.Advice

	// defaults puts in, or changes, the Keys that the client has. 0 stands for a default that is not known.
	defaults func(Version, map[string]int64)
	// most holds the largest values that it takes, where they are below Unlimited.
	most map[string]int64
	// spellings are its own names for Kafka's keys.
	spellings map[string]string
	// localSpellings would be typos, or have other units, in any settings file that is read.
	localSpellings bool
	// form is how its settings are written down.
	form func(Profile) form

	// clientID matches the client id that it has by default. A group in the pattern takes the version.
	clientID *regexp.Regexp
	// pollsOn reports whether it gives a thread this name only if the thread polls.
	pollsOn func(thread string) bool
	// frames holds the endings of methods, or of Python files, that show a stage of its work.
	frames map[stage][]string

	messages []Message
	turn     turn
	// wrote reports whether a record in another's words, or in common ones, bears its signs.
	wrote func(Line) bool
	// names fills in the ids that it logs in a way of its own.
	names func(Line, *evidence.Event)
	// Its part of the Signs.
	prefixes, loggers, loggerEnds, marks, threadMarks, loopFrames, notConsumers []string

	// keys are its settings that bear on lag, beyond those that most clients have.
	keys []string
	// ranks holds the prefixes under which it passes settings on to its consumer.
	ranks map[string]rank
	// interpret reads a key that is written in a way of its own, and reports whether the key is such a one.
	interpret func(key string) (m Meaning, known, its bool)
	// groupKey returns the key of a settings file that names its group, if it has one, and what comes before the name.
	groupKey func(written map[string]string) (key, prefix string)
	// keepsPlainKeys reports whether the file's keys without a prefix are its own, and not its consumer's.
	keepsPlainKeys func(written map[string]string) bool
}

var registered []*client

// register is all that it takes to add a client.
func register(c *client) *client {
	registered = append(registered, c)
	return c
}

// all lists the clients in a fixed order.
var all = sync.OnceValue(func() []*client {
	return slices.SortedFunc(slices.Values(registered), func(a, b *client) int {
		return cmp.Or(cmp.Compare(a.library, b.library), cmp.Compare(a.framework, b.framework))
	})
})

func find(matches func(*client) bool) *client {
	if i := slices.IndexFunc(all(), matches); i >= 0 {
		return all()[i]
	}
	return nil
}

// isForkOf reports whether the one library has kept the other's words.
func isForkOf(library, original evidence.Client) bool {
	return original != "" && Of(library).library().forkOf == original
}

// NamedAsConsumer reports whether a framework gives this name to a thread that polls.
func NamedAsConsumer(thread string) bool { return byThread(thread) != nil }

// threadNamers are few, and are asked about every line of a log.
var threadNamers = sync.OnceValue(func() []*client {
	return slices.DeleteFunc(slices.Clone(all()), func(c *client) bool { return c.pollsOn == nil })
})

func byThread(thread string) *client {
	for _, c := range threadNamers() {
		if c.pollsOn(thread) {
			return c
		}
	}
	return nil
}
