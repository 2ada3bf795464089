package kafkaauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/IBM/sarama"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// tokenTimeout is below a broker request's, so that the token endpoint gets the blame.
const tokenTimeout = 5 * time.Second

// tokens fetches OAuth tokens, and reuses each until it expires.
type tokens struct {
	endpoint   *url.URL
	source     oauth2.TokenSource // nil if the endpoint is a file
	extensions map[string]string
}

func (s settings) tokenProvider(login settings) (sarama.AccessTokenProvider, error) {
	endpoint, err := url.Parse(s["sasl.oauthbearer.token.endpoint.url"])
	if err != nil || endpoint.Scheme == "" {
		return nil, errors.New("OAUTHBEARER needs a URL in sasl.oauthbearer.token.endpoint.url")
	}
	provider := &tokens{endpoint: endpoint, extensions: map[string]string{}}
	for key, value := range login {
		if name, isExtension := strings.CutPrefix(key, "extension_"); isExtension {
			provider.extensions[name] = value
		}
	}
	if endpoint.Scheme == "file" {
		return provider, nil
	}
	id := s.first("sasl.oauthbearer.client.credentials.client.id", "sasl.oauthbearer.client.id")
	secret := s.first("sasl.oauthbearer.client.credentials.client.secret", "sasl.oauthbearer.client.secret")
	client := clientcredentials.Config{
		TokenURL:     endpoint.String(),
		ClientID:     cmp.Or(id, login["clientId"]),
		ClientSecret: cmp.Or(secret, login["clientSecret"]),
		Scopes:       strings.Fields(cmp.Or(s["sasl.oauthbearer.scope"], login["scope"])),
	}
	if client.ClientID == "" || client.ClientSecret == "" {
		return nil, errors.New(`OAUTHBEARER needs clientId="..." and clientSecret="..." in sasl.jaas.config`)
	}
	// As in Java, the endpoint's TLS settings are among the login module's options.
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if transport.TLSClientConfig, err = login.tlsConfig(); err != nil {
		return nil, err
	}
	web := &http.Client{Transport: transport, Timeout: tokenTimeout}
	provider.source = client.TokenSource(context.WithValue(context.Background(), oauth2.HTTPClient, web))
	return provider, nil
}

// Token implements sarama.AccessTokenProvider. Its errors leave out the URL and
// the answer's body, either of which may hold a secret.
func (t *tokens) Token() (*sarama.AccessToken, error) {
	if t.source == nil {
		token, err := os.ReadFile(t.endpoint.Path)
		return &sarama.AccessToken{Token: strings.TrimSpace(string(token)), Extensions: t.extensions}, err
	}
	token, err := t.source.Token()
	var refused *oauth2.RetrieveError
	var unreachable *url.Error
	switch {
	case err == nil:
		return &sarama.AccessToken{Token: token.AccessToken, Extensions: t.extensions}, nil
	case errors.As(err, &refused):
		return nil, fmt.Errorf("the token endpoint at %s answered with status %d; check the client id, secret and scope",
			t.endpoint.Host, refused.Response.StatusCode)
	case errors.As(err, &unreachable):
		return nil, fmt.Errorf("the token endpoint at %s can't be reached: %s", t.endpoint.Host, unreachable.Err.Error())
	}
	return nil, fmt.Errorf("the token endpoint at %s gave no token", t.endpoint.Host)
}
