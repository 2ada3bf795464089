package redact

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// The kinds of secret, as the manifest counts them.
const (
	privateKey  = "private keys"
	jaas        = "JAAS settings"
	namedSecret = "passwords, tokens and keys"
	urlPassword = "passwords in URLs"
	token       = "tokens"
	encoded     = "long base64 values"
	jvmOption   = "values of JVM options"
	email       = "e-mail addresses"
	card        = "card numbers"
	iban        = "IBANs"
	custom      = "matches of --redact"
)

// secretKey matches a name that ends in a word for a secret. A word in the
// middle is not enough: token-events-0 is a partition, and TokenStore.java a file.
const secretKey = `[\w.-]*?(?:passw(?:or)?ds?|passphrase|pwd|[._-]pw|(?:\b|_|store|key|db)pass|(?-i:[a-z]Pass)|密码|` +
	`secrets?|token|credentials?|(?:` + keyPurpose + `)[._-]?keys?|(?-i:[A-Z]_KEY)|` +
	`authorization|(?:\b|_)auth|user[._-]?info|cookie|signature|\bsig|connection[._-]?string)` +
	`(?:[._-]?(?:` + keySuffix + `)|_?\d)?`

// keyPurpose tells a secret key from a record's or a map's.
const keyPurpose = `api|access|account|secret|private|shared|signing|encryption|license|master|app|auth|keystore|ssl|client|` +
	`subscription|jwt|hmac|aes|sign|cipher|crypto|webhook|admin|service`

// keySuffix may follow the word for a secret.
const keySuffix = `id|value|pem|base64|base|b64|hash|prod|old|new|data`

// separator closes a name's quotes and leads to its value. Gson writes = as \u003d, and a URL as %3D.
const separator = `(?:\\*["']){0,2}\]?\s*(?:=>|:=|->|[=:：]|\\u003d|%3D)\s*`

// value is quoted, perhaps inside Some(…), […] or Python's b'…', or else runs to the next space, quote or escaped line end.
const value = `(?:(?:[\w.]*[(\[]|[bu])?(?:` + quotedValue + `)|((?:[^\s"'\\]|\\[^"\sn]|\\n\w|\b'\b)+))`

// quotedValue has the doubled quotes of CSV, plain ones, or those of JSON inside a JSON string. Its end may be cut off.
const quotedValue = `""([^"\s,}\]][^"]*)""|"((?:[^"\\]|\\.)*)"?|'([^']*)'?|\\+"(.*?)(?:\\+"|$)`

// rule removes whichever group of its pattern matched.
type rule struct {
	kind    string
	hints   hints
	pattern *regexp.Regexp
}

var secretWords = anyEnding(
	"pass", "password", "passwd", "passphrase", "pwd", ".pw", "_pw", "-pw", "密码", "secret", "token", "credential", "key",
	"auth", "authorization", "userinfo", "user.info", "user_info", "user-info", "cookie", "sig", "signature",
	"connectionstring", "connection.string", "connection_string", "connection-string")

// vendorTokens maps how a vendor's tokens start to what follows.
var vendorTokens = map[string]string{
	"eyJ":                        `[\w-]{8,}\.[\w-]+\.[\w-]*`, // a JWT
	"AKIA ASIA":                  `[A-Z\d]{16}`,
	"sk_live_ sk_test_ rk_live_": `\w{10,}`,
	"xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp-": `[\w-]{10,}`,
	"sk-":                       `(?:(?:ant|proj|svcacct)-[\w-]{20,}|(?:\w+-)?[A-Za-z\d]{20,})`,
	"SG.":                       `[\w-]{16,}\.[\w-]{16,}`,
	"dt0c01.":                   `\w{20,}\.\w{20,}`,
	"dapi key-":                 `[\da-f]{32}`,
	"hf_ npm_ cflt":             `[A-Za-z\d+/]{30,}`,
	"AIza ATATT pypi-AgE ya29.": `[\w.=-]{30,}`,
	"ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ whsec_ dop_v1_ shpat_ shpss_ glsa_ glc_ lin_api_ sntrys_ pul-":    `\w{20,}=*`,
	"glpat- glrt- gldt- hvs. hvb. hvr. GOCSPX- dckr_pat_ NRAK- PMAK- sq0atp- sq0csp- AVNS_ AGE-SECRET-KEY-": `[\w-]{16,}`,
}

