package prometheus

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/source/input"
)

// These tests construct what a server's proxies and failures send. Those in fixtures/lab/fetch query the real Prometheus.

var noon = time.Date(2026, 3, 14, 12, 0, 0, 0, time.UTC)

const lagSeries = `{"__name__":"kafka_consumergroup_lag","consumergroup":"orders","topic":"t","partition":"0"}`

// oneSeries has one series, and lets ranges answer the queries for it.
func oneSeries(ranges http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/api/v1/query_range":
			ranges(w, r)
		case "/api/v1/series":
			fmt.Fprint(w, `{"status":"success","data":[`+lagSeries+`]}`)
		default:
			fmt.Fprint(w, `{"status":"success","data":["kafka_consumergroup_lag","group:kafka_consumergroup_lag","up"]}`)
		}
	}
}

func onePoint(w http.ResponseWriter, r *http.Request, warnings string) {
	fmt.Fprintf(w, `{"status":"success","warnings":[%s],"data":{"resultType":"matrix","result":[{"metric":%s,"values":[[%s,"7"]]}]}}`,
		warnings, lagSeries, r.FormValue("start"))
}

func answers(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, status) }
}

// firstFetched returns the first file or failure, as text.
func firstFetched(t *testing.T, serve http.HandlerFunc) string {
	server := httptest.NewServer(serve)
	defer server.Close()
	address, err := ParseURL(strings.Replace(server.URL, "//", "//ops:hush-password@", 1))
	if err != nil {
		t.Fatal(err)
	}
	var all []string
	header := http.Header{"Authorization": {"Bearer hush-token"}}
	options := Options{Server: address, Header: header, Groups: []string{"orders"}, From: noon.Add(-12 * time.Hour), To: noon}
	Fetch(t.Context(), options, func(fetched input.Fetched) { all = append(all, fmt.Sprint(fetched)) })
	if text := strings.Join(all, "\n"); strings.Contains(text, "hush") {
		t.Errorf("a secret is in %s", text)
	}
	return all[0]
}

func TestWhatAServerSaysIsPassedOnWithoutSecrets(t *testing.T) {
	for name, c := range map[string]struct {
		serve http.HandlerFunc
		want  string
	}{
		"no access":    {answers(401, "bad token hush-token"), "access was refused (status 401)"},
		"a wrong path": {answers(404, "not found"), "it may need a path"},
		"a login page": {answers(200, "<html>"), "is it a login page?"},
		"it hangs up":  {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "EOF"},
		"an error":     {answers(400, `{"status":"error","errorType":"bad_data","error":"no tenant for hush-token"}`), "said: no tenant for [redacted]"},
		"a login":      {answers(400, `{"status":"error","error":"unknown: Basic b3BzOmh1c2gtcGFzc3dvcmQ="}`), "unknown: Basic [redacted]"},
		"a timeout":    {oneSeries(answers(503, `{"status":"error","errorType":"timeout","error":"query timed out"}`)), "said: query timed out"},
		"a warning": {
			oneSeries(func(w http.ResponseWriter, r *http.Request) { onePoint(w, r, `"store 2 is down for hush-token"`) }),
			`"warnings":["store 2 is down for [redacted]"]`,
		},
		"a limit on requests, part of the way": {
			oneSeries(func(w http.ResponseWriter, r *http.Request) {
				if strings.HasPrefix(r.FormValue("start"), fmt.Sprint(noon.Add(-12*time.Hour).Unix())) {
					onePoint(w, r, "")
				} else {
					http.Error(w, "slow down", http.StatusTooManyRequests)
				}
			}),
			`"7"]]}]},"warnings":["kafka_consumergroup_lag: Prometheus said: client error: 429, so no more was asked for"]`,
		},
	} {
		if got := firstFetched(t, c.serve); !strings.Contains(got, c.want) {
			t.Errorf("%s: %q is not in %s", name, c.want, got)
		}
	}
}

func TestHeadersGoToTheNamedServerOnly(t *testing.T) {
	elsewhere := httptest.NewServer(oneSeries(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.Header.Get("Authorization"), "hush") {
			t.Error("the token followed a redirect")
		}
		onePoint(w, r, "")
	}))
	defer elsewhere.Close()
	got := firstFetched(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer hush-token" {
			t.Errorf("%s has no token", r.URL)
		}
		http.Redirect(w, r, elsewhere.URL+r.URL.RequestURI(), http.StatusTemporaryRedirect)
	})
	if !strings.Contains(got, `"7"`) {
		t.Errorf("got %s", got)
	}
}

func TestAPastedAddressLeadsToTheAPI(t *testing.T) {
	for text, want := range map[string]string{
		"prometheus:9090":                                     "http://prometheus:9090",
		"https://p.example.com/graph?g0.expr=up":              "https://p.example.com",
		"https://p.example.com/prometheus/api/v1/query_range": "https://p.example.com/prometheus",
		"ftp://p.example.com":                                 "<nil>",
	} {
		if got, _ := ParseURL(text); fmt.Sprint(got) != want {
			t.Errorf("%s: got %v, want %s", text, got, want)
		}
	}
}

func TestTheWindowSurroundsTheEpisode(t *testing.T) {
	var none time.Time
	ago := func(hours float64) time.Time { return noon.Add(-time.Duration(hours * float64(time.Hour))) }
	for _, c := range []struct{ since, until, from, to time.Time }{
		{none, none, ago(12), noon},
		{ago(3), none, ago(3.5), noon},
		{ago(3), ago(2), ago(3.5), ago(1.5)},
		{none, ago(-5), ago(12), noon},
		{ago(2400), ago(2399), ago(2400.5), ago(2398.5)},
	} {
		if from, to, err := Window(c.since, c.until, noon); err != nil || !from.Equal(c.from) || !to.Equal(c.to) {
			t.Errorf("%v to %v: got %v to %v, %v", c.since, c.until, from, to, err)
		}
	}
	for _, since := range []time.Time{ago(-1), ago(2400)} {
		if _, _, err := Window(since, none, noon); err == nil {
			t.Errorf("since %v was taken", since)
		}
	}
}

func TestTheStepGrowsWithTheRangeAndTheSeries(t *testing.T) {
	for _, c := range []struct {
		span   time.Duration
		series int
		want   time.Duration // 0 for a refusal
	}{
		{time.Hour, 30, 5 * time.Second}, {12 * time.Hour, 30, 15 * time.Second}, {12 * time.Hour, 1000, time.Minute},
		{longestRange, 30, 5 * time.Minute}, {longestRange, 3000, 0},
	} {
		if got, err := stepFor(c.span, c.series); got != c.want || (err != nil) != (c.want == 0) {
			t.Errorf("%v of %d series: got %v, %v", c.span, c.series, got, err)
		}
	}
}
