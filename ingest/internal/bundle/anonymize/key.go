package anonymize

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/lagmortem/lagmortem/internal/safefile"
)

const keyHeader = "# The key of lagmortem's --anonymize, and the names that it has replaced. Do not share this file.\n"

// Key gives each name its stand-in. Its file lists the pairs, for the user to look up.
type Key struct {
	path     string
	secret   []byte
	standIns map[string]string // by real name
	issued   map[string]bool
}

// OpenKey reads a key file, or creates one.
func OpenKey(path string) (*Key, error) {
	key := &Key{path: path, standIns: map[string]string{}, issued: map[string]bool{}}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		key.secret = make([]byte, sha256.Size)
		rand.Read(key.secret)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return nil, err
		}
		return key, key.save()
	}
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		first, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		if name, err := strconv.Unquote(rest); err == nil {
			key.standIns[name], key.issued[first] = first, true
		} else if first == "key" {
			key.secret, _ = hex.DecodeString(rest)
		}
	}
	if len(key.secret) != sha256.Size {
		return nil, fmt.Errorf("%s is not a lagmortem key file; name a file that does not exist yet to have one made", path)
	}
	return key, nil
}

func (k *Key) save() error {
	var lines []string
	for name, standIn := range k.standIns {
		lines = append(lines, standIn+" "+strconv.Quote(name)+"\n")
	}
	slices.Sort(lines)
	output := safefile.Bytes(k.path, []byte(keyHeader+"key "+hex.EncodeToString(k.secret)+"\n"+strings.Join(lines, "")))
	output.Private = true
	return safefile.Write(output)
}

// Remember adds the names that were replaced to the key file. A file that can't
// be written still serves, as the stand-ins follow from the key alone.
func (k *Key) Remember() { _ = k.save() }

func (k *Key) sum(text string) []byte {
	mac := hmac.New(sha256.New, k.secret)
	mac.Write([]byte(text))
	return mac.Sum(nil)
}

// fingerprint tells one key from another, and gives nothing away.
func (k *Key) fingerprint() string { return hex.EncodeToString(k.sum("\x00fingerprint")[:6]) }

// kind is the first word of a stand-in. A name that is of two kinds gets the
// earlier one, as free text does not say which is meant.
type kind int

const (
	addressKind kind = iota
	hostKind
	groupKind
	topicKind
	clientKind
	domainKind
	fileKind
)

var prefixes = map[kind]string{
	hostKind: "host", groupKind: "group", topicKind: "topic", clientKind: "client", domainKind: "domain", fileKind: "file",
}

func (k *Key) standIn(of kind, name string) string {
	if k.issued[name] {
		return name // anonymized before
	}
	for attempt := 0; k.standIns[name] == ""; attempt++ {
		if candidate := spell(of, name, k.sum(strconv.Itoa(attempt)+" "+name)); !k.issued[candidate] {
			k.standIns[name], k.issued[candidate] = candidate, true
		}
	}
	return k.standIns[name]
}

// spell uses letters only, so that no stand-in seems to end in a partition's or a thread's number.
func spell(of kind, name string, sum []byte) string {
	if of == addressKind && strings.Contains(name, ":") {
		return netip.AddrFrom16([16]byte(append([]byte{0xfd}, sum[:15]...))).String()
	}
	if of == addressKind {
		return netip.AddrFrom4([4]byte{10, sum[0], sum[1], sum[2]%254 + 1}).String()
	}
	const consonants, vowels = "bdfgjklmnprstvz", "aeiou"
	word := prefixes[of] + "-"
	for i := 0; i < 8; i += 2 {
		word += string(consonants[int(sum[i])%len(consonants)]) + string(vowels[int(sum[i+1])%len(vowels)])
	}
	return word
}
