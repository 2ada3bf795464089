package logs

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format/formattest"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// recorded holds what Python 3.11, Go 1.26 and Node 20 printed for small programs, with shortened paths.
// The middle of what Node prints of an axios error is left out.
func recorded(t testing.TB) (all []sample) {
	for name, want := range map[string]string{
		"py-crash":   "other-error ended=true runtime=python frame=amount location=/app/pay.py:12 detail=decimal.InvalidOperation:_[<class_'decimal.ConversionSyntax'>]",
		"py-chained": "other-error ended=false runtime=python frame=amount detail=KeyError:_'total'",
		"go-crash":   "other-error ended=true runtime=go line=2 frame=main.(*ledger).charge location=example.com/pay/main.go:21",
		"go-recover": "other-error ended=false runtime=go frame=main.(*ledger).charge",
		"node-crash": "other-error ended=true runtime=node frame=amount location=/app/pay.js:2",

		"py-requests-down": "downstream-error reason=unreachable on=http name=requests address=127.0.0.1:33413 frame=call",
		"py-requests-429":  "downstream-error reason=rate-limited on=http name=requests address=127.0.0.1:38267",
		"py-httpx-slow":    "downstream-error reason=timed-out on=http name=httpx",
		"py-httpx-503":     "downstream-error reason=unavailable on=http name=httpx address=127.0.0.1:33023",
		"py-aiohttp-down":  "downstream-error reason=unreachable on=http name=aiohttp address=127.0.0.1:35793 frame=aio",
		"go-down":          "downstream-error reason=unreachable on=http name=net/http address=127.0.0.1:41955\ndownstream-error on=http",
		"node-fetch-down":  "downstream-error reason=unreachable on=http name=undici address=127.0.0.1:37205 ended=true frame=main",
		"node-axios-429":   "downstream-error reason=rate-limited on=http name=axios ended=true frame=main",
		"node-pino-down":   "downstream-error reason=unreachable on=http name=axios address=127.0.0.1:35595 ended=false",
		"supervisord": "process-started detail=ledger\nprocess-started detail=pay\n" +
			"process-exited detail=pay reason=failed-exit code=1\nprocess-started\nprocess-exited\n" +
			"process-exited detail=pay reason=gave-up\nprocess-exited detail=ledger reason=clean-exit",
	} {
		all = append(all, sample{log: formattest.File(t, "recorded/"+name+".log"), want: strings.Split(want, "\n")})
	}
	return all
}

func TestRecordsPastedOnOneLine(t *testing.T) {
	for _, s := range []sample{
		{
			"2024-05-01 10:00:00,100 WARN consumer poll timeout has expired. 2024-05-01 10:00:09,200 ERROR no luck at 2024-05-01 09:00:00,000 either",
			[]string{"poll-timeout at=10:00:00 line=1", "other-error at=10:00:09 line=1"},
		},
		{
			`{"level":"WARN","message":"poll timeout has expired"} {"level":"ERROR","message":"no luck"}`,
			[]string{"poll-timeout", "other-error detail=no_luck"},
		},
		{
			"[Consumer clientId=a, groupId=pay] (Re-)joining group [Consumer clientId=b, groupId=pay] consumer poll timeout has expired.",
			[]string{"joining id=a", "poll-timeout id=b"},
		},
		{
			"java.lang.RuntimeException: outer at a.B.c(B.java:1) at a.B.d(B.java:2) Caused by: java.io.IOException: inner at a.E.f(E.java:3)",
			[]string{"other-error detail=java.io.IOException:_inner frame=a.E.f"},
		},
	} {
		s.check(t, read(t, s.log).Events, "")
	}
}

func TestUnknownErrorsKeepTheirCountsAndTimes(t *testing.T) {
	const repeats = 1500
	var log strings.Builder
	for i := range repeats {
		fmt.Fprintf(&log, "2024-05-01T10:%02d:%02dZ ERROR order %d is out of balance\n", i/60, i%60, i)
		if i == 700 {
			log.WriteString("INFO still here\n" + formattest.File(t, "recorded/py-crash.log"))
		}
	}
	reduced := reduce(t, log.String())
	for reduced.Thin() {
	}
	set, _ := readStored(t, reduced, ReadOptions{})
	counts, last := map[evidence.Runtime]int{}, set.Events[0].Last
	for _, e := range set.Events {
		if e.Kind == evidence.OtherError {
			counts[e.Runtime] += e.Count
		}
		if e.Last.After(last) {
			last = e.Last
		}
	}
	if len(set.Events) > 20 || counts[""] != repeats || counts[evidence.Python] != 1 || last.Sub(set.Events[0].At).Seconds() != repeats-1 {
		t.Errorf("%d events count %v, from %v to %v", len(set.Events), counts, set.Events[0].At, last)
	}
}

func TestTimesWithNoUnitAreNamedAndNotUsed(t *testing.T) {
	const log = "Ledger.book cost:0\nLedger.close cost:4100\n"
	set, result := readStored(t, reduce(t, log), ReadOptions{})
	if !Detect(log) || len(set.Activities) > 0 {
		t.Errorf("detected: %v, with %v", Detect(log), set.Activities)
	}
	formattest.Warned(t, result, "line 1 gives a time with no unit")
}
