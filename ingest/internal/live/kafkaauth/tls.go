package kafkaauth

import (
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strings"
)

func (s settings) tlsConfig() (*tls.Config, error) {
	roots, err := s.roots()
	if err != nil {
		return nil, err
	}
	config := &tls.Config{RootCAs: roots}
	identity, err := s.identity()
	if err != nil {
		return nil, err
	}
	if identity != nil {
		config.Certificates = []tls.Certificate{*identity}
	}
	if algorithm, isSet := s["ssl.endpoint.identification.algorithm"]; isSet && (algorithm == "" || strings.EqualFold(algorithm, "none")) {
		// This setting waives the name alone. Go can only turn off all checks, so the chain is checked here.
		config.InsecureSkipVerify = true
		config.VerifyConnection = func(state tls.ConnectionState) error { return verify(state.PeerCertificates, roots, "") }
	}
	return config, nil
}

// ForBroker returns the TLS settings for one broker. As in Java, a certificate that lists no DNS name is
// for the host name, though never the address, in its CN. Go refuses those, so its checks are made here.
func ForBroker(config *tls.Config, host string) *tls.Config {
	config = config.Clone()
	config.ServerName = host
	if _, err := netip.ParseAddr(host); err != nil && host != "" && !config.InsecureSkipVerify {
		config.InsecureSkipVerify = true
		config.VerifyConnection = func(state tls.ConnectionState) error { return verify(state.PeerCertificates, config.RootCAs, host) }
	}
	return config
}

var oidAlternativeNames = asn1.ObjectIdentifier{2, 5, 29, 17}

// verify checks the whole chain, and the host name unless that is empty.
func verify(chain []*x509.Certificate, roots *x509.CertPool, host string) error {
	if len(chain) == 0 {
		return errors.New("the broker sent no certificate")
	}
	leaf := *chain[0]
	if host != "" && len(leaf.DNSNames) == 0 && leaf.Subject.CommonName != "" {
		// As a listed name, the CN is also held to the authorities' name constraints.
		leaf.DNSNames = []string{leaf.Subject.CommonName}
		leaf.Extensions = append(slices.Clip(leaf.Extensions), pkix.Extension{Id: oidAlternativeNames})
	}
	if _, err := leaf.Verify(x509.VerifyOptions{DNSName: host, Roots: roots, Intermediates: poolOf(chain[1:])}); err != nil {
		return &tls.CertificateVerificationError{UnverifiedCertificates: chain, Err: err}
	}
	return nil
}

func poolOf(certificates []*x509.Certificate) *x509.CertPool {
	pool := x509.NewCertPool()
	for _, certificate := range certificates {
		pool.AddCert(certificate)
	}
	return pool
}

// material returns the content of the first setting that has any, and that setting's name.
func (s settings) material(keys ...string) (data []byte, from string, err error) {
	for _, key := range keys {
		switch {
		case s[key] == "":
		case !strings.HasSuffix(key, ".location"):
			return []byte(s[key]), key, nil
		case strings.Contains(s[key], pemStart): // The error of opening it would quote a key.
			return nil, key, fmt.Errorf("%s takes a file's path, not its content", key)
		default:
			if data, err = os.ReadFile(s[key]); err != nil {
				err = fmt.Errorf("%s: %w", key, err)
			}
			return data, key, err
		}
	}
	return nil, "", nil
}

// roots returns the trusted certificates, or nil for the system's.
func (s settings) roots() (*x509.CertPool, error) {
	data, from, err := s.material("ssl.truststore.certificates", "ssl.truststore.location", "ssl.ca.pem", "ssl.ca.location")
	if err != nil || from == "" {
		return nil, err
	}
	trusted, err := readTrusted(data, s["ssl.truststore.password"])
	if err == nil && len(trusted) == 0 {
		err = errors.New("it holds no certificate")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", from, err)
	}
	return poolOf(trusted), nil
}

// identity returns the client's certificate and key, or nil if it has none.
func (s settings) identity() (*tls.Certificate, error) {
	data, from, err := s.material("ssl.keystore.key", "ssl.keystore.location", "ssl.key.pem", "ssl.key.location")
	if err != nil || from == "" {
		return nil, err
	}
	if from != "ssl.keystore.location" {
		chain, _, err := s.material("ssl.keystore.certificate.chain", "ssl.certificate.pem", "ssl.certificate.location")
		if err != nil {
			return nil, err
		}
		data = append(append(data, '\n'), chain...)
	}
	identity, err := readIdentity(data, s["ssl.keystore.password"], s.first("ssl.key.password", "ssl.keystore.password"))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", from, err)
	}
	return &identity, nil
}
