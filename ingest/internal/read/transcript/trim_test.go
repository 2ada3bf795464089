package transcript

import (
	"strings"
	"testing"

	"github.com/lagmortem/lagmortem/ingest/internal/packed"
)

func TestACommandKeepsWhatReadersUse(t *testing.T) {
	for _, command := range []string{
		`kafka-consumer-groups.sh --bootstrap-server k:9092 --command-config c.properties --describe --group "order service" --members | grep`,
		"kafka-run-class.sh kafka.tools.GetOffsetShell --topic=orders --time -2", "kcat -b k:9092 -Q -t orders:0:-1", "rpk group describe orders",
		"zkCli.sh -server zk:2181 get -s /kafka/consumers/orders/ids/a_b-1", "while true; do date -u +%s; ifconfig eth0; sleep 5; done",
		"jstat -gcutil -t 4242 1s", "jcmd $PID Thread.print", "top -H -b -n 3 -p 4242", "hostname -I && nproc --all", "tail -n 500 logs/app-1.log",
		"ssh app-1 'sudo jstack -l 4242'", "kubectl -n shop logs orders-0 --previous", "kubectl get pods -o json", "cat /sys/fs/cgroup/cpu.stat",
		"oc exec orders-0 -- jstack 1",
	} {
		if got := neededOf(command); got != command {
			t.Errorf("%s\nbecame %s", command, got)
		}
	}
}

func TestACommandLosesAllElse(t *testing.T) {
	for typed, want := range map[string]string{
		"hush":                                   "…",
		"vault login hush":                       "…",
		"export ODD=hush":                        "export …",
		"echo hush | sudo -S jstack 42":          "echo … | sudo … jstack 42",
		"ODD='a; hush' /opt/hush/bin/jstack 42":  "… jstack 42",
		"sshpass -p hush ssh -p 22 ops@app-1 ps": "sshpass … ssh … app-1 ps",
		"kcat -X sasl.password=hush -L":          "kcat … -L",
		"grep hush app.log":                      "grep … app.log",
		"jstat -gc $(pgrep -f hush) 1s":          "jstat -gc $(pgrep …) 1s",
		"./collect-hush.sh hush":                 "….sh …",
		`curl -s "http://a:hush@p/api?query=sum(kafka_consumergroup_lag)"`: "curl -s …lag…",
		`docker exec -e ODD=hush app-1 sh -c "login hush; top -H`:          `docker exec … app-1 sh … "…; top -H"`,
		"kubectl create secret generic a --from-literal=odd=hush":          "kubectl …",
	} {
		if got := neededOf(typed); got != want {
			t.Errorf("%s\nbecame %s\n   not %s", typed, got, want)
		}
	}
}

func TestTrimmingKeepsEachOutputsLineHostAndTime(t *testing.T) {
	const text = "ops@app-1:~$ date\nSat Mar 14 09:05:00 UTC 2026\nops@app-1:~$ curl http://a/hush\nfirst\nops@app-1:~$ curl http://b/hush\nsecond\n" +
		"ops@app-1:~$ curl http://b/hush\nagain\n# curl -u hush http://a/b.json\nthird\n$ ODD=hush \\\n> ssh app-2 \\\n> odd hush\nfourth\n" +
		"Every 2.0s: odd hush; ifconfig      app-3: Sat Mar 14 09:06:00 2026\nfifth"
	before := splitText(text, File{})
	trimmed := TrimCommands(packed.Of(text), before).String()
	after := splitText(trimmed, File{})
	if strings.Contains(trimmed, "hush") || len(after.Pieces) != 6 || len(before.Pieces) != 6 {
		t.Fatalf("trimmed to %d pieces:\n%s", len(after.Pieces), trimmed)
	}
	for i, piece := range after.Pieces {
		got, want := piece.Part(piece.Text.String()), before.Pieces[i].Part(before.Pieces[i].Text.String())
		if want.Command = got.Command; got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}
