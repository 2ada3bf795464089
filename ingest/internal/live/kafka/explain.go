package kafka

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/IBM/sarama"

	"github.com/lagmortem/lagmortem/ingest/internal/live/kafkaauth"
	"github.com/lagmortem/lagmortem/ingest/internal/live/unreachable"
)

// explain words a failed exchange. conn is nil if none was established.
func (p *pool) explain(address string, conn *connection, err error) error {
	if conn == nil {
		return fmt.Errorf("%s: %s", address, p.whyNoConnection(err))
	}
	return fmt.Errorf("%s: %s", address, p.whyNoAnswer(conn, err))
}

func (p *pool) whyNoConnection(err error) string {
	var (
		wrongName x509.HostnameError
		untrusted x509.UnknownAuthorityError
		invalid   *tls.CertificateVerificationError
	)
	switch {
	case errors.As(err, &wrongName):
		return fmt.Sprintf("the broker's TLS certificate is not for this name (%v); "+
			"use a name that it lists, or set ssl.endpoint.identification.algorithm to nothing", wrongName)
	case errors.As(err, &untrusted):
		return "the broker's TLS certificate is not trusted; check ssl.truststore.location in --command-config"
	case errors.As(err, &invalid):
		return fmt.Sprintf("the broker's TLS certificate is not valid (%v)", invalid.Err)
	case isAlert(err):
		return alertAdvice(err)
	case errors.As(err, &handshakeError{}):
		return fmt.Sprintf("the TLS handshake failed (%s); this listener may not use TLS: check the port and security.protocol", p.symptom(err))
	}
	return unreachable.Why(err, "the broker", p.timeout)
}

func (p *pool) whyNoAnswer(conn *connection, err error) string {
	opening, failure := conn.socket.history()
	sasl := p.config.Net.SASL
	var refusal sarama.KError
	iam, isIAM := sasl.TokenProvider.(*kafkaauth.IAM)
	switch {
	case errors.Is(err, sarama.ErrSASLAuthenticationFailed) && isIAM:
		return iam.WhyRefused()
	case errors.Is(err, sarama.ErrUnsupportedSASLMechanism) && isIAM:
		return "this listener does not offer IAM; MSK's port for it is 9098, or 9198 from outside AWS"
	case errors.Is(err, sarama.ErrSASLAuthenticationFailed):
		return fmt.Sprintf("SASL %s authentication failed; check the credentials in --command-config", sasl.Mechanism)
	case errors.Is(err, sarama.ErrUnsupportedSASLMechanism):
		return fmt.Sprintf("this listener does not offer SASL %s; check sasl.mechanism in --command-config", sasl.Mechanism)
	case errors.Is(err, sarama.ErrIllegalSASLState):
		return "this listener does not use SASL; check the port, and security.protocol in --command-config"
	case errors.As(err, &refusal):
		return err.Error()
	case isAlert(failure):
		return alertAdvice(failure)
	case unreachable.Protocol(opening) == unreachable.TLS:
		return "this listener uses TLS; give --command-config with security.protocol=SSL or SASL_SSL"
	case unreachable.Protocol(opening) != "":
		return "this is not a Kafka broker: it speaks " + unreachable.Protocol(opening)
	case opening == "" && errors.Is(err, context.DeadlineExceeded):
		return "it accepted the connection and gave " + p.symptom(err) +
			"; the broker may be frozen or older than 0.10 (--kafka-version), the listener may need TLS, or this is not Kafka's port"
	case opening == "" && p.config.Net.TLS.Enable:
		return "the connection was closed after the TLS handshake; the listener may want a client certificate (ssl.keystore.location)"
	case opening == "":
		return "the connection was closed with no answer; " +
			"the listener may need TLS or SASL (--command-config), be older than 0.10 (--kafka-version), or not be Kafka's"
	case errors.Is(err, context.DeadlineExceeded):
		return p.symptom(err) + "; the broker may be overloaded or frozen, or cut off from here"
	case failure == nil && sasl.Enable:
		return fmt.Sprintf("SASL %s login failed: %v", sasl.Mechanism, err)
	case failure == nil:
		return fmt.Sprintf("the answer is not Kafka's (%v)", err)
	case sasl.Enable:
		return fmt.Sprintf("the broker closed the connection; "+
			"check the SASL %s credentials, the mechanism and security.protocol in --command-config", sasl.Mechanism)
	}
	return "the broker closed the connection; it may be stopping, or the listener needs SASL: " +
		"give --command-config with security.protocol=SASL_PLAINTEXT or SASL_SSL"
}

func (p *pool) symptom(err error) string {
	if errors.Is(err, context.DeadlineExceeded) {
		return unreachable.Silence(p.timeout)
	}
	return err.Error()
}

// isAlert reports whether the peer ended TLS with an alert, which crypto/tls gives no type.
func isAlert(err error) bool {
	var remote *net.OpError
	return errors.As(err, &remote) && remote.Op == "remote error"
}

func alertAdvice(err error) string {
	return fmt.Sprintf("the broker refused the TLS connection (%v); "+
		"it may want a client certificate that it trusts: check ssl.keystore.location in --command-config", err)
}

// whyRefused words an error code that a broker gave for a group or a topic.
func whyRefused(code sarama.KError) string {
	switch code {
	case sarama.ErrGroupAuthorizationFailed:
		return "access denied: this user needs the Describe ACL on the group"
	case sarama.ErrTopicAuthorizationFailed:
		return "access denied: this user needs the Describe ACL on the group's topics"
	case sarama.ErrClusterAuthorizationFailed:
		return "access denied: this user needs the Describe ACL on the cluster"
	case sarama.ErrConsumerCoordinatorNotAvailable, sarama.ErrNotCoordinatorForConsumer, sarama.ErrOffsetsLoadInProgress:
		return "its coordinator is down, moving or still loading"
	}
	return strings.TrimPrefix(code.Error(), "kafka server: ")
}
