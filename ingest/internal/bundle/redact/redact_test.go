package redact

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"
)

// Every secret here holds "hush".
var secrets = []string{
	`sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required username="hush-user" password="hush";`,
	"sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required \\\n  username=\"hush-user\" \\\n  password=\"hush\";",
	"      sasl.jaas.config: >-\n        org.apache.kafka.common.security.plain.PlainLoginModule required\n        username='hush' password='hush';",
	"KafkaClient {\n  org.apache.kafka.common.security.plain.PlainLoginModule required\n  username=\"hush\"\n  user_admin=\"hush\";\n};",
	`INFO using PlainLoginModule required username="hush" user_bob="hush"; for the consumer`,
	"ssl.keystore.password=hush with hush spaces", "ssl.key.password = hush", "ssl.key.password hush", "# ssl.key.password=hush",
	"    trust-store-password: 'hush'", "    password: |\n      hush\n      hush", "    password:\n      hush", "password:hush", "password: 123456hush",
	"spring.kafka.properties[ssl.key.password]=hush", "password=${DB_PASSWORD:hush}", "basic.auth.user.info=KEY:hush",
	"sasl.oauthbearer.client.secret=hush", "DB_PASSWORD=hush", "export AWS_SECRET_ACCESS_KEY=hush/x+y", `declare -x API_KEY="hush"`,
	"STRIPE_KEY=hush", "2CIENVVAR      PGPASSWORD=hush", "DB_PASS=hush", "GITHUB_TOKEN=hush", "KAFKA_SASL_JAAS_CONFIG=hush",
	"- name: DB_PASSWORD\n  value: hush",
	"java -Djavax.net.ssl.trustStorePassword=hush -jar app.jar", "app --db-password hush --port 1", "app --token=hush", "keytool -storepass hush",
	"curl -s -u admin:hush http://app/actuator", "mysql -u root -phush shop", "sshpass -p hush ssh app-1", "redis-cli -h x -a hush",
	"[zk: zk1:2181(CONNECTED) 0] addauth digest ops:hush", "lagmortem ingest --zookeeper-auth ops:hush",
	"ERROR cannot reach mongodb://shop:hush@db-1:27017/shop", "postgres://shop:hush@hush@db/x", "redis://:hush@cache:6379", "amqp://u:hu/hush@mq/",
	"jdbc:postgresql://db/shop?user=shop&password=hush&ssl=true", "jdbc:sqlserver://db;user=sa;password=hush;", "jdbc:oracle:thin:shop/hush@db:1521",
	"shop:hush@tcp(db:3306)/shop", "GET /v1/orders?access_token=hush", "https://x.blob.core.windows.net/c?sv=1&sig=hush",
	"Endpoint=sb://x/;SharedAccessKeyName=a;SharedAccessKey=hush=",
	"Authorization: Bearer hush", "sent [Authorization:\"Basic aHVzaDpodXNoQ2hush==\"]", "using Bearer hush0123456789", "Cookie: a=1; session=hush",
	"token eyJhbGciOiJIUzI1NiJ9.eyJodXNoIjoxfQ.hush", "key ghp_hush0123456789abcdefghij", "https://hooks.slack.com/services/T0/B0/hush",
	`{"user":"a","password":"hush \" hush"}`, `{"log":"got {\"apiKey\":\"hush\"}"}`, `  "client_secret": "hush",`, `{'sasl.password': 'hush'}`,
	`"db.password":{"value":"hush"}`, "<password>hush</password>", "Config(user=a, password=hush, port=1)", "secret => hush", "login failed, password: hush",
	"-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\n\nMIIEhush+/\nhush==\n-----END RSA PRIVATE KEY-----",
	"ssl.keystore.key=-----BEGIN PRIVATE KEY----- \\\nMIIEhush \\\n-----END PRIVATE KEY-----",
	`{"pem":"-----BEGIN PRIVATE KEY-----\nMIIEhush\n-----END PRIVATE KEY-----\n"}`,
	"app-1 | -----BEGIN PRIVATE KEY-----\napp-1 | hush" + strings.Repeat("A", 60) + "\napp-1 | hush=\napp-1 | -----END PRIVATE KEY-----",
	"-----BEGIN OPENSSH PRIVATE KEY-----\nb3BlbnNzaChush",

	// Behind another name that looks like a secret's.
	"got {auth=1,password=hush}", "got token=7;secret=hush", "failed auth: token = hush", "with credentials: {password: hush}",
	"got credentials: Login(password: hush)", "password=12,hush",
	// Other separators.
	"using password= hush", "Map(password -> hush)", "set password := hush", "to /login?next=password%3Dhush", `{"m":"password\u003dhush"}`,
	"login with password 'hush'", "CREATE USER a IDENTIFIED BY 'hush'", "登录失败，密码：hush",
	// Other quotes and wrappers.
	"got password=b'hush hush'", `got password=Some("hush hush")`, `{"X-Api-Key":["hush"]}`, "got password=ab'hush",
	`{"log":"{\"m\":\"{\\\"password\\\":\\\"hush hush\\\"}\"}"}`, `1,"{""password"":""hush hush""}"`, "got {Authorization=[Token hush]}",
	`<property name="password" value="hush"/>`, "<name>db.password</name><value>hush</value>", `<wsse:Password Type="text">hush</wsse:Password>`,
	// Other names and places.
	"got dbPass=hush", "DBPASS=hush", "db.pw=hush", "jwt.key=hush", "Ocp-Apim-Subscription-Key: hush", "docker login -u ops -p hush registry",
	"postgres://shop:hush@${DB_HOST}/shop", "postgres://shop:hush@/shop", `{"url":"postgres:\/\/shop:hush@db"}`,
	"SECRET_KEY_BASE=hush", "GET https://maps.example.com/v1?q=a&key=hush failed", "GET /cart;jsessionid=hush?x=1", "GET /cb?code=hush",
	"Picked up JAVA_TOOL_OPTIONS: -Xmx1g -Dodd=hush -javaagent:/a.jar=hush", `args [-Dodd="hush hush", -Xss1m]`,
	// In a record's headers.
	"RecordHeader(key = Authorization, value = [104, 117, hush])", "headers=[('x-api-key', b'hush hush')]", "{Key:auth-token Value:[hush 101]}",
	"headers: {Key: authorization, Value: Token hush}",
	// In lists.
	"\"api_keys\": [\n  \"hush\",\n  \"hush\"\n],", `{"passwords":["hush","hush"],"n":1}`, "secrets=[hush, hush]",
	`{"log":"{\"apiKeys\": [\n \"hush\",\n \"hush\"\n]}"}`, "app-1 | got \"secrets\": [\"hush\",\napp-1 |   \"hush\"]",
	// A key without its first line.
	keyLine + "\n" + keyLine + "\nhushAQ==\n-----END PRIVATE KEY-----", "app-1 | " + keyLine + "\napp-1 | hush",
	`bad key "` + keyLine + `\n` + keyLine + `\nhush"`, "bad key " + keyLine + " " + keyLine + " hushAQ==",
	// Personal data.
	"no user hush@example.com.", `{"to":"a.hush+x@mail.example.co.uk"}`, "GET /users?mail=hush%40example.com", "Order(email=hush@example.org, n=1)",
}

