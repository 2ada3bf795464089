package gather

import (
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/source/input"
)

// AddFetched reads what a server gave as a file, or records why it gave nothing.
func (g *Gatherer) AddFetched(fetched input.Fetched) {
	place, err := input.Place{Name: fetched.Name, Path: fetched.Name}, fetched.Err
	if err == nil {
		err = g.addFile(input.File{Place: place, Size: int64(len(fetched.Content)), Content: strings.NewReader(fetched.Content)})
	}
	if err != nil {
		visitor{g}.Failed(place, err)
	}
}
