package cli

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestFetchFlagsThatDoNotFitAreWrongUsage(t *testing.T) {
	inWorkspace(t)
	t.Setenv("PATH", "")
	for flags, want := range map[string]string{
		"--kube orders":                                           "such as deployment/orders",
		"--kube secret/db":                                        "is not a deployment",
		"--kube deploy/orders --group orders":                     "--kube fetches no lag",
		"-n shop app.log":                                         "need --kube",
		"--kube-dumps app.log":                                    "need --kube",
		"--prometheus-token-file token app.log":                   "need --prometheus",
		"--prometheus-label a=b app.log":                          "needs --prometheus",
		"--prometheus p.invalid":                                  "needs either --group or --all-groups",
		"--prometheus ftp://p.invalid --group a":                  "is not a URL",
		"--prometheus p.invalid --group a --since 2001-01-01":     "at most 31 days",
		"--prometheus p.invalid --group a --prometheus-label a":   "NAME=VALUE",
		"--prometheus p.invalid --group a --prometheus-label {=b": "not the name of a label",
	} {
		expect(t, "ingest "+flags, 2, want)
	}
	expect(t, "ingest --kube deploy/orders", 1, "--kube needs kubectl on the PATH")
}

func TestPrometheusCredentialsComeFromTheEnvironmentOrFiles(t *testing.T) {
	inWorkspace(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status := http.StatusUnauthorized
		if r.Header.Get("Authorization") == "Bearer hush" && r.Header.Get("X-Scope-OrgID") == "shop" {
			status = http.StatusTeapot
		}
		w.WriteHeader(status)
	}))
	defer server.Close()
	ingest := "ingest --group orders --prometheus " + server.URL
	expect(t, ingest, 1, "access was refused")

	writeFile(t, "token", "\ufeffhush\r\n")
	writeFile(t, "headers", "# the tenant\r\n\r\nx-scope-orgid : shop\r\n")
	files := " --prometheus-token-file token --prometheus-headers-file headers"
	expect(t, ingest+files, 1, "418")
	if got := lagmortem(t, "", strings.Fields(ingest+files+" -o token")...); got.code == 0 || strings.Contains(got.err, "418") {
		t.Errorf("the token's file was not protected: %s", got.err)
	}

	t.Setenv(tokenVariable, "Bearer hush")
	t.Setenv(headersVariable, "X-Scope-OrgID: shop")
	expect(t, ingest, 1, "418")
	t.Setenv(headersVariable, "X-Scope-OrgID: shop\nhush")
	if got := expect(t, ingest, 1, "line 2 is not a header"); strings.Contains(got.err, "hush") {
		t.Errorf("the line is quoted: %s", got.err)
	}
}
