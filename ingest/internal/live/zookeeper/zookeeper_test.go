package zookeeper

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for connect, want := range map[string]string{
		"zk1:2181,zk2:2182/kafka": "[zk1:2181 zk2:2182] /kafka/consumers",
		" zk1, [::1]//a/b/":       "[zk1:2181 [::1]:2181] /a/b/consumers",
		"zk1:2181":                "[zk1:2181] /consumers",
		"zk1/kafka,zk2/kafka":     "the chroot goes once",
		"/kafka":                  "names no ZooKeeper server",
	} {
		options, err := Parse(connect, "")
		if got := fmt.Sprint(options.Servers, " ", New(options, nil).path("consumers"), " ", err); !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", connect, got, want)
		}
	}
	if _, err := Parse("zk1", "s3cr3t"); err == nil || strings.Contains(err.Error(), "s3cr3t") {
		t.Errorf("error = %v", err)
	}
}

func TestListenerFollowsTheSecurityProtocol(t *testing.T) {
	const named = `{"host":null,"port":-1,"endpoints":["INSIDE://b:1","OUTSIDE://b:2"],"listener_security_protocol_map":{"INSIDE":"SSL","OUTSIDE":"SASL_SSL"}}`
	for _, test := range []struct{ stored, protocol, want string }{
		{`{"version":1,"host":"b","port":9092}`, "PLAINTEXT", "[b:9092]"},
		{`{"host":"b","port":9092,"endpoints":["PLAINTEXT://b:9092","SSL://b:9093"]}`, "SSL", "[b:9093]"},
		{named, "SASL_SSL", "[b:2]"},
		{named, "PLAINTEXT", "[]"},
	} {
		var broker registration
		err := json.Unmarshal([]byte(test.stored), &broker)
		if got := fmt.Sprint(broker.addresses(test.protocol)); err != nil || got != test.want {
			t.Errorf("%s over %s: got %s, %v", test.stored, test.protocol, got, err)
		}
	}
}
