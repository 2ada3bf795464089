package kafkaauth

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/IBM/sarama"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// write returns the path of a new file, as a properties file would spell it.
func write(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(path, []byte(text), 0o600))
	return filepath.ToSlash(path)
}

func apply(t *testing.T, text string, brokers ...string) (*sarama.Config, error) {
	config := sarama.NewConfig()
	applied, err := Apply(write(t, text), brokers, config)
	t.Cleanup(applied.Close)
	return config, err
}

func wantRefusal(t *testing.T, text, want string) {
	t.Helper()
	if _, err := apply(t, text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(strings.ToLower(err.Error()), "s3cr3t") {
		t.Errorf("%s\nerror = %v, want %q and no secret", text, err, want)
	}
}

const plain = "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=PLAIN\n"

func TestCredentials(t *testing.T) {
	const providers = "config.providers=file, env\nconfig.providers.file.class=org.apache.kafka.common.config.provider.FileConfigProvider\n" +
		"config.providers.env.class=org.apache.kafka.common.config.provider.EnvVarConfigProvider\n"
	t.Setenv("KAFKA_USER", "ann")
	t.Setenv("KAFKA_OPTS", "-Xmx1g -Djava.security.auth.login.config="+write(t,
		"KafkaServer { M required password=\"no\"; };\nKafkaClient {\n M required username=\"ann\"\n // password=\"old\"\n password=\"in}file\"; };"))
	for text, password := range map[string]string{
		plain + `sasl.jaas.config=a.PlainLoginModule required username="ann" password="a${nope}b";`:   "a${nope}b",
		plain + `sasl.jaas.config : M required username = 'ann' password='p; w=\\'//x';`:              "p; w='//x",
		"\uFEFF" + plain + "sasl.jaas.config M required \\\r\n  username=ann \\\r\n  password=p\xe9;": "pé",
		plain + "sasl.username=ann\nsasl.password=pw  ":                                               "pw",
		plain: "in}file",
		plain + providers + `sasl.jaas.config=M required username="${env:KAFKA_USER}" password="${file:` + write(t, "pw=kept") + `:pw}";`: "kept",
	} {
		config, err := apply(t, text)
		if sasl := config.Net.SASL; err != nil || sasl.User != "ann" || sasl.Password != password || Protocol(config) != "SASL_PLAINTEXT" {
			t.Errorf("%s\ngot %q, %q, %v; want password %q", text, sasl.User, sasl.Password, err, password)
		}
	}
}

func TestRefusals(t *testing.T) {
	const login = "\nsasl.jaas.config=M required username=\"ann\" password=\"s3cr3t\";"
	t.Setenv("KAFKA_OPTS", "")
	for text, want := range map[string]string{
		login:                                "no security.protocol",
		"security.protocol=TLS":              "security.protocol must be",
		"security.protocol=SASL_SSL" + login: "no sasl.mechanism",
		"security.protocol=SASL_SSL\nsasl.mechanism=DIGEST-MD5":  "sasl.mechanism must be",
		"security.protocol=SASL_SSL\nsasl.mechanism=OAUTHBEARER": "token.endpoint.url",
		plain:                                 "needs username",
		plain + `sasl.password=s3cr3t\uZZZZ`:  "not a Java properties file",
		"config.providers=v\nkey=${v:s3cr3t}": "config providers",
	} {
		wantRefusal(t, text, want)
	}
}

func TestKerberosIsTheDefault(t *testing.T) {
	t.Setenv("KRB5_CONFIG", write(t, "[libdefaults]\ndefault_realm = EXAMPLE.COM\n"))
	keytab := write(t, "")
	config, err := apply(t, "security.protocol=SASL_SSL\nsasl.kerberos.service.name=bus\n"+
		"sasl.jaas.config=M required useKeyTab=true keyTab=\""+keytab+"\" principal=\"ann/app-1\";")
	check(t, err)
	if got := config.Net.SASL.GSSAPI; got.AuthType != sarama.KRB5_KEYTAB_AUTH || got.KeyTabPath != keytab ||
		got.Username != "ann/app-1" || got.Realm != "EXAMPLE.COM" || got.ServiceName != "bus" {
		t.Errorf("got %+v", got)
	}
	t.Setenv("KRB5CCNAME", "KEYRING:persistent:0")
	wantRefusal(t, "security.protocol=SASL_SSL\nsasl.jaas.config=M required useTicketCache=true;", "ticket cache in a file")
}

func TestOAuthClientCredentials(t *testing.T) {
	var issued atomic.Int32
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if id, secret, _ := r.BasicAuth(); id != "ann" || secret != "s3cr3t" ||
			r.FormValue("grant_type") != "client_credentials" || r.FormValue("scope") != "read" {
			http.Error(w, "bad secret s3cr3t-wrong", http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token":"token-%d","expires_in":3600}`, issued.Add(1))
	}))
	defer endpoint.Close()
	provider := func(secret string) sarama.AccessTokenProvider {
		config, err := apply(t, "security.protocol=SASL_SSL\nsasl.mechanism=OAUTHBEARER\nsasl.oauthbearer.token.endpoint.url="+endpoint.URL+
			"\nsasl.jaas.config=M required clientId=ann clientSecret="+secret+" scope=read extension_cluster=c1;")
		check(t, err)
		return config.Net.SASL.TokenProvider
	}
	right := provider("s3cr3t")
	for range 2 {
		if token, err := right.Token(); err != nil || token.Token != "token-1" || token.Extensions["cluster"] != "c1" {
			t.Errorf("token = %v, %v", token, err)
		}
	}
	if _, err := provider("s3cr3t-wrong").Token(); err == nil || !strings.Contains(err.Error(), "401") || strings.Contains(err.Error(), "s3cr3t") {
		t.Errorf("error = %v", err)
	}
}
