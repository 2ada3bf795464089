package kafkaauth

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/IBM/sarama"
	krb5 "github.com/jcmturner/gokrb5/v8/config"
)

func (s settings) kerberos(login settings) (sarama.GSSAPIConfig, error) {
	config := sarama.GSSAPIConfig{
		ServiceName:        cmp.Or(login["serviceName"], s["sasl.kerberos.service.name"], "kafka"),
		KerberosConfigPath: cmp.Or(javaProperty("java.security.krb5.conf"), os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf"),
		KeyTabPath:         cmp.Or(login["keyTab"], s["sasl.kerberos.keytab"]),
		DisablePAFXFAST:    true, // Java does not use it either, and Active Directory refuses it.
	}
	realms, err := krb5.Load(config.KerberosConfigPath)
	if err != nil {
		return config, fmt.Errorf("GSSAPI, the default sasl.mechanism, needs Kerberos settings (KRB5_CONFIG): %w", err)
	}
	user, realm, _ := strings.Cut(cmp.Or(login["principal"], s["sasl.kerberos.principal"]), "@")
	config.Username, config.Realm = user, cmp.Or(realm, realms.LibDefaults.DefaultRealm)
	if config.KeyTabPath != "" {
		config.AuthType = sarama.KRB5_KEYTAB_AUTH
		if user == "" {
			return config, errors.New(`a keytab needs principal="..." in sasl.jaas.config`)
		}
		_, err := os.Stat(config.KeyTabPath)
		return config, err
	}
	cache := cmp.Or(login["ticketCache"], os.Getenv("KRB5CCNAME"), fmt.Sprintf("/tmp/krb5cc_%d", os.Getuid()))
	config.AuthType, config.CCachePath = sarama.KRB5_CCACHE_AUTH, strings.TrimPrefix(cache, "FILE:")
	if _, err := os.Stat(config.CCachePath); err != nil {
		return config, fmt.Errorf("GSSAPI needs a keyTab in sasl.jaas.config, or a ticket cache in a file (kinit -c): %w", err)
	}
	// The cache names both, but sarama insists on them.
	config.Username, config.Realm = cmp.Or(user, "cached"), cmp.Or(config.Realm, "CACHED")
	return config, nil
}