var keyLine = strings.Repeat("hushQ7XA", 8)

func TestVendorsTokensAreRemoved(t *testing.T) {
	const random = "Ab3dEf6hIj9lMn2pQr5tUv8xYz1bCd4fGh7j"
	for start, rest := range map[string]string{
		"hvs.": random, "npm_": random, "hf_": random, "whsec_": random, "glsa_": random, "xapp-": "1-" + random, "sk-ant-": "api03-a_" + random,
		"SG.": random + "." + random, "dapi": strings.Repeat("0f", 16), "ya29.": random, "cflt": random, "AKIA": strings.Repeat("Q7", 8),
		"https://discord.com/api/webhooks/": "1/" + random,
	} {
		if got := New(nil).Text("refused " + start + rest + " twice"); strings.Contains(got, rest[len(rest)-8:]) || !strings.HasSuffix(got, " twice") {
			t.Errorf("%s: %s", start, got)
		}
	}
}

// Of the ten last digits of a card number, and of the 97 check digits of an IBAN, just one is right.
func TestCardsAndIBANsAreToldByTheirCheckDigits(t *testing.T) {
	for pattern, right := range map[string]int{
		"card 411111111111111%d declined": 1, "pan=5555-5555-5555-444%d,": 4, "3782 822463 1000%d 12/29": 5, "GET /cards/601111111111111%d": 7,
		"to DE%d370400440532013000 failed": 89, "iban: GB%d WEST 1234 5698 7654 32 EUR": 82, `{"iban":"NO%d86011117947"}`: 93,
	} {
		first, last := 0, 9
		if right > last {
			first, last = 10, 99
		}
		for check := first; check <= last; check++ {
			text := fmt.Sprintf(pattern, check)
			if got := New(nil).Text(text); (got != text) != (check == right) || got != text && longNumber.MatchString(got) {
				t.Errorf("%q became %q", text, got)
			}
		}
	}
	if got := New(nil).Text(`{"card":` + validCard + `,"m":"{\"card\":` + validCard + `}"}`); !json.Valid([]byte(got)) || longNumber.MatchString(got) {
		t.Errorf("JSON became %s", got)
	}
}

