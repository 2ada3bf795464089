package kafkaauth

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"
)

const iamLogin = "security.protocol=SASL_SSL\nsasl.mechanism=AWS_MSK_IAM\nsasl.jaas.config=IAMLoginModule required"

// useStaticKeys hides every AWS setting of this machine, so that no credentials are looked for elsewhere.
func useStaticKeys(t *testing.T) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_CONFIG_FILE", write(t, ""))
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", write(t, ""))
	t.Setenv("AWS_ACCESS_KEY_ID", "AKIDOWN")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "s3cr3t")
}

// signedBy returns a token's "key/date/region/service/aws4_request".
func signedBy(token string) string {
	return must(url.Parse(string(must(base64.RawURLEncoding.DecodeString(token))))).Query().Get("X-Amz-Credential")
}

func TestRegionComesFromTheBrokersName(t *testing.T) {
	useStaticKeys(t)
	wantRefusal(t, iamLogin, "set AWS_REGION")
	t.Setenv("AWS_REGION", "ca-central-1")
	for broker, region := range map[string]string{
		"b-1.us-east-1.abc123.c2.kafka.eu-west-1.amazonaws.com:9098":       "eu-west-1",
		"boot-abc123.c1.kafka-serverless.us-gov-west-1.amazonaws.com:9098": "us-gov-west-1",
		"kafka.example.com:9098": "ca-central-1",
	} {
		config, err := apply(t, iamLogin, broker)
		check(t, err)
		if got := signedBy(must(config.Net.SASL.TokenProvider.Token()).Token); !strings.Contains(got, "/"+region+"/kafka-cluster/") {
			t.Errorf("%s: signed by %s", broker, got)
		}
	}
	wantRefusal(t, iamLogin+` awsProfileName="nobody";`, "nobody")
	wantRefusal(t, strings.Replace(iamLogin, "SASL_SSL", "SASL_PLAINTEXT", 1), "needs security.protocol=SASL_SSL")
}

func TestRoleIsAssumedOnce(t *testing.T) {
	useStaticKeys(t)
	var asked atomic.Int32
	sts := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Add(1)
		if r.FormValue("ExternalId") != "shop" || !strings.Contains(r.Header.Get("Authorization"), "/us-east-2/sts/") {
			w.WriteHeader(http.StatusForbidden)
			fmt.Fprint(w, "<ErrorResponse><Error><Code>AccessDenied</Code><Message>s3cr3t</Message></Error></ErrorResponse>")
			return
		}
		fmt.Fprint(w, "<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>AKIDROLE</AccessKeyId>"+
			"<SecretAccessKey>s3cr3t</SecretAccessKey><SessionToken>t</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration>"+
			"</Credentials></AssumeRoleResult></AssumeRoleResponse>")
	}))
	defer sts.Close()
	t.Setenv("AWS_ENDPOINT_URL", sts.URL)
	t.Setenv("AWS_REGION", "eu-west-1")
	const role = iamLogin + ` awsRoleArn="arn:aws:iam::111122223333:role/oncall" awsStsRegion="us-east-2"`

	tokens := must(apply(t, role+` awsRoleExternalId="shop";`)).Net.SASL.TokenProvider
	for range 2 {
		if got := signedBy(must(tokens.Token()).Token); !strings.HasPrefix(got, "AKIDROLE/") || !strings.Contains(got, "/eu-west-1/") {
			t.Errorf("signed by %s", got)
		}
	}
	if asked.Load() != 1 {
		t.Errorf("STS was asked %d times", asked.Load())
	}
	_, err := must(apply(t, role+";")).Net.SASL.TokenProvider.Token()
	if said := fmt.Sprint(err); !strings.Contains(said, "AccessDenied") || strings.Contains(said, "s3cr3t") {
		t.Errorf("error = %v", err)
	}
}
