package webpage

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"strings"
)

var (
	//go:embed report.js
	scriptFile string
	// A browser hashes the script with plain newlines, whatever a checkout made of them.
	script = strings.ReplaceAll(scriptFile, "\r\n", "\n")
)

// policy allows the one script, by its hash, and no request.
func policy() template.HTML {
	hash := sha256.Sum256([]byte(script))
	return template.HTML(`<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'sha256-` +
		base64.StdEncoding.EncodeToString(hash[:]) + `'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'">`)
}
