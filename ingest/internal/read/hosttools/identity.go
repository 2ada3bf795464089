package hosttools

import (
	"cmp"
	"errors"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Identity reads hostname, hostname -I and nproc, whose output only the command identifies.
var Identity = format.Format{
	Name: "host's name, addresses or cores", Kind: evidence.KindNetwork,
	Detect: func(string) bool { return false }, Command: identityCommand, Parse: parseIdentity,
}

var identityCommand = regexp.MustCompile(`^(?:(?:sudo\s+)?(?:hostname(?:\s+-[Iifs])?|nproc(?:\s+--all)?)\s*(?:;|&&)?\s*)+$`)

func parseIdentity(part format.Part, into *evidence.Set) (format.Result, error) {
	host := evidence.Host{Name: part.Host}
	var facts []string
	for line := range strings.Lines(part.Text) {
		words := strings.Fields(line)
		for _, word := range words {
			cores, err := strconv.Atoi(word)
			switch {
			case err == nil && cores > 0 && strings.Contains(part.Command, "nproc"):
				host.Cores, facts = cores, append(facts, human.Count(cores, "core"))
			case strings.Contains(word, ":") || strings.Trim(word, "0123456789.") == "":
				addAddress(&host, word, evidence.Origin{})
			case len(words) == 1:
				host.Name, facts = cmp.Or(host.Name, word), append(facts, word)
			}
		}
	}
	if facts = append(facts, host.Addresses...); len(facts) == 0 {
		return format.Result{}, errors.New("no name, address or number of cores in the output of " + part.Command)
	}
	host.Origin = part.Origin(0, format.Excerpt(part.Text))
	into.Hosts = append(into.Hosts, host)
	return format.Result{Records: 1, Unit: "host", Summary: human.List(facts)}, nil
}

// addAddress keeps an address that a broker could have seen.
func addAddress(host *evidence.Host, text string, origin evidence.Origin) {
	const most = 1000 // a load balancer may hold far more, and its own come first
	address, err := netip.ParseAddr(text)
	if err != nil || len(host.Addresses) >= most || !address.IsGlobalUnicast() || slices.Contains(host.Addresses, address.String()) {
		return
	}
	if host.Addresses == nil {
		host.Origin = origin
	}
	host.Addresses = append(host.Addresses, address.String())
}
