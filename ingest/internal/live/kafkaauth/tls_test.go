package kafkaauth

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"strings"
	"testing"
	"time"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"github.com/youmark/pkcs8"
	"software.sslmate.com/src/go-pkcs12"
)

type identity struct {
	key         *ecdsa.PrivateKey
	certificate *x509.Certificate
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// issue makes an identity from a template. Without an issuer, it is its own authority.
func issue(template x509.Certificate, issuer *identity) identity {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	if template.NotAfter.IsZero() {
		template.NotAfter = time.Now().Add(time.Hour)
	}
	if issuer == nil {
		template.Subject.CommonName, template.IsCA, template.BasicConstraintsValid = "authority", true, true
		issuer = &identity{key, &template}
	}
	encoded := must(x509.CreateCertificate(rand.Reader, &template, issuer.certificate, &key.PublicKey, issuer.key))
	return identity{key, must(x509.ParseCertificate(encoded))}
}

func newSelfSigned() identity { return issue(x509.Certificate{}, nil) }

func (s identity) jks(t *testing.T, withKey bool) string {
	store, certificate := keystore.New(), keystore.Certificate{Type: "X509", Content: s.certificate.Raw}
	check(t, store.SetTrustedCertificateEntry("authority", keystore.TrustedCertificateEntry{Certificate: certificate}))
	if withKey {
		entry := keystore.PrivateKeyEntry{PrivateKey: must(x509.MarshalPKCS8PrivateKey(s.key)), CertificateChain: []keystore.Certificate{certificate}}
		check(t, store.SetPrivateKeyEntry("client", entry, []byte("key-s3cr3t")))
	}
	var file bytes.Buffer
	check(t, store.Store(&file, []byte("s3cr3t")))
	return write(t, file.String())
}

func pemText(kind string, data []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data}))
}

func TestStores(t *testing.T) {
	s := newSelfSigned()
	certificate := pemText("CERTIFICATE", s.certificate.Raw)
	key := pemText("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(s.key)))
	encrypted := pemText("ENCRYPTED PRIVATE KEY", must(pkcs8.MarshalPrivateKey(s.key, []byte("key-s3cr3t"), nil)))
	keyStore := write(t, string(must(pkcs12.Modern.Encode(s.key, s.certificate, nil, "s3cr3t"))))
	trustStore := write(t, string(must(pkcs12.Modern.EncodeTrustStore([]*x509.Certificate{s.certificate}, "s3cr3t"))))
	continued := func(text, joint string) string { return strings.ReplaceAll(strings.TrimSpace(text), "\n", joint) }
	const passwords = "\nssl.truststore.password=s3cr3t\nssl.keystore.password=s3cr3t\nssl.key.password=key-s3cr3t"

	for name, text := range map[string]string{
		"JKS":                   "ssl.truststore.location=" + s.jks(t, false) + "\nssl.keystore.location=" + s.jks(t, true) + passwords,
		"JKS trusted unopened":  "ssl.truststore.location=" + s.jks(t, false) + "\nssl.keystore.location=" + write(t, key+certificate),
		"PKCS12 said to be JKS": "ssl.truststore.type=JKS\nssl.truststore.location=" + trustStore + "\nssl.keystore.location=" + keyStore + passwords,
		"one PKCS12 as both":    "ssl.truststore.location=" + keyStore + "\nssl.keystore.location=" + keyStore + passwords,
		"PEM, chain reversed": "ssl.truststore.location=" + write(t, "Bag Attributes\n"+certificate) +
			"\nssl.keystore.location=" + write(t, pemText("CERTIFICATE", newSelfSigned().certificate.Raw)+certificate+encrypted) + passwords,
		"inline PEM": "ssl.truststore.certificates=" + continued(certificate, " \\\n  ") + "\nssl.keystore.key=" + continued(key, "\\\r\n") +
			"\nssl.keystore.certificate.chain=" + continued(certificate, `\n`),
		"librdkafka": "ssl.ca.location=" + write(t, certificate) + "\nssl.certificate.location=" + write(t, certificate) + "\nssl.key.location=" + write(t, key),
	} {
		config, err := apply(t, "security.protocol=ssl\n"+text)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		got := config.Net.TLS.Config
		if !got.RootCAs.Equal(poolOf([]*x509.Certificate{s.certificate})) || got.InsecureSkipVerify ||
			!s.key.Equal(got.Certificates[0].PrivateKey) || !bytes.Equal(got.Certificates[0].Certificate[0], s.certificate.Raw) {
			t.Errorf("%s: wrong roots, key or certificate", name)
		}
	}

	for text, want := range map[string]string{
		"ssl.truststore.location=" + trustStore:                                           "ssl.truststore.location: the store's password",
		"ssl.truststore.location=" + s.jks(t, false) + "\nssl.truststore.password=s3cr3T": "the store's password",
		"ssl.keystore.location=" + s.jks(t, true) + "\nssl.keystore.password=s3cr3t":      "ssl.key.password",
		"ssl.keystore.location=" + s.jks(t, false) + passwords:                            "no private key",
		"ssl.keystore.location=" + write(t, encrypted+certificate):                        "ssl.key.password",
		"ssl.keystore.location=" + write(t, "s3cr3t"):                                     "not a JKS, PKCS12 or PEM",
		"ssl.keystore.location=-----BEGIN PRIVATE KEY----- s3cr3t":                        "takes a file's path",
		"ssl.truststore.location=" + write(t, key):                                        "no certificate",
		"ssl.truststore.location=nowhere.jks":                                             "nowhere.jks",
	} {
		wantRefusal(t, "security.protocol=SSL\n"+text, want)
	}
}

func TestWaivingTheNameStillChecksTheChain(t *testing.T) {
	trusted := newSelfSigned()
	config, err := apply(t, "security.protocol=SSL\nssl.endpoint.identification.algorithm=\nssl.truststore.location="+trusted.jks(t, false))
	check(t, err)
	verify := func(peer identity) error {
		return config.Net.TLS.Config.VerifyConnection(tls.ConnectionState{ServerName: "other", PeerCertificates: []*x509.Certificate{peer.certificate}})
	}
	check(t, verify(trusted))
	if verify(newSelfSigned()) == nil {
		t.Error("a stranger's certificate was accepted")
	}
}
