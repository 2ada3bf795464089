package grouptable

import (
	"slices"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
)

// bareLayouts are the offsets views that can be told apart without a header.
func bareLayouts() []*layout {
	numbers := []column{colPartition, colCommitted, colEnd, colLag}
	withEpoch := []column{colPartition, colEpoch, colCommitted, colEnd, colLag}
	named, unnamed := []column{colGroup, colTopic}, []column{colTopic}
	member := []column{colMember, colHost, colClient}
	bare := func(separator rune, parts ...[]column) *layout {
		return &layout{view: offsetsView, columns: slices.Concat(parts...), separator: separator, headerless: true}
	}
	return []*layout{
		bare(cells.Blanks, named, numbers, member),
		bare(cells.Blanks, named, withEpoch, member),
		bare(cells.Blanks, unnamed, numbers, member),
		bare(cells.Blanks, named, numbers, []column{colOwner}),
		bare(cells.Blanks, unnamed, numbers, []column{colMember}),
		bare(',', named, numbers, []column{colOwner}),
		bare(',', named, numbers, member),
	}
}

// bareRow reads a row that grep has parted from its header. Only arithmetic that
// works out, or the tool's own marks for a missing commit, show that it is one.
func bareRow(layouts []*layout, line string) (*layout, row) {
	for _, l := range layouts {
		found, ok := l.exact(line)
		if !ok || !l.addsUp(&found) || !found.offset(colEnd).Known {
			continue
		}
		owner := found[colMember] + found[colOwner]
		if _, isNumber := cells.Int(owner); !isNumber && found.offset(colCommitted).Known == found.number(colLag).Known {
			return l, found
		}
	}
	return nil, row{}
}
