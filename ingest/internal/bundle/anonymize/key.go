package anonymize

import (
	"cmp"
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
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lagmortem/lagmortem/internal/human"
)

const keyHeader = "# The key of lagmortem's --anonymize, and the names that it has replaced. Do not share this file.\n"

// Key gives each name its stand-in. Its file lists the pairs, for the user to look up. The file is only
// ever appended to, in one write, so that neither a full disk nor another run takes anything out of it.
type Key struct {
	path     string
	secret   []byte
	standIns map[string]string // by real name
	issued   map[string]bool
	unsaved  []string // lines
}

// OpenKey reads a key file, or creates one.
func OpenKey(path string) (*Key, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(text) == 0 {
		if err := create(path); err != nil {
			return nil, fmt.Errorf("cannot make the key file: %w", err)
		}
		text, err = os.ReadFile(path)
	}
	if err != nil {
		return nil, err
	}
	key := &Key{path: path, standIns: map[string]string{}, issued: map[string]bool{}}
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		first, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		if name, err := strconv.Unquote(rest); err == nil {
			key.standIns[name], key.issued[first] = cmp.Or(key.standIns[name], first), true
		} else if first == "key" && len(key.secret) != sha256.Size { // of two runs that made the file at once, the first wins
			key.secret, _ = hex.DecodeString(rest)
		}
	}
	if len(key.secret) != sha256.Size {
		return nil, fmt.Errorf("%s is not a lagmortem key file; name a file that does not exist yet to have one made", path)
	}
	return key, nil
}

func create(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	secret := make([]byte, sha256.Size)
	rand.Read(secret)
	return appendTo(path, os.O_CREATE, keyHeader+"key "+hex.EncodeToString(secret)+"\n")
}

func appendTo(path string, flags int, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|flags, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return cmp.Or(err, file.Sync(), file.Close())
}

// Remember adds the names that were replaced to the key file. If it fails, the stand-ins
// still hold, as they follow from the key alone, but can't be looked up.
func (k *Key) Remember() error {
	if len(k.unsaved) == 0 {
		return nil
	}
	slices.Sort(k.unsaved)
	// The empty line ends one that a full disk cut short.
	if err := appendTo(k.path, 0, "\n"+strings.Join(k.unsaved, "")); err != nil {
		return fmt.Errorf("the key file lacks %s, so their stand-ins can't be looked up (%w); run this again once it can be written",
			human.Count(len(k.unsaved), "name"), err)
	}
	k.unsaved = nil
	return nil
}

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
	namespaceKind
	imageKind
	rackKind
	patternKind
	clusterKind
)

var prefixes = map[kind]string{
	hostKind: "host", groupKind: "group", topicKind: "topic", clientKind: "client", domainKind: "domain", fileKind: "file",
	namespaceKind: "namespace", imageKind: "image", rackKind: "rack", patternKind: "pattern", clusterKind: "cluster",
}

var replicaNumber = regexp.MustCompile(`-\d{1,2}$`)

func (k *Key) standIn(of kind, name string) string {
	if k.issued[name] {
		return name // anonymized before
	}
	// app-1 and app-2 stay replicas of one application, which ties the log of one to the group of the other.
	stem, number := name, ""
	if of == hostKind {
		number = replicaNumber.FindString(name)
		stem = strings.TrimSuffix(name, number)
	}
	for attempt := 0; k.standIns[name] == ""; attempt++ {
		if candidate := spell(of, name, k.sum(strconv.Itoa(attempt)+" "+stem)) + number; !k.issued[candidate] {
			k.standIns[name], k.issued[candidate] = candidate, true
			k.unsaved = append(k.unsaved, candidate+" "+strconv.Quote(name)+"\n")
		}
	}
	return k.standIns[name]
}

const consonants, vowels = "bdfgjklmnprstvz", "aeiou"

// spell uses letters only, so that no stand-in seems to end in a partition's or a thread's number.
func spell(of kind, name string, sum []byte) string {
	if of == addressKind && strings.Contains(name, ":") {
		return netip.AddrFrom16([16]byte(append([]byte{0xfd}, sum[:15]...))).String()
	}
	if of == addressKind {
		return netip.AddrFrom4([4]byte{10, sum[0], sum[1], sum[2]%254 + 1}).String()
	}
	word := prefixes[of] + "-"
	for i := 0; i < 8; i += 2 {
		word += string(consonants[int(sum[i])%len(consonants)]) + string(vowels[int(sum[i+1])%len(vowels)])
	}
	return word
}
