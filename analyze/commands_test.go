package analyze_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

func commandsOf(g diagnosis.Group) string {
	var commands []string
	for _, action := range g.Actions {
		commands = append(commands, action.Command)
	}
	for _, missing := range g.Missing {
		commands = append(commands, missing.Command)
	}
	return strings.Join(commands, "\n")
}

// All of this evidence is constructed: offsets that stand still, and something that shows how to reach them.
func TestCommandsAreFilledInFromTheEvidence(t *testing.T) {
	stall := watch(200, frozen)
	typed := func(flags string) string {
		return strings.ReplaceAll(stall, "GROUP TOPIC", "ops@tools:~$ kafka-consumer-groups.sh "+flags+" --describe --group orders\nGROUP TOPIC")
	}
	coordinator := clientLine(0, pollThread, "INFO", "Discovered group coordinator kafka-2.shop:9094 (id: 2147483645 rack: null)")
	pod := `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"` + ordersPod + `","namespace":"shop"},` +
		`"spec":{"containers":[{"name":"istio-proxy"},{"name":"app"}]},"status":{"podIP":"192.0.2.10"}}`
	for name, c := range map[string]struct {
		given files
		want  string
	}{
		"nothing shows the brokers": {files{"lag.txt": stall}, "--bootstrap-server BROKER:9092 --group orders"},
		"a typed command":           {files{"lag.txt": typed("--bootstrap-server=k1:9092,k2:9092")}, "--bootstrap-server k1:9092,k2:9092 --group"},
		"a variable is no address":  {files{"lag.txt": typed("--bootstrap-server $BROKERS")}, "--bootstrap-server BROKER:9092 --group"},
		"a typed file of settings": {
			files{"lag.txt": typed("--bootstrap-server k1:9093 --command-config 'my admin.properties'")},
			"--bootstrap-server k1:9093 --command-config 'my admin.properties' --group",
		},
		"one in the home folder": {
			files{"lag.txt": typed("--bootstrap-server k1:9093 --command-config ~/admin.properties")}, "--command-config ~/admin.properties",
		},
		"a config dump": {
			files{"lag.txt": stall, "app.log": configDump("bootstrap.servers = [k1:9093, k2:9093]", "security.protocol = SASL_SSL") + joins(0, 1)},
			"--bootstrap-server k1:9093,k2:9093 --command-config CLIENT_PROPERTIES --group",
		},
		"Spring's settings": {
			files{"lag.txt": stall, "application.yml": "spring:\n  kafka:\n    bootstrap-servers: k7:9092\n    consumer:\n      group-id: orders\n"},
			"--bootstrap-server k7:9092 --group",
		},
		"only the client's log": {files{"lag.txt": stall, "app.log": coordinator + joins(0, 1)}, "--bootstrap-server kafka-2.shop:9094 --group"},
		"a dump's process id": {
			files{"lag.txt": stall, "app.log": joins(0, 1), "threads.txt": "ops@app:~$ jstack -l 4242\n" + dumps([]float64{50}, inPoll...)},
			"grep -q libjvm /proc/4242/maps && for i in 1 2 3 4 5; do jstack -l 4242; sleep 10; done > threads.txt",
		},
		"a pod": {
			files{"lag.txt": stall, "pods.json": pod},
			"kubectl exec -i --namespace=shop --container=app " + ordersPod + " -- sh -c 'ps -ww -o args= -p PID;",
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := commandsOf(diagnosed(c.given.load(t))); !strings.Contains(got, c.want) {
				t.Errorf("want %q in\n%s", c.want, got)
			}
		})
	}
}

func TestARolloutThatBeganTheTroubleCanBeUndoneUnlessAnotherFollowed(t *testing.T) {
	const undo = "kubectl rollout undo deployment/orders"
	stall, rollout := watch(900, stallsAt600), rolloutAt("orders", 550)
	if got := commandsOf(diagnosed(files{"lag.txt": stall, "kubernetes.json": rollout}.load(t))); !strings.Contains(got, undo) {
		t.Errorf("want %q in\n%s", undo, got)
	}
	rollback := scaled("orders", 850, "up replica set orders-59b7d6c8f4 from 0 to 1") +
		scaled("orders", 870, "down replica set orders-6c8d9f7b54 from 2 to 1")
	if got := commandsOf(diagnosed(files{"lag.txt": stall, "kubernetes.json": rollout + rollback}.load(t))); strings.Contains(got, undo) {
		t.Errorf("it would undo the rollback:\n%s", got)
	}
}

func TestNoRecordingsCommandHasAPlaceholderThatItsEvidenceFills(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording) {
		commands := commandsOf(r.verdictOn(r.set))
		typedBrokers := slices.ContainsFunc(r.set.Connections, func(c evidence.Connection) bool { return c.Brokers != "" })
		if typedBrokers && strings.Contains(commands, " BROKER:9092") {
			t.Errorf("the brokers are known:\n%s", commands)
		}
	})
}
