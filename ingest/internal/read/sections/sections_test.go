package sections

import (
	"testing"

	"github.com/lagmortem/lagmortem/ingest/internal/packed"
	"github.com/lagmortem/lagmortem/ingest/internal/read/laghistory"
	"github.com/lagmortem/lagmortem/ingest/internal/read/transcript"
)

func TestPagesOfConfluentsMetricsAreNoSettings(t *testing.T) {
	const page = `{
  "data": [
    {
      "timestamp": "2026-03-14T12:00:00Z",
      "value": 4.0,
      "metric.consumer_group_id": "mail"
    }
  ]
}
`
	var piece transcript.Piece
	piece.Text = packed.Of(page + page)
	if found := find(piece); len(found) != 1 || found[0].Format.Name != laghistory.ConfluentCloud.Name {
		t.Errorf("got %d sections: %+v", len(found), found)
	}
}
