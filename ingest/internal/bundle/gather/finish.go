package gather

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/ingest/internal/packed"
	"github.com/lagmortem/lagmortem/ingest/internal/read/parse"
	"github.com/lagmortem/lagmortem/ingest/internal/read/sections"
	"github.com/lagmortem/lagmortem/ingest/internal/read/transcript"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Bundle returns what was gathered, in an order that does not depend on that of the paths.
func (g *Gatherer) Bundle() *bundle.Bundle {
	g.storeLogs()
	g.hostsFromFolders()
	g.sortEntries()
	g.shareZones()
	g.dropCopies()
	g.separateNamesakes()
	g.sortEntries()
	g.result.AnonymizedWith = g.anonymizedWith()
	for _, held := range g.entries {
		g.result.Entries = append(g.result.Entries, held.Entry)
	}
	g.redactManifest()
	slices.SortFunc(g.result.Failed, func(a, b bundle.Failure) int {
		return cmp.Or(cmp.Compare(a.Origin, b.Origin), cmp.Compare(a.Host, b.Host), cmp.Compare(a.Reason, b.Reason))
	})
	g.result.Failed = slices.Compact(g.result.Failed)
	g.result.LeftOut = slices.Compact(slices.Sorted(slices.Values(g.result.LeftOut)))
	g.result.Redacted = g.redactor.Counts
	return &g.result
}

// hostsFromFolders gives a file the host whose name one of its folders has.
func (g *Gatherer) hostsFromFolders() {
	known := map[string]bool{}
	for _, host := range g.hosts {
		known[host] = true
	}
	for _, held := range g.entries {
		known[held.Host] = held.Host != ""
	}
	for i, held := range g.entries {
		if held.Host != "" || held.inBundle {
			continue
		}
		for _, folder := range strings.Split(path.Dir(filepath.ToSlash(held.place.Path)), "/") {
			if known[folder] {
				g.entries[i].Host = folder
			}
		}
	}
}

// shareZones passes the zone that a log gives away on to its rotated files and to its host's other logs and dumps.
func (g *Gatherer) shareZones() {
	byStream, byHost := map[string]string{}, map[string]string{}
	for _, held := range g.entries {
		if held.ownZone != "" {
			byStream[parse.Stream(held.Entry)], byHost[held.Host] = held.ownZone, held.ownZone
		}
	}
	delete(byHost, "")
	for i, held := range g.entries {
		if held.fromJVM {
			g.entries[i].Zone = cmp.Or(held.Zone, byStream[parse.Stream(held.Entry)], byHost[held.Host])
		}
	}
}

func (g *Gatherer) sortEntries() {
	slices.SortStableFunc(g.entries, func(a, b pending) int {
		order := cmp.Or(cmp.Compare(a.Rank, b.Rank), cmp.Compare(a.Origin, b.Origin), cmp.Compare(a.Host, b.Host),
			cmp.Compare(a.FirstLine, b.FirstLine), a.Taken.Compare(b.Taken), cmp.Compare(a.Form, b.Form))
		if order != 0 {
			return order
		}
		return cmp.Or(packed.Compare(a.Data, b.Data), cmp.Compare(a.place.Name, b.place.Name))
	})
}

// dropCopies keeps one of each set of equal files. Equal text under names that
// give different times is not a copy: it shows that nothing moved.
func (g *Gatherer) dropCopies() {
	const telling = 4 << 10 // bytes at the end that set most files apart, so that none is hashed whole
	type identity struct {
		size  int
		end   string
		taken int64
	}
	seen := map[identity][]int{}
	var kept []pending
	for _, held := range g.entries {
		key := identity{held.Data.Len(), strings.Clone(held.Data.Tail(telling)), held.Taken.UnixNano()}
		if named := transcript.TimeInName(held.Origin); held.Form == bundle.Text && !named.IsZero() {
			key.taken = named.UnixNano()
		} else if isUntimedDump(held.Entry) {
			key.taken = held.Modified.UnixNano()
		}
		at := slices.IndexFunc(seen[key], func(i int) bool {
			sameHost := kept[i].Host == held.Host || kept[i].Host == "" || held.Host == ""
			return sameHost && kept[i].Data.Equal(held.Data)
		})
		if at < 0 {
			seen[key], kept = append(seen[key], len(kept)), append(kept, held)
			continue
		}
		original := &kept[seen[key][at]]
		if original.Host == "" && held.Host != "" {
			*original, held = held, *original
		}
		if original.Origin != held.Origin {
			g.result.LeftOut = append(g.result.LeftOut, fmt.Sprintf("%s is a copy of %s, and was counted once.", held.Origin, original.Origin))
		}
	}
	g.entries = kept
}

// isUntimedDump reports whether only its file's time tells a dump from the next one of a process that hangs.
func isUntimedDump(entry bundle.Entry) bool {
	if entry.Form != bundle.Text || entry.Modified.IsZero() {
		return false
	}
	known := sections.Detect(sections.HeadOf(entry.Data))
	return known != nil && known.Kind == evidence.KindThreadDump
}

// separateNamesakes puts the bundle's name before its entries if another source has one of their names.
func (g *Gatherer) separateNamesakes() {
	sourceOf := map[string]string{}
	clashes := map[string]bool{}
	for _, held := range g.entries {
		if other, ok := sourceOf[held.Origin]; ok && other != held.place.Path {
			clashes[other], clashes[held.place.Path] = true, true
		}
		sourceOf[held.Origin] = held.place.Path
	}
	for i, held := range g.entries {
		if held.inBundle && clashes[held.place.Path] {
			g.entries[i].Origin = path.Join(held.place.Name, held.Origin)
		}
	}
}

// redactManifest cleans the text that does not pass through an entry's data.
func (g *Gatherer) redactManifest() {
	clean := func(texts ...*string) {
		for _, text := range texts {
			*text = g.redactor.Text(*text)
		}
	}
	for i := range g.result.Entries {
		entry := &g.result.Entries[i]
		clean(&entry.Origin, &entry.Host, &entry.Command)
		for j := range entry.Warnings {
			clean(&entry.Warnings[j])
		}
	}
	for i := range g.result.Failed {
		failure := &g.result.Failed[i]
		clean(&failure.Origin, &failure.Host, &failure.Reason)
	}
	for i := range g.result.LeftOut {
		clean(&g.result.LeftOut[i])
	}
}
