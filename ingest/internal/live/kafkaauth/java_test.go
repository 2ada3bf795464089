package kafkaauth

import (
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/IBM/sarama"
	"software.sslmate.com/src/go-pkcs12"
)

// These tests are of what Java accepts and Go's libraries do not. The lab has the same from keytool and openssl.

func TestCommonNameStandsInForDNSNames(t *testing.T) {
	root, stranger := issue(x509.Certificate{}, nil), issue(x509.Certificate{}, nil)
	bound := issue(x509.Certificate{PermittedDNSDomains: []string{"example.com"}}, nil)
	trust := &tls.Config{RootCAs: poolOf([]*x509.Certificate{root.certificate, bound.certificate})}
	const host = "kafka-1.example.org"
	named := pkix.Name{CommonName: host}
	for _, test := range []struct {
		name, host string
		leaf       x509.Certificate
		issuer     identity
		refusal    string
	}{
		{"CN alone", host, x509.Certificate{Subject: named}, root, ""},
		{"wildcard", host, x509.Certificate{Subject: pkix.Name{CommonName: "*.example.org"}}, root, ""},
		{"beside an address", host, x509.Certificate{Subject: named, IPAddresses: []net.IP{{192, 0, 2, 1}}}, root, ""},
		{"within constraints", "k.example.com", x509.Certificate{Subject: pkix.Name{CommonName: "k.example.com"}}, bound, ""},
		{"another host", "kafka-2.example.org", x509.Certificate{Subject: named}, root, "not kafka-2"},
		{"beside a DNS name", host, x509.Certificate{Subject: named, DNSNames: []string{"other"}}, root, "valid for other"},
		{"an address", "192.0.2.1", x509.Certificate{Subject: pkix.Name{CommonName: "192.0.2.1"}}, root, "use SANs"},
		{"no name", host, x509.Certificate{}, root, "not valid for any names"},
		{"unknown authority", host, x509.Certificate{Subject: named}, stranger, "unknown authority"},
		{"outside constraints", host, x509.Certificate{Subject: named}, bound, "not permitted"},
		{"expired", host, x509.Certificate{Subject: named, NotAfter: time.Now().Add(-time.Hour)}, root, "expired"},
		{"for clients", host, x509.Certificate{Subject: named, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}, root, "key usage"},
	} {
		leaf := issue(test.leaf, &test.issuer)
		server := must(tls.Listen("tcp", "127.0.0.1:0", &tls.Config{
			Certificates: []tls.Certificate{{Certificate: [][]byte{leaf.certificate.Raw}, PrivateKey: leaf.key}},
		}))
		go func() {
			if conn, err := server.Accept(); err == nil {
				_, _ = conn.(*tls.Conn).Handshake(), conn.Close()
			}
		}()
		conn, err := tls.Dial("tcp", server.Addr().String(), ForBroker(trust, test.host))
		if err == nil {
			_ = conn.Close()
		}
		if (err == nil) != (test.refusal == "") || err != nil && !strings.Contains(err.Error(), test.refusal) {
			t.Errorf("%s: error = %v, want %q", test.name, err, test.refusal)
		}
		check(t, server.Close())
	}
}

func TestPKCS12WithoutAMAC(t *testing.T) {
	s := newSelfSigned()
	for _, password := range []string{"s3cr3t", strings.Repeat("s3cr3t-ü", 5)} {
		var store pfx
		must(asn1.Unmarshal(must(pkcs12.Modern.Encode(s.key, s.certificate, nil, password)), &store))
		store.MAC.Digest.Value[0]++
		if _, err := identityInPKCS12(must(asn1.Marshal(store)), password); err == nil {
			t.Error("a wrong MAC was accepted")
		}
		store.MAC = macData{}
		data := must(asn1.Marshal(store))
		if !s.key.Equal(must(identityInPKCS12(data, password)).PrivateKey) || !must(trustedInPKCS12(data, password))[0].Equal(s.certificate) {
			t.Error("wrong key or certificate")
		}
		if _, err := identityInPKCS12(data, "wrong"); err == nil {
			t.Error("a wrong password was accepted")
		}
	}
}

func TestKerberosSettingThatTheLibraryRefuses(t *testing.T) {
	original := write(t, "[libdefaults]\r\n  dns_canonicalize_hostname = fallback\r\n  rdns = off\r\n  default_realm = EXAMPLE.COM\r\n")
	t.Setenv("KRB5_CONFIG", original)
	const emptyKeytab = "\x05\x02\x00\x00\x00\x00"
	config := sarama.NewConfig()
	applied, err := Apply(write(t, `security.protocol=SASL_PLAINTEXT
		sasl.jaas.config=Module required principal="ann" keyTab="`+write(t, emptyKeytab)+`";`), nil, config)
	check(t, err)
	if realm := must(sarama.NewKerberosClient(&config.Net.SASL.GSSAPI)).Domain(); realm != "EXAMPLE.COM" {
		t.Errorf("realm = %q", realm)
	}
	applied.Close()
	if _, err := os.Stat(config.Net.SASL.GSSAPI.KerberosConfigPath); err == nil {
		t.Error("the copy was left behind")
	}
	must(os.Stat(original))
}
