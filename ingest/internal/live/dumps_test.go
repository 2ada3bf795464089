package live

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	handlers "net/http/pprof"
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/live/pprof"
)

func endpoints(t *testing.T, addresses ...string) []pprof.Endpoint {
	t.Helper()
	var all []pprof.Endpoint
	for _, address := range addresses {
		endpoint, err := pprof.Parse(address)
		check(t, err)
		all = append(all, endpoint)
	}
	return all
}

func debugServer(t *testing.T, handle http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func TestGoroutinesOfThisProgram(t *testing.T) {
	t.Parallel()
	got := capture(t, Options{Pprof: endpoints(t, debugServer(t, handlers.Index))})
	if len(got.Result.Dumps) != 1 {
		t.Fatalf("got %d dumps; problems: %s", len(got.Result.Dumps), got.problems())
	}
	dump := got.Result.Dumps[0]
	date, stacks, _ := strings.Cut(dump.Text, "\n")
	at, err := time.Parse(time.RFC3339, date)
	check(t, err)
	if !at.Equal(dump.At) || !strings.Contains(stacks, "live.TestGoroutinesOfThisProgram(") {
		t.Errorf("dump of %v:\n%s", dump.At, dump.Text)
	}
}

func TestTwoProgramsOnOneHostStayApart(t *testing.T) {
	t.Parallel()
	first, second := debugServer(t, handlers.Index), debugServer(t, handlers.Index)
	dumps := capture(t, Options{Pprof: endpoints(t, first, second)}).Result.Dumps
	if len(dumps) != 2 || dumps[0].Host != first || dumps[1].Host != second {
		t.Errorf("got %d dumps, want one each from %s and %s", len(dumps), first, second)
	}
}

func TestOnlyGoroutinesAreAskedFor(t *testing.T) {
	t.Parallel()
	for given, folder := range map[string]string{
		"%s":                    "/debug",
		" http://%s/ ":          "/debug",
		"http://%s/debug/pprof": "/debug",
		"http://%s/debug/pprof/profile?seconds=30": "/debug",
		"%s/admin/":                           "/admin/debug",
		"%s/internal/pprof/goroutine?debug=1": "/internal",
	} {
		asked := make(chan string, 1)
		address := debugServer(t, func(_ http.ResponseWriter, r *http.Request) { asked <- r.RequestURI })
		capture(t, Options{Pprof: endpoints(t, fmt.Sprintf(given, address))})
		same(t, <-asked, folder+"/pprof/goroutine?debug=2")
	}
}

func TestDebugServerThatGivesNoDump(t *testing.T) {
	t.Parallel()
	for want, handle := range map[string]http.HandlerFunc{
		"answers 404; check that the program imports net/http/pprof": http.NotFound,
		"gives no goroutine dump":                                    func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") },
		"give the user and password":                                 func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) },
		"redirects are not followed":                                 http.RedirectHandler("/login", http.StatusFound).ServeHTTP,
		"EOF":                                                        func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		got := capture(t, Options{Pprof: endpoints(t, "http://ops:hunter2@"+debugServer(t, handle)), Duration: time.Hour})
		got.wantProblem(want)
		if strings.Contains(got.problems(), "hunter2") {
			t.Errorf("the password is shown: %s", got.problems())
		}
	}
}

func TestPprofAddressThatIsNone(t *testing.T) {
	for _, address := range []string{"", "file:///tmp/goroutines.txt", "http://", "ops:hunter2@:port"} {
		if _, err := pprof.Parse(address); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("Parse(%q) = %v", address, err)
		}
	}
}