var (
	longNumber = regexp.MustCompile(`\d{4}`)
	validCard  = "4" + strings.Repeat("1", 15)
)

func TestTimesAreNeverTakenForCards(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		at := time.Unix(1e9+random.Int64N(1e9), random.Int64N(1e9))
		text := fmt.Sprintf("at=%d, %d, %d, %s", at.UnixMilli(), at.UnixMicro(), at.UnixNano(), at.Format("20060102150405, 2006-01-02 1504"))
		if got := New(nil).Text(text); got != text {
			t.Fatalf("%q became %q", text, got)
		}
	}
}

func TestSecretsAreRemoved(t *testing.T) {
	const below = "max.poll.records = 500"
	for _, secret := range secrets {
		r := New(nil)
		text := "above\n" + secret + "\n" + below
		got := r.Text(text)
		if strings.Contains(got, "hush") || r.total() == 0 {
			t.Errorf("left in: %q", got)
		}
		if !strings.HasPrefix(got, "above\n") || !strings.HasSuffix(got, "\n"+below) || strings.Count(got, "\n") != strings.Count(text, "\n") {
			t.Errorf("other lines changed: %q", got)
		}
		if again := New(nil); again.Text(got) != got || again.total() > 0 {
			t.Errorf("a second pass changed or counted %q", got)
		}
	}
}

