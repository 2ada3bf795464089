package prometheus

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/prometheus/client_golang/api"
	v1 "github.com/prometheus/client_golang/api/prometheus/v1"

	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/plaintext"
)

// requestLimit is just over Prometheus's own default, so that its error comes first.
const requestLimit = 130 * time.Second

// ParseURL reads a server's address. Its error does not repeat it, as it may hold a password.
func ParseURL(text string) (*url.URL, error) {
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("--prometheus is not a URL such as http://prometheus:9090")
	}
	// Addresses get pasted from the browser, or from a call of the API.
	address.Path, _, _ = strings.Cut(address.Path, "/api/v1/query")
	for _, page := range []string{"/", "/graph", "/query", "/api/v1"} {
		address.Path = strings.TrimSuffix(address.Path, page)
	}
	address.RawQuery, address.Fragment = "", ""
	return address, nil
}

func connect(server *url.URL, header http.Header) (v1.API, error) {
	client, err := api.NewClient(api.Config{
		Address: server.String(), Client: &http.Client{Transport: withHeader{server, header}, Timeout: requestLimit},
	})
	return v1.NewAPI(client), err
}

// withHeader adds the user's headers, but not where a redirect leads to another server.
type withHeader struct {
	server *url.URL
	header http.Header
}

func (t withHeader) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme == t.server.Scheme && request.URL.Host == t.server.Host {
		request = request.Clone(request.Context())
		for name, values := range t.header {
			request.Header[http.CanonicalHeaderKey(name)] = values
		}
	}
	return api.DefaultRoundTripper.RoundTrip(request)
}

// explain words an error without the request's address.
func (f *fetcher) explain(err error) error {
	failure, answered := errors.AsType[*v1.Error](err)
	switch transport, unsent := errors.AsType[*url.Error](err); {
	case errors.Is(err, context.Canceled):
		return errors.New("interrupted")
	case unsent && transport.Timeout():
		return fmt.Errorf("no answer within %s", human.Duration(requestLimit))
	case unsent:
		return errors.New(f.withoutSecrets(transport.Err.Error()))
	case !answered:
		return errors.New(f.withoutSecrets(err.Error()))
	case failure.Type == v1.ErrBadResponse:
		return errors.New("the answer is not that of Prometheus's API; is it a login page?")
	}
	status := strings.TrimPrefix(failure.Msg, "client error: ")
	switch status {
	case "401", "403":
		return fmt.Errorf("access was refused (status %s); give a token or headers, as 'lagmortem help ingest' shows", status)
	case "404":
		return errors.New("there is no Prometheus API at that URL (status 404); it may need a path, such as /prometheus")
	}
	var body struct{ Error string }
	if json.Unmarshal([]byte(failure.Detail), &body) != nil || body.Error == "" {
		body.Error = failure.Msg
	}
	return errors.New("Prometheus said: " + f.withoutSecrets(body.Error))
}

// withoutSecrets cleans a server's message, which may repeat what it was sent.
func (f *fetcher) withoutSecrets(message string) string {
	const shortestSecret, longestMessage = 4, 300
	password, _ := f.Server.User.Password()
	words := []string{password}
	if f.Server.User != nil { // as the Authorization header has them
		words = append(words, base64.StdEncoding.EncodeToString([]byte(f.Server.User.Username()+":"+password)))
	}
	for _, values := range f.Header {
		words = append(words, strings.Fields(strings.Join(values, " "))...)
	}
	for _, word := range words {
		if len(word) >= shortestSecret {
			message = strings.ReplaceAll(message, word, "[redacted]")
		}
	}
	return plaintext.Clip(message, longestMessage)
}

// asksTooMuch reports whether a shorter range might be answered.
func asksTooMuch(err error) bool {
	if transport, unsent := errors.AsType[*url.Error](err); unsent {
		return transport.Timeout()
	}
	failure, answered := errors.AsType[*v1.Error](err)
	return answered && failure.Type != v1.ErrClient && failure.Type != v1.ErrBadResponse
}