func vendorRule() rule {
	var starts, patterns []string
	for _, listed := range slices.Sorted(maps.Keys(vendorTokens)) {
		starts = append(starts, strings.Fields(strings.ToLower(listed))...)
		patterns = append(patterns, `(?:`+strings.ReplaceAll(regexp.QuoteMeta(listed), " ", "|")+`)`+vendorTokens[listed])
	}
	return rule{token, anyOf(starts...), regexp.MustCompile(`\b(` + strings.Join(patterns, "|") + `)`)}
}

var (
	keyWords   = anyOf("private key")
	loginWords = anyOf("loginmodule")
	jaasWords  = anyOf("jaas")
	escapedAt  = anyOf("%40", `\u0040`)
)

var rules = []rule{
	{privateKey, keyWords, regexp.MustCompile(`(` + keyStart + `.*?` + keyEnd + `)`)},
	{jaas, loginWords, regexp.MustCompile(`LoginModule\s+(?i:required|requisite|sufficient|optional)\s+(\w.*["'\w]\s*;)`)},
	// https://user:secret@host, jdbc:oracle:thin:user/secret@host, user:secret@tcp(host)
	{urlPassword, atSign, regexp.MustCompile(`:\\?/\\?/[^\s:/"]*:([^\s"]+)@|://([\w-]{20,})@|:thin:\w+/(\S+)@|\w:(\S+)@tcp\(`)},
	{token, anyOf("bearer", "basic"), regexp.MustCompile(
		`\b(?:[Bb]earer|Basic) +([\w.~+/-]*[\dA-Z=_][\w.~+/=-]{7,}|[\w.~+/-]{7,}[\dA-Z=_][\w.~+/=-]*)`)},
	vendorRule(),
	{token, anyOf("hooks.slack", "/webhook", "telegram.org"), regexp.MustCompile(
		`(?:hooks\.slack\.com/\w+|discord(?:app)?\.com/api/webhooks|office\.com/webhook\w*)/([\w/@-]+)|telegram\.org/bot([\w:-]+)`)},
	// ?key=x and ;jsessionid=x. Outside a URL, a key is a record's and a session id is Kafka's.
	{token, anyOf("?key", "&key", "?code=", "&code=", "?sid=", "&sid=", "?sess", "&sess", "jsessionid", "phpsessid", "ticket="), regexp.MustCompile(
		`(?i)(?:[?&](?:key|code|sid|session(?:_?id)?|ticket)|jsessionid|phpsessid)=([^\s&;?#"'\\)\],]+)`)},
	// RecordHeader(key = Authorization, value = [66, 101]), {Key:authorization Value:[66 101]}, ('authorization', b'x')
	{namedSecret, secretWords, regexp.MustCompile(`(?i)\bkey ?[=:] ?["']?` + secretKey + `["']?,? +value ?[=:] ?` +
		`(?:\[([^\]]*)|b?'([^']*)|"([^"]*)|([^)},]+))|\(['"]` + secretKey + `['"], *b?(?:'([^']*)|"([^"]*))`)},
	// No reader uses a system property or an agent's options, and they may have any name.
	{jvmOption, anyOf(" -d", `"-d`, "'-d", "[-d", "=-d", ",-d", "-javaagent"), regexp.MustCompile(
		`(?:[\s"'\[=,]-D[\w.-]+|-javaagent:[^\s=]+)=` + value)},
	{namedSecret, anyOf("authorization", "cookie"), regexp.MustCompile(
		`(?i)\b(?:authorization|cookie): +([^"']*[^"'\s])|\bauthorization ?[=:] ?\[?((?:basic|bearer|token|apikey) +[^\s"']+)`)},
	// password=x, "token": "x", -Dssl.key.password=x
	{namedSecret, secretWords, regexp.MustCompile(`(?i)` + secretKey + separator + value)},
	// --password x
	{namedSecret, secretWords, regexp.MustCompile(`(?i)(?:^|\s)--?` + secretKey + ` +` + value)},
	// with password 'x'
	{namedSecret, anyOf("password ", "identified by"), regexp.MustCompile(
		`(?i)\b(?:password|identified by) +(?:'([^'\s,}][^']*)'|"([^"\s,}][^"]*)")`)},
	// <password>x</password>, <name>password</name><value>x</value>
	{namedSecret, secretWords, regexp.MustCompile(
		`(?i)<(?:\w+:)?` + secretKey + `(?: [^<>]*)?>([^<]+)</|>` + secretKey + `</name>\s*<value>([^<]+)`)},
	// {"name": "password", "value": "x"}, <property name="password" value="x"/>
	{namedSecret, secretWords, regexp.MustCompile(`(?i)"` + secretKey + `"(?:\s*[,:]\s*\{?\s*"value"\s*:\s*| +value=)` + value)},
	{namedSecret, anyOf("curl", "mysql", "sshpass", "redis-cli", "mongo", "docker login", "digest"), regexp.MustCompile(
		`\bcurl\b.* (?:-u|--user) *["']?[^\s:]+:([^\s"']+)|\b(?:mysql\w*|mongo\w*|sshpass|docker login)(?: .*)? -p ?` + value +
			`|\bredis-cli\b.* -a +` + value + `|\bdigest[ :][^\s:]+:(\S+)`)},
}

