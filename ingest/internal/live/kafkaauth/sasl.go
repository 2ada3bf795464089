package kafkaauth

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/IBM/sarama"
	"github.com/xdg-go/scram"
)

func (s settings) applySASL(config *sarama.Config, brokers []string, applied *Applied) error {
	login, err := s.loginOptions()
	if err != nil {
		return err
	}
	sasl := &config.Net.SASL
	named := s.first("sasl.mechanism", "sasl.mechanisms")
	// The default is Java's, not sarama's.
	sasl.Mechanism = sarama.SASLMechanism(strings.ToUpper(cmp.Or(named, sarama.SASLTypeGSSAPI)))
	sasl.User, sasl.Password = cmp.Or(s["sasl.username"], login["username"]), cmp.Or(s["sasl.password"], login["password"])
	if s.usesIAM(sasl.Mechanism) {
		if !config.Net.TLS.Enable {
			return errors.New("MSK's IAM needs security.protocol=SASL_SSL")
		}
		sasl.Mechanism = sarama.SASLTypeOAuth
		sasl.TokenProvider, err = newIAM(login, brokers)
		return err
	}
	switch sasl.Mechanism {
	case sarama.SASLTypeGSSAPI:
		if named == "" && sasl.User != "" {
			return errors.New("it has a user name and no sasl.mechanism, which then is GSSAPI; add PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512")
		}
		sasl.GSSAPI, err = s.kerberos(login, applied)
		return err
	case sarama.SASLTypeOAuth:
		sasl.TokenProvider, err = s.tokenProvider(login)
		return err
	case sarama.SASLTypePlaintext:
	case sarama.SASLTypeSCRAMSHA256:
		sasl.SCRAMClientGeneratorFunc = func() sarama.SCRAMClient { return &scramLogin{hash: scram.SHA256} }
	case sarama.SASLTypeSCRAMSHA512:
		sasl.SCRAMClientGeneratorFunc = func() sarama.SCRAMClient { return &scramLogin{hash: scram.SHA512} }
	default:
		return errors.New("sasl.mechanism must be PLAIN, SCRAM-SHA-256, SCRAM-SHA-512, GSSAPI, OAUTHBEARER or AWS_MSK_IAM")
	}
	if sasl.User == "" || sasl.Password == "" {
		return fmt.Errorf(`%s needs username="..." and password="..." in sasl.jaas.config`, sasl.Mechanism)
	}
	if strings.EqualFold(login["tokenauth"], "true") {
		return errors.New("delegation tokens (tokenauth) are not supported")
	}
	return nil
}

// scramLogin fits the scram library to sarama.
type scramLogin struct {
	hash scram.HashGeneratorFcn
	*scram.ClientConversation
}

func (l *scramLogin) Begin(user, password, authorizationID string) error {
	// Kafka hashes a password as it is, without SASLprep.
	client, err := l.hash.NewClientUnprepped(user, password, authorizationID)
	if err == nil {
		l.ClientConversation = client.NewConversation()
	}
	return err
}
