package logs

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// The lines are constructed: each is varied in its digits, and so in its time, thread, consumer and member id.
func TestARepeatIsExaminedAsIfItWereNew(t *testing.T) {
	const consumer = "[Consumer clientId=c-1, groupId=shop-7] "
	var lines []string
	for _, layout := range []string{
		"2024-05-01 10:00:00.123  INFO 27 --- [ntainer#0-0-C-1] o.a.k.c.c.internals.ConsumerCoordinator  : %s",
		"2024-05-01T10:00:00.123+02:00 [worker-1] WARN o.a.k.c.c.i.Fetcher - %s\r",
		"[2024-05-01 10:00:00,123] INFO [sink|task-0] %s (org.apache.kafka.clients.consumer.internals.ConsumerCoordinator:307)",
		"2024-05-01 10:00:00 2024-05-01 10:00:00 WARN %s",
		"2024-05-01T10:00:00.123456789Z 2024-05-01 11:00:00 [main] INFO Fetcher - %s",
	} {
		for _, text := range []string{
			"Successfully synced group in generation Generation{generationId=1, memberId='c-1-4ae3', protocol='range'}",
			"Resetting Generation{generationId=12, memberId='c-1-77b', protocol='range'}",
			"Resetting Generation{generationId=3, memberId='c-1-c10', protocol='sticky'}",
			"Setting offset for partition scans-0 to the committed offset FetchPosition{offset=81000}",
			"consumer poll timeout has expired.",
		} {
			lines = append(lines, fmt.Sprintf(layout, consumer+text))
		}
		lines = append(lines, fmt.Sprintf(layout, "Failed to save orders-3@17, status 503, took 12 ms"))
	}
	lines = append(lines, "\tat a.B.c(B.java:12)", "java.io.IOException: no route to 10.0.0.7", "WARN "+consumer+"Seeking to offset 7",
		"1-12-2024 10:00:00 WARN "+consumer+"Seeking to offset 7")
	random := rand.New(rand.NewPCG(1, 0))
	var remembering, fresh examiner
	recalled := 0
	for range 5000 {
		raw := strings.Map(func(r rune) rune {
			if r >= '0' && r <= '9' && random.IntN(8) == 0 {
				return '0' + random.Int32N(10)
			}
			return r
		}, lines[random.IntN(len(lines))])
		got, want := entry{marked: true}, entry{marked: true}
		if remembering.examine(raw, &got) {
			recalled++
		}
		if fresh.examineAnew(raw, &want); got != want {
			t.Fatalf("%s\ngot  %+v\nwant %+v", raw, got, want)
		}
	}
	if recalled < 500 {
		t.Errorf("only %d lines were repeats", recalled)
	}
}
