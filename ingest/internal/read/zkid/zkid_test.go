package zkid

import (
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format/formattest"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

func TestMember(t *testing.T) {
	const id = "my_group_web_1.lan-1700000000123-00c0ffee"
	want := evidence.Member{ID: id, Address: "web_1.lan", Started: time.UnixMilli(1700000000123).UTC()}
	formattest.Equal(t, Member("my_group", id), want)
	formattest.Equal(t, Member("my_group", id+"-12"), want)
	formattest.Equal(t, Member("", "my_group_web-1-1700000000123-00c0ffee").Address, "web-1")
	formattest.Equal(t, Member("my_group", "my_group_fixed-1"), evidence.Member{ID: "my_group_fixed-1"})
}

func TestRegister(t *testing.T) {
	topics := []string{"clicks", "clicks-eu", "views", "__consumer_offsets"}
	for registration, want := range map[string]map[string]int{
		`{"subscription":{"views":4},"pattern":"static"}`:            {"views": 4},
		`{"subscription":{"clicks,views":2},"pattern":"white_list"}`: {"clicks": 2, "views": 2},
		`{"subscription":{"clicks.*":3},"pattern":"black_list"}`:     {"views": 3},
	} {
		var member evidence.Member
		if err := Register(&member, []byte(registration), topics); err != nil {
			t.Fatal(err)
		}
		formattest.Equal(t, member.Threads, want)
	}
	for _, damaged := range []string{`{"subscription":`, `{}`, `{"subscription":{"(":1},"pattern":"white_list"}`} {
		if Register(&evidence.Member{}, []byte(damaged), topics) == nil {
			t.Errorf("%s was accepted", damaged)
		}
	}
}
