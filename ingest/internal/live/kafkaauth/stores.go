package kafkaauth

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"github.com/youmark/pkcs8"
	"software.sslmate.com/src/go-pkcs12"
)

// A store's format is told from its first bytes, never from ssl.*.type: that
// defaults to JKS, while keytool writes PKCS12 even into a file named .jks.
const (
	jksStart    = "\xfe\xed\xfe\xed"
	pkcs12Start = "\x30"
	pemStart    = "-----BEGIN"
)

var (
	errUnknownFormat = errors.New("it is not a JKS, PKCS12 or PEM store")
	errStorePassword = errors.New("the store's password is wrong or missing, or the file is damaged")
	errKeyPassword   = errors.New("the key can't be decrypted: check ssl.key.password")
	errNoKey         = errors.New("it holds no private key with its certificate")
)

func readTrusted(data []byte, password string) ([]*x509.Certificate, error) {
	switch {
	case bytes.HasPrefix(data, []byte(jksStart)):
		return trustedInJKS(data, password)
	case bytes.Contains(data, []byte(pemStart)):
		return x509.ParseCertificates(bytes.Join(certificatesIn(pemBlocks(data)), nil))
	case bytes.HasPrefix(data, []byte(pkcs12Start)):
		return trustedInPKCS12(data, password)
	}
	return nil, errUnknownFormat
}

func readIdentity(data []byte, storePassword, keyPassword string) (tls.Certificate, error) {
	switch {
	case bytes.HasPrefix(data, []byte(jksStart)):
		return identityInJKS(data, storePassword, keyPassword)
	case bytes.Contains(data, []byte(pemStart)):
		return identityInPEM(data, keyPassword)
	case bytes.HasPrefix(data, []byte(pkcs12Start)):
		return identityInPKCS12(data, storePassword)
	}
	return tls.Certificate{}, errUnknownFormat
}

func trustedInJKS(data []byte, password string) ([]*x509.Certificate, error) {
	store := keystore.New()
	// Like Java, read a trust store without its password. The library has loaded the entries before it checks that.
	if err := store.Load(bytes.NewReader(data), []byte(password)); err != nil && (password != "" || len(store.Aliases()) == 0) {
		return nil, errStorePassword
	}
	var encoded []byte
	for _, alias := range store.Aliases() {
		if entry, err := store.GetTrustedCertificateEntry(alias); err == nil {
			encoded = append(encoded, entry.Certificate.Content...)
		} else if chain, err := store.GetPrivateKeyEntryCertificateChain(alias); err == nil {
			for _, certificate := range chain {
				encoded = append(encoded, certificate.Content...)
			}
		}
	}
	return x509.ParseCertificates(encoded)
}

func identityInJKS(data []byte, storePassword, keyPassword string) (identity tls.Certificate, err error) {
	store := keystore.New(keystore.WithOrderedAliases())
	if err := store.Load(bytes.NewReader(data), []byte(storePassword)); err != nil {
		return identity, errStorePassword
	}
	for _, alias := range store.Aliases() {
		if !store.IsPrivateKeyEntry(alias) {
			continue
		}
		entry, err := store.GetPrivateKeyEntry(alias, []byte(keyPassword))
		if err != nil {
			return identity, errKeyPassword
		}
		for _, certificate := range entry.CertificateChain {
			identity.Certificate = append(identity.Certificate, certificate.Content)
		}
		identity.PrivateKey, err = x509.ParsePKCS8PrivateKey(entry.PrivateKey)
		return identity, err
	}
	return identity, errNoKey
}

func trustedInPKCS12(data []byte, password string) ([]*x509.Certificate, error) {
	data = withMAC(data, password)
	trusted, err := pkcs12.DecodeTrustStore(data, password)
	if err == nil {
		return trusted, nil
	}
	if _, own, others, err := pkcs12.DecodeChain(data, password); err == nil { // One file as both stores.
		return append(others, own), nil
	}
	return nil, pkcs12Error(err)
}

func identityInPKCS12(data []byte, password string) (tls.Certificate, error) {
	key, first, others, err := pkcs12.DecodeChain(withMAC(data, password), password)
	if err != nil {
		return tls.Certificate{}, pkcs12Error(err)
	}
	encodedKey, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return tls.Certificate{}, err
	}
	chain := [][]byte{first.Raw}
	for _, certificate := range others {
		chain = append(chain, certificate.Raw)
	}
	return pair(&pem.Block{Type: "PRIVATE KEY", Bytes: encodedKey}, chain)
}

func pkcs12Error(err error) error {
	if errors.Is(err, pkcs12.ErrIncorrectPassword) || strings.Contains(err.Error(), pkcs12.ErrDecryption.Error()) {
		return errStorePassword
	}
	return fmt.Errorf("%w; convert it to PEM with `openssl pkcs12`", err)
}

func identityInPEM(data []byte, password string) (tls.Certificate, error) {
	blocks := pemBlocks(data)
	for _, block := range blocks {
		if !strings.HasSuffix(block.Type, "PRIVATE KEY") {
			continue
		}
		if block.Type == "ENCRYPTED PRIVATE KEY" {
			key, err := pkcs8.ParsePKCS8PrivateKey(block.Bytes, []byte(password))
			if err != nil {
				return tls.Certificate{}, fmt.Errorf("%w. Only PBES2 is supported: `openssl pkcs8 -topk8 -v2 aes256` converts other keys",
					errKeyPassword)
			}
			if block.Bytes, err = x509.MarshalPKCS8PrivateKey(key); err != nil {
				return tls.Certificate{}, err
			}
		}
		return pair(block, certificatesIn(blocks))
	}
	return tls.Certificate{}, errNoKey
}

// pair puts the key's own certificate first, wherever the store had it.
func pair(key *pem.Block, certificates [][]byte) (tls.Certificate, error) {
	for i, certificate := range certificates {
		identity, err := tls.X509KeyPair(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(key))
		if err == nil {
			identity.Certificate = append(append(identity.Certificate, certificates[:i]...), certificates[i+1:]...)
			return identity, nil
		}
	}
	return tls.Certificate{}, errNoKey
}

var pemMarker = regexp.MustCompile(`\s*(-----(?:BEGIN|END) [A-Z0-9 ]+-----)\s*`)

// pemBlocks also reads PEM that a properties file's line continuations have joined into one line.
func pemBlocks(data []byte) []*pem.Block {
	var blocks []*pem.Block
	for block, rest := pem.Decode(pemMarker.ReplaceAll(data, []byte("\n$1\n"))); block != nil; block, rest = pem.Decode(rest) {
		blocks = append(blocks, block)
	}
	return blocks
}

func certificatesIn(blocks []*pem.Block) [][]byte {
	var certificates [][]byte
	for _, block := range blocks {
		if block.Type == "CERTIFICATE" {
			certificates = append(certificates, block.Bytes)
		}
	}
	return certificates
}
