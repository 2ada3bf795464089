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
const secretKey = `[\w.-]*?(?:passw(?:or)?ds?|passphrase|pwd|(?:\b|_|store|key)pass|secrets?|token|credentials?|` +
	`(?:api|access|account|secret|private|shared|signing|encryption|license|master|app|auth|keystore|ssl|client)[._-]?key|(?-i:[A-Z]_KEY)|` +
	`authorization|(?:\b|_)auth|user[._-]?info|cookie|signature|\bsig|connection[._-]?string)` +
	`(?:[._-]?(?:` + keySuffix + `)|_?\d)?`

// keySuffix may follow the word for a secret.
const keySuffix = `id|value|pem|base64|b64|hash|prod|old|new|data`

// value is quoted, quoted inside a JSON string, or runs to the next space or quote.
const value = `(?:"((?:[^"\\]|\\.)*)"?|'([^']*)'?|\\"(.*?)(?:\\"|$)|((?:[^\s"'\\]|\\[^"\s])+))`

// rule removes whichever group of its pattern matched.
type rule struct {
	kind    string
	hints   hints
	pattern *regexp.Regexp
}

var secretWords = anyEnding("pass", "password", "passwd", "passphrase", "pwd", "secret", "token", "credential", "key", "auth", "authorization",
	"userinfo", "user.info", "user_info", "user-info", "cookie", "sig", "signature",
	"connectionstring", "connection.string", "connection_string", "connection-string")

var (
	keyWords   = anyOf("private key")
	loginWords = anyOf("loginmodule")
	jaasWords  = anyOf("jaas")
)

var rules = []rule{
	{privateKey, keyWords, regexp.MustCompile(`(` + keyStart + `.*?` + keyEnd + `)`)},
	{jaas, loginWords, regexp.MustCompile(`LoginModule\s+(?i:required|requisite|sufficient|optional)\s+(\w.*["'\w]\s*;)`)},
	// https://user:secret@host, jdbc:oracle:thin:user/secret@host, user:secret@tcp(host)
	{urlPassword, atSign, regexp.MustCompile(`://[^\s:/"]*:([^\s"]+)@[\w\[]|://([\w-]{20,})@|:thin:\w+/(\S+)@|\w:(\S+)@tcp\(`)},
	{token, anyOf("bearer", "basic"), regexp.MustCompile(`\b(?:[Bb]earer|Basic) +([\w.~+/-]*[\dA-Z=_][\w.~+/=-]{7,}|[\w.~+/-]{7,}[\dA-Z=_][\w.~+/=-]*)`)},
	{token, anyOf("eyj", "akia", "asia", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat", "xox", "sk_", "sk-", "glpat-", "aiza", "hooks.slack"), regexp.MustCompile(
		`\b(eyJ[\w-]{8,}\.[\w-]+\.[\w-]*|(?:AKIA|ASIA)[A-Z\d]{16}|gh[pousr]_\w{20,}|github_pat_\w{20,}|xox[a-z]-[\w-]{10,}|` +
			`sk_(?:live|test)_\w{10,}|sk-(?:\w+-)?[A-Za-z\d]{20,}|glpat-[\w-]{16,}|AIza[\w-]{30,})|hooks\.slack\.com/services/([\w/]+)`)},
	{namedSecret, anyOf("authorization", "cookie"), regexp.MustCompile(`(?i)\b(?:authorization|cookie): +([^"']*[^"'\s])`)},
	// password=x, "token": "x", -Dssl.key.password=x
	{namedSecret, secretWords, regexp.MustCompile(`(?i)` + secretKey + `(?:\\?["'])?\]?(?: ?=> ?| = |=|\s*:\s*| +=\s*)` + value)},
	// --password x
	{namedSecret, secretWords, regexp.MustCompile(`(?i)(?:^|\s)--?` + secretKey + ` +` + value)},
	{namedSecret, secretWords, regexp.MustCompile(`(?i)<` + secretKey + `>([^<]+)</|"` + secretKey + `"\s*[,:]\s*\{?\s*"value"\s*:\s*` + value)},
	{namedSecret, anyOf("curl", "mysql", "sshpass", "redis-cli", "mongo", "digest"), regexp.MustCompile(
		`\bcurl\b.* (?:-u|--user) *["']?[^\s:]+:([^\s"']+)|\b(?:mysql\w*|mongo\w*|sshpass)(?: .*)? -p ?` + value +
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

	// harmless values are placeholders, switches and the small numbers that follow a topic's name.
	harmless = regexp.MustCompile(`(?i)^(?:["']?(?:` + Mark + `|null|none|true|false|\[hidden\]|\*+|\$\{[\w.-]+\}|\$[A-Z_]+|)["']?[,;)\]}]*|` +
		`\d{1,3}(?:[,;:}].*)?|[{\[])$`)
)
