package redact

import "regexp"

// The kinds of secret, as the manifest counts them.
const (
	privateKey  = "private keys"
	jaas        = "JAAS settings"
	namedSecret = "passwords, tokens and keys"
	urlPassword = "passwords in URLs"
	token       = "tokens"
	custom      = "matches of --redact"
)

// secretKey matches a name that ends in a word for a secret. A word in the
// middle is not enough: token-events-0 is a partition, and TokenStore.java a file.
const secretKey = `[\w.-]*?(?:passw(?:or)?ds?|passphrase|pwd|[._-]pw|(?:\b|_|store|key|db)pass|(?-i:[a-z]Pass)|密码|` +
	`secrets?|token|credentials?|(?:` + keyPurpose + `)[._-]?key|(?-i:[A-Z]_KEY)|` +
	`authorization|(?:\b|_)auth|user[._-]?info|cookie|signature|\bsig|connection[._-]?string)` +
	`(?:[._-]?(?:` + keySuffix + `)|_?\d)?`

// keyPurpose tells a secret key from a record's or a map's.
const keyPurpose = `api|access|account|secret|private|shared|signing|encryption|license|master|app|auth|keystore|ssl|client|` +
	`subscription|jwt|hmac|aes`

// keySuffix may follow the word for a secret.
const keySuffix = `id|value|pem|base64|b64|hash|prod|old|new|data`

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

var tokenPrefixes = anyOf(
	"eyj", "akia", "asia", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat", "xox", "sk_", "sk-", "glpat-", "aiza", "hooks.slack")

var (
	keyWords   = anyOf("private key")
	loginWords = anyOf("loginmodule")
	jaasWords  = anyOf("jaas")
)

var rules = []rule{
	{privateKey, keyWords, regexp.MustCompile(`(` + keyStart + `.*?` + keyEnd + `)`)},
	{jaas, loginWords, regexp.MustCompile(`LoginModule\s+(?i:required|requisite|sufficient|optional)\s+(\w.*["'\w]\s*;)`)},
	// https://user:secret@host, jdbc:oracle:thin:user/secret@host, user:secret@tcp(host)
	{urlPassword, atSign, regexp.MustCompile(`:\\?/\\?/[^\s:/"]*:([^\s"]+)@|://([\w-]{20,})@|:thin:\w+/(\S+)@|\w:(\S+)@tcp\(`)},
	{token, anyOf("bearer", "basic"), regexp.MustCompile(
		`\b(?:[Bb]earer|Basic) +([\w.~+/-]*[\dA-Z=_][\w.~+/=-]{7,}|[\w.~+/-]{7,}[\dA-Z=_][\w.~+/=-]*)`)},
	{token, tokenPrefixes, regexp.MustCompile(
		`\b(eyJ[\w-]{8,}\.[\w-]+\.[\w-]*|(?:AKIA|ASIA)[A-Z\d]{16}|gh[pousr]_\w{20,}|github_pat_\w{20,}|xox[a-z]-[\w-]{10,}|` +
			`sk_(?:live|test)_\w{10,}|sk-(?:\w+-)?[A-Za-z\d]{20,}|glpat-[\w-]{16,}|AIza[\w-]{30,})|hooks\.slack\.com/services/([\w/]+)`)},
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
		`\d{1,3}(?:[,;:})\]](?:[\w.-]+:\d|[\d,;:})\]])*)?|[{\[])$`)
)