const (
	keyStart = `-----BEGIN [A-Z\d ]*PRIVATE KEY[A-Z ]*-----`
	keyEnd   = `-----END [A-Z\d ]*PRIVATE KEY[A-Z ]*-----`
)

var (
	keyStartPattern = regexp.MustCompile(keyStart)
	keyEndPattern   = regexp.MustCompile(keyEnd)
	keyBody         = regexp.MustCompile(`^\s*(?:[A-Za-z\d+/=]*(?:\\n)? ?\\?|(?:Proc-Type|DEK-Info):.*)$`)

	// setting is a whole line of a properties, YAML or environment file, whose value may hold spaces.
	setting = regexp.MustCompile(`(?i)^(\s*(?:[#!]\s*|- +|export |set |declare -x )?["']?\[?(?:` + secretKey + `|([\w.-]*jaas[._-]config))` +
		`\]?["']?(?:\s*=\s*|\s*:(?:\s+|$)))(.*)$`)
	// spacedSetting is the properties form without a separator: ssl.key.password secret
	spacedSetting = regexp.MustCompile(`(?i)^(\s*(?:\w+\.)+(?:password|secret|(jaas\.config))\s+)([^=:\s].*)$`)
	// A Kubernetes environment variable has its name on one line and its value on the next.
	secretName = regexp.MustCompile(`(?i)^[\s-]*"?name"?: *"?(?:` + secretKey + `|\w*jaas_config)"?,?$`)
	nameValue  = regexp.MustCompile(`^(\s*"?value"?: *)()(.*)$`)

	jaasStart  = regexp.MustCompile(`LoginModule\s+(?i:required|requisite|sufficient|optional)\b[^;]*$`)
	jaasOption = regexp.MustCompile(`\w+\s*=\s*` + value)

	kafkaNoun    = regexp.MustCompile(`(?i)(?:group|topic|partition) ['"]?$`)
	nameAndColon = regexp.MustCompile(`^[\w.-]+['"]?: `)

	// harmless values are placeholders, switches and the small numbers that follow a topic's name: auth-token:0,1;orders:0
	harmless = regexp.MustCompile(`(?i)^(?:["']?(?:` + mark + `|null|none|true|false|\[hidden\]|\*+|\$\{[\w.-]+\}|\$[A-Z_]+|)["']?[,;)\]}]*|` +
		`\d{1,3}(?:[,;:})\]](?:[\w.-]+:\d|[\d,;:})\]])*)?|\{|\[(?:(?:\d{1,3}\b|` + mark + `),?)*\{?[\]},;)]*)$`)
)
