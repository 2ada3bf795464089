package bundle

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/packed"
)

const (
	manifestName = "manifest.json"
	readmeName   = "README.txt"
	entryFolder  = "evidence"
	toolName     = "lagmortem"
)

// manifest is manifest.json.
type manifest struct {
	Tool        string `json:"tool"`
	Format      int    `json:"format"`
	ToolVersion string `json:"tool_version"`
	// SHA256 is of the manifest itself, with this value set to blankSum.
	SHA256 string `json:"sha256"`
	Bundle
	Entries []storedEntry `json:"entries"`
}

type storedEntry struct {
	Path string `json:"path"`
	Entry
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

var blankSum = strings.Repeat("0", 2*sha256.Size)

func checksum(data packed.Text) string {
	hash := sha256.New()
	_, _ = data.WriteTo(hash) // a hash does not fail
	return hex.EncodeToString(hash.Sum(nil))
}

func (m manifest) marshal() (string, error) {
	m.SHA256 = blankSum
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(m); err != nil {
		return "", err
	}
	return strings.Replace(text.String(), blankSum, checksum(packed.Of(text.String())), 1), nil
}

func parseManifest(text string) (manifest, error) {
	var m manifest
	// A newer format may give a field another type, so its number counts even if the rest fails.
	err := json.Unmarshal([]byte(text), &m)
	switch {
	case m.Format > newestFormat:
		return m, fmt.Errorf("the bundle has format %d, from lagmortem %s, and this version reads up to %d; use a newer lagmortem",
			m.Format, m.ToolVersion, newestFormat)
	case err != nil:
		return m, fmt.Errorf("%s is damaged: %w", manifestName, err)
	case m.SHA256 != checksum(packed.Of(strings.Replace(text, m.SHA256, blankSum, 1))):
		return m, errors.New(manifestName + changed)
	}
	return m, nil
}

const changed = " was changed after the bundle was written: its SHA-256 does not match"
