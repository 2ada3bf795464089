package logs

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

var followedFrom = time.Date(2026, time.March, 14, 9, 0, 0, 0, time.UTC)

// followedMinute is a minute of a consumer's log. It starts in minute 0, and is evicted in minute 1.
func followedMinute(minute int) string {
	var text strings.Builder
	say := func(second int, rest string) {
		at := followedFrom.Add(time.Duration(60*minute+second) * time.Second)
		fmt.Fprintf(&text, "%s [worker-1] %s\n", at.Format("2006-01-02 15:04:05.000"), rest)
	}
	const client = " o.a.k.c.c.i.ConsumerCoordinator - [Consumer clientId=c-1, groupId=orders] "
	switch minute {
	case 0:
		say(0, "INFO o.a.k.c.c.ConsumerConfig - ConsumerConfig values: \n\tgroup.id = orders\n\tmax.poll.interval.ms = 45000\n")
		say(0, "INFO"+client+"Successfully joined group with generation Generation{generationId=1, memberId='c-1-a', protocol='range'}")
		say(0, "INFO"+client+"Adding newly assigned partitions: orders-0")
	case 1:
		say(0, "WARN"+client+"consumer poll timeout has expired. This means the time between subsequent calls to poll() was longer")
	}
	for second := range 60 {
		say(second, "INFO com.shop.Handler - Order is on its way")
	}
	say(59, "ERROR com.shop.Handler - Failed\njava.lang.IllegalStateException: no stock\n\tat com.shop.Handler.save(Handler.java:12)")
	return text.String()
}

func TestAFollowerKeepsWhatReduceDoes(t *testing.T) {
	text := followedMinute(0) + followedMinute(1) + followedMinute(2)
	whole := reduce(t, text)
	var f Follower
	for piece := range slices.Chunk([]byte(text), 97) {
		_, _ = f.Write(piece)
		f.Reduced() // Looking changes nothing.
	}
	if got, want := encode(t, f.Reduced()), encode(t, whole); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestAFollowerForgetsAllButHowTheConsumerStarted(t *testing.T) {
	const minutes, window = 40, 5
	var live, late Follower
	for minute := range minutes {
		_, _ = live.Write([]byte(followedMinute(minute)))
		_, _ = late.Write([]byte(followedMinute(minute)))
		now := followedFrom.Add(time.Duration(minute+1) * time.Minute)
		live.Arrived(now)
		live.Forget(now.Add(-window*time.Minute + time.Second))
	}
	late.KeepLast(window * time.Minute)
	for name, f := range map[string]*Follower{"as it arrived": &live, "read at once": &late} {
		var set evidence.Set
		Read(f.Reduced(), ReadOptions{}, &set)
		lines, kinds := 0, map[evidence.EventKind]int{}
		for _, activity := range set.Activities {
			lines += activity.Lines
		}
		for _, event := range set.Events {
			kinds[event.Kind]++
		}
		if lines < (window-1)*60 || lines > window*60 || kinds[evidence.PollTimeout] > 0 || len(f.Reduced().Context) > 0 {
			t.Errorf("%s: %d record lines, and %v", name, lines, kinds)
		}
		if kinds[evidence.Joined] != 1 || len(set.Settings) != 1 || set.Settings[0].Values["max.poll.interval.ms"].Value != "45000" {
			t.Errorf("%s: the start is gone: %v, %v", name, kinds, set.Settings)
		}
	}
}