func TestEvidenceIsLeftAlone(t *testing.T) {
	for _, text := range []string{
		"\tssl.key.password = null", "\tsasl.jaas.config = [hidden]", "password: ${DB_PASSWORD}", "\tsasl.oauthbearer.token.endpoint.url = null",
		"\tkey.deserializer = class org.apache.kafka.common.serialization.StringDeserializer", "\tsasl.login.refresh.window.factor = 0.8",
		"\tat com.example.TokenStore.findPassword(TokenStore.java:42)", "group.id=token-service", "auth-token:0:1500", "auth-token:0,1;other:0",
		"[Consumer clientId=consumer-auth-1, groupId=auth] Adding newly assigned partitions: password-resets-0, token-1",
		"Committed offsets {secret-0=OffsetAndMetadata{offset=5}}", `{"version":1,"subscription":{"auth-token":8}}`,
		"Topic: api-token\tPartitionCount: 2", "handled key=order-17 in 700 ms", "ops@app-1:~$ curl http://app-1:8080/actuator/threaddump",
		"\"kafka-coordinator-heartbeat-thread | auth\" #31 daemon prio=5", "\t- locked <0x00000000d7338608> (a com.example.Token)",
		"Basic authentication failed", "Authentication failed: Invalid username or password", "jdbc:postgresql://db:5432/shop user ops",
		"org.apache.kafka.common.errors.GroupAuthorizationException: Not authorized to access group: orders",
		"billing  auth-token  0  1200  1500  300  app-1-5f0c2a1e-7b3d-4c9a-8e21-0d6f4b7a9c13 /192.0.2.11  app-1",
		`{"message":"values: \n\tssl.key.password = null\n\tssl.protocol = TLS"}`,
		`{"auth-token":8,"orders":1}`, "Map(auth-token -> 8)", `{"password":"","user":""}`, "Topic 'api-token' is not present", "the compass: north",
		"Notifying group user-auth: rebalance is due", "bypass=1 compass: north", "Sending RequestHeader(apiKey=HEARTBEAT, apiVersion=4) with auth",
		"offset=" + validCard, "orders-0@" + validCard, "orders 0 " + validCard + " 5", "rate 0." + validCard, "g t 0 4111 1111 1111 1111",
		"member app-1-5f0c2a1e-4111-1111-1111-111111111111", "java.lang.Object@1a2b.", "java.base@17.0.15/java.lang.Thread.run",
		"ops@app-1.example.com:~$ date", "[ops@app-1.example.com logs]$ date", "ops@app-1.example.com logs % date", "4242@app-1.example.com",
		"pay@app.example.com (github.com/segmentio/kafka-go)", "[Consumer clientId=pay@app.example.com, groupId=pay]", "worker@a.service: Main process exited",
		"g t 0 1 2 1 pay@app.example.com-5f0c2a1e /192.0.2.11 pay@app.example.com", "postgres://shop@db.example.com", "sarama@v1.43.0/consumer.go:12",
		"Error sending fetch request (sessionId=1843927, epoch=4)", "sessionid = 0x1000a2b3c4d0001", `{"user-auth":[0,1,2]}`, `"user-auth":[{"owner":"app-1"}]`,
		"AbstractAnnotationConfigDispatcherServletInitializerFactoryBean2Adapter", "sha256:" + strings.Repeat("0f3a", 16), "-Xmx1g -XX:+UseZGC",
	} {
		if got := New(nil).Text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestPatternsAreAddedAndCounted(t *testing.T) {
	r := New([]*regexp.Regexp{regexp.MustCompile(`card \d+`), regexp.MustCompile(`x*`)})
	if got := r.Text("paid by card 4111, card 5500\npassword=a"); got != "paid by REDACTED, REDACTED\npassword=REDACTED" {
		t.Errorf("got %q", got)
	}
	if r.Counts[custom] != 2 || r.Counts[namedSecret] != 1 {
		t.Errorf("counts: %v", r.Counts)
	}
}

func TestJSONKeepsItsFieldNamesAndTimes(t *testing.T) {
	const line = `{"at":"2026-03-14T09:30:05Z","2026":"order 2026","n":2026}`
	if got := New([]*regexp.Regexp{regexp.MustCompile(`2026`)}).JSON(line); got != strings.Replace(line, "order 2026", "order REDACTED", 1) {
		t.Errorf("JSON became %s", got)
	}
}

func TestJSONCleansKeysThatAreNames(t *testing.T) {
	const line = `{"assigned":{"acme":[0],"b":[1]},"Threads":{"acme":2},"Ignored":{"acme.group":{"Value":"acme"}},"acme":1}`
	want := strings.Replace(line, "acme", "REDACTED", 4)
	if got := New([]*regexp.Regexp{regexp.MustCompile(`acme`)}).JSON(line); got != want {
		t.Errorf("JSON became %s", got)
	}
}

func FuzzText(f *testing.F) {
	for _, secret := range secrets {
		f.Add(secret)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := New(nil).Text(text); strings.Count(got, "\n") != strings.Count(text, "\n") {
			t.Fatalf("the number of lines changed: %q", got)
		}
	})
}
