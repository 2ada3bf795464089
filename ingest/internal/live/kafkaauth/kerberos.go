package kafkaauth

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/IBM/sarama"
	krb5 "github.com/jcmturner/gokrb5/v8/config"
)

// unusedKerberosSetting matches the lines of krb5.conf that the library parses, more strictly than Java, and never acts on.
var unusedKerberosSetting = regexp.MustCompile(`(?im)^[ \t]*(dns_canonicalize_hostname|dns_lookup_realm|rdns|ccache_type|` +
	`kdc_timesync|ignore_acceptor_hostname|k5login_authoritative|realm_try_domains|verify_ap_req_nofail)[ \t]*=.*$`)

// loadRealms reads krb5.conf. If the library refuses it for a setting that it has no use for, the path
// becomes that of a temporary copy without those, as sarama reads the file itself at each login.
func loadRealms(path *string, applied *Applied) (*krb5.Config, error) {
	text, err := os.ReadFile(*path)
	if err != nil {
		return nil, err
	}
	if realms, err := krb5.NewFromString(string(text)); err == nil {
		return realms, nil
	}
	text = unusedKerberosSetting.ReplaceAll(text, nil)
	realms, err := krb5.NewFromString(string(text))
	if err != nil {
		return nil, err
	}
	file, err := os.CreateTemp("", "lagmortem-krb5-*.conf")
	if err != nil {
		return nil, fmt.Errorf("%s must be copied without some settings, which takes a writable TMPDIR: %w", *path, err)
	}
	*path, applied.temporary = file.Name(), file.Name()
	_, err = file.Write(text)
	return realms, errors.Join(err, file.Close())
}

func (s settings) kerberos(login settings, applied *Applied) (sarama.GSSAPIConfig, error) {
	config := sarama.GSSAPIConfig{
		ServiceName:        cmp.Or(login["serviceName"], s["sasl.kerberos.service.name"], "kafka"),
		KerberosConfigPath: cmp.Or(javaProperty("java.security.krb5.conf"), os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf"),
		KeyTabPath:         cmp.Or(login["keyTab"], s["sasl.kerberos.keytab"]),
		DisablePAFXFAST:    true, // Java does not use it either, and Active Directory refuses it.
	}
	realms, err := loadRealms(&config.KerberosConfigPath, applied)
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
