package grouptable

import (
	"strings"
	"testing"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	ft "github.com/lagmortem/lagmortem/ingest/internal/read/format/formattest"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// The kcat files are recorded from kcat 1.7.1 on librdkafka's mock cluster.

func TestKcatListings(t *testing.T) {
	leaderless := strings.NewReplacer("leader 2,", "leader -1,", `"leader":2`, `"leader":-1`)
	for file, f := range map[string]format.Format{"kcat-L.txt": KcatTopics, "kcat-L.json": KcatJSON} {
		set, _ := ft.Read(t, f, ft.Part("", leaderless.Replace(ft.File(t, file))))
		want := evidence.Topic{
			Name: "pay", Partitions: 4, Leaderless: []int32{3}, Leaders: map[int32]int32{0: 3, 1: 1, 2: 1},
			PreferredLeaders: map[int32]int32{0: 1, 1: 1, 2: 1, 3: 1}, Stamp: evidence.Stamp{At: ft.Noon},
		}
		ft.Equal(t, set.Topics, []evidence.Topic{want})
	}
}

func TestKcatOffsets(t *testing.T) {
	text := ft.File(t, "kcat-Q.txt")
	set, _ := ft.Read(t, KcatOffsets, ft.Part("kcat -b k:9092 -Q -t pay:0:-1 -t pay:1:-2", text))
	ft.Equal(t, set.Topics[0].HighWatermarks, map[int32]int64{0: 10})
	ft.Equal(t, set.Topics[0].LogStarts, map[int32]int64{1: 10})
	ft.Refused(t, KcatOffsets, ft.Part("", text), "keep the command line")
}

func FuzzKcat(f *testing.F) {
	ft.Fuzz(f, []format.Format{KcatTopics, KcatJSON, KcatOffsets},
		ft.Part("", ft.File(f, "kcat-L.txt")), ft.Part("", ft.File(f, "kcat-L.json")), ft.Part("kcat -Q -t pay:0:-1", ft.File(f, "kcat-Q.txt")))
}
