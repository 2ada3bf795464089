package kafkaauth

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/binary"
	"unicode/utf16"
)

// The outer layout of a PKCS12 store, from RFC 7292.
type (
	pfx struct {
		Version  int
		AuthSafe struct {
			Type    asn1.ObjectIdentifier
			Content []byte `asn1:"explicit,tag:0"`
		}
		MAC macData `asn1:"optional"`
	}
	macData struct {
		Digest struct {
			Algorithm pkix.AlgorithmIdentifier
			Value     []byte
		}
		Salt       []byte
		Iterations int `asn1:"optional,default:1"`
	}
)

var oidSHA256 = asn1.ObjectIdentifier{2, 16, 840, 1, 101, 3, 4, 2, 1}

// withMAC gives a store without a MAC one, as the library insists on it and Java does not.
// Any other data is returned as it is, so a MAC that is there is still checked.
func withMAC(data []byte, password string) []byte {
	var store pfx
	if _, err := asn1.Unmarshal(data, &store); err != nil || store.MAC.Digest.Algorithm.Algorithm != nil {
		return data
	}
	mac := hmac.New(sha256.New, macKey(password))
	mac.Write(store.AuthSafe.Content)
	store.MAC.Digest.Algorithm.Algorithm, store.MAC.Digest.Value, store.MAC.Iterations = oidSHA256, mac.Sum(nil), 1
	completed, err := asn1.Marshal(store)
	if err != nil {
		return data
	}
	return completed
}

// macKey is the RFC's key derivation (appendix B.2) for one round with no salt.
func macKey(password string) []byte {
	const forMAC = 3
	var wide []byte
	for _, unit := range utf16.Encode([]rune(password + "\x00")) {
		wide = binary.BigEndian.AppendUint16(wide, unit)
	}
	blocks := (len(wide) + sha256.BlockSize - 1) / sha256.BlockSize
	filled := bytes.Repeat(wide, sha256.BlockSize)[:blocks*sha256.BlockSize]
	key := sha256.Sum256(append(bytes.Repeat([]byte{forMAC}, sha256.BlockSize), filled...))
	return key[:]
}
