package cli

import (
	"archive/zip"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
)

const (
	dateLine = "Sat Mar 14 09:05:00 UTC 2026\n"
	thread   = "\"worker-1 mongodb://shop:hush@db-1/shop\" #14 prio=5 tid=0x00007f01 nid=0x4f01 runnable [0x00007f02]\n" +
		"   java.lang.Thread.State: RUNNABLE\n\tat com.example.shop.Store.find(Store.java:42)\n"
)

// planted is constructed evidence of every kind. Each secret holds "hush".
var planted = map[string]string{
	"other.log": "2026-03-14 09:05:00.000 ERROR [worker-1] com.example.shop.Worker - cannot reach postgres://shop:hush@db-1/shop\n" +
		"java.net.ConnectException: Connection refused, token=hush\n\tat com.example.shop.Store.find(Store.java:42)\n" +
		"2026-03-14 09:05:01.000 INFO [worker-1] com.example.shop.Worker - call with api_key=hush took 700 ms\n" +
		"2026-03-14 09:05:02.000 WARN [worker-1] com.example.shop.Worker - refused card 4111-hush\n" +
		"2026-03-14 09:05:03.000 INFO [worker-1] org.apache.kafka.clients.consumer.ConsumerConfig - ConsumerConfig values: \n" +
		"\tgroup.id = orders\n\tmax.poll.records = 500\n\tschema.registry.basic.auth.user.info = a:hush\n\n" +
		"2026-03-14 09:05:04\nFull thread dump OpenJDK 64-Bit Server VM (17.0.15+6 mixed mode):\n\n" + thread,
	"json.log":    `{"@timestamp":"2026-03-14T09:05:00Z","level":"ERROR","message":"login failed with {\"password\":\"hush\"}"}` + "\n",
	"threads.txt": "ops@app-1:~$ TOKEN=hush jstack 4242\n" + thread + "ops@app-1:~$ env\nODD_NAME=hush\n",
	"threads.json": `{"threads":[{"threadName":"poller?secret=hush","threadId":1,"threadState":"RUNNABLE","lockOwnerId":-1,` +
		`"stackTrace":[{"className":"com.example.shop.Store","methodName":"find","fileName":"Store.java","lineNumber":42}]}]}`,
	"lag.txt": dateLine + "$ KAFKA_OPTS=-Djavax.net.ssl.keyStorePassword=hush kafka-consumer-groups.sh --describe --group orders\n" +
		"GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID HOST CLIENT-ID\norders orders 0 100 900 800 - - -\nbad line with password=hush\n",
	"zk.txt": "[zk: zk-1:2181(CONNECTED) 0] addauth digest ops:hush\n[zk: zk-1:2181(CONNECTED) 1] get /consumers/old/offsets/orders/0\n100\n" +
		"[zk: zk-1:2181(CONNECTED) 2] get /config/users/ops\n{\"odd\":\"hush\"}\n[zk: zk-1:2181(CONNECTED) 3] create /odd hush\n",
	"gc.log": "CommandLine flags: -Dodd=hush -XX:+PrintGC\n[2026-03-14T09:05:00.000+0000][info][gc] GC(1) Pause Young (Normal) (G1 Evacuation Pause) 24M->4M(256M) 3.100ms\n",
	"ps.txt": "UID PID PPID C STIME TTY TIME CMD\nops 4242 1 23 09:00 ? 00:00:03 java -Ddb.password=hush -jar app.jar --odd hush\n  hush\n",
	"net.txt": dateLine + "$ sshpass -p hush ssh app-1 ifconfig\neth0: flags=4163<UP,BROADCAST,RUNNING,MULTICAST>  mtu 1500\n" +
		"        RX packets 100  bytes 5000 (5.0 KB)\n        TX packets 50  bytes 2500 (2.5 KB)\n",
	"history.json": "$ curl -u ops:hush -H 'Authorization: Bearer hush' http://prometheus/api/v1/query_range\n" +
		`{"status":"success","data":{"resultType":"matrix","result":[{"metric":{"__name__":"kafka_consumergroup_lag","consumergroup":"orders",` +
		`"topic":"orders","partition":"0","instance":"https://a:hush@exporter"},"values":[[1773478800,"120"],[1773478830,"410"]]}]}}`,
	"consumer.properties": "group.id=orders\nbootstrap.servers=kafka-1:9092\nssl.key.password=hush\n" +
		"sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required \\\n  username=\"hush\" password=\"hush\";\n",
	"application.yml": "spring:\n  datasource:\n    password: hush\n  kafka:\n    consumer:\n      group-id: orders\n    ssl:\n      key-store-key: |\n" +
		"        -----BEGIN PRIVATE KEY-----\n        MIIEhush\n        -----END PRIVATE KEY-----\n",
	"typed.txt": dateLine + "ops@app-1:~$ hush\nbash: hush: command not found\nops@app-1:~$ echo hush | sudo -S jstack 4243\n" + thread +
		"ops@app-1:~$ sqlplus scott/hush@db \\\n> --odd hush\nops@app-1:~$ kubectl exec app-2 -- sh -c 'ODD=hush vault login hush; tail app.log'\n" +
		"2026-03-14 09:05:00.000 ERROR [worker-1] com.example.shop.Worker - no customer hush@example.com in {\n  \"api_keys\": [\n    \"hush\"\n  ]}\n",
	"odd.yml": "app:\n  partners: {first: hush}\n  # was hush\nspring.kafka.consumer: {group-id: orders, odd: hush}\n",
	"pod.yaml": "apiVersion: v1\nkind: Pod\nmetadata:\n  name: orders-0\n  annotations: {note: hush}\nspec:\n  containers:\n  - name: app\n" +
		"    args: [hush]\n    env:\n    - {name: ODD, value: hush}\n    - {name: KAFKA_MAX_POLL_RECORDS, value: '500'}\n",
	"javacore.txt": "0SECTION       TITLE subcomponent dump routine\n1CICMDLINE     java -jar app.jar hush\n2CIENVVAR      ODD=hush\n" +
		"3XMTHREADINFO      \"main\" J9VMThread:0x01, omrthread_t:0x02, state:R, prio=5\n",
	"py.txt":    "Process 42: python worker.py hush\nPython v3.12.1 (/usr/bin/python3)\n\nThread 42 (idle): \"MainThread\"\n    run (worker.py:9)\n",
	"node.json": `{"header":{"reportVersion":3,"processId":7,"commandLine":["node","hush"]},"environmentVariables":{"ODD":"hush"}}`,
	"connect.json": `{"sink":{"info":{"config":{"odd":"hush"}},"status":{"name":"sink","connector":{"state":"RUNNING","worker_id":"w:8083"},` +
		`"tasks":[{"id":0,"state":"RUNNING"}],"type":"sink"}}}`,
	"server.key": "-----BEGIN PRIVATE KEY-----\nMIIEhush\n-----END PRIVATE KEY-----\n",
}

func TestNoOutputHoldsAPlantedSecret(t *testing.T) {
	inWorkspace(t)
	for name, content := range planted {
		writeFile(t, "in/"+name, content)
	}
	outputs := map[string]string{}
	for _, line := range []string{
		"ingest in -o out/a.zip", "ingest in --anonymize --key-file out/key -o out/b.zip", "ingest in --max-size 1 -o out/c.zip",
		"analyze in", "analyze in --json", "report in -o out/report.html", "report in -o out/report.md", "report in -o -",
	} {
		writeFile(t, "out/placeholder", "")
		got := expect(t, line+` --redact \d{4}-hush`, 0)
		outputs[line] = got.out + got.err
	}
	for _, name := range files(t, "out") {
		outputs[name] = readFile(t, name)
		if strings.HasSuffix(name, ".zip") {
			outputs[name] = unzipped(t, name)
		}
	}
	for name, text := range outputs {
		if at := strings.Index(text, "hush"); at >= 0 {
			t.Errorf("%s: %s", name, text[max(0, at-80):at+len("hush")])
		}
	}

	// The test proves nothing of a source that was not read.
	var gathered diagnosis.Diagnosis
	if err := json.Unmarshal([]byte(expect(t, "analyze out/a.zip --json", 0).out), &gathered); err != nil {
		t.Fatal(err)
	}
	for name := range planted {
		isRead := func(s diagnosis.Source) bool { return s.File == name && !s.Failed }
		if read := slices.ContainsFunc(gathered.Sources, isRead); read == (name == "server.key") {
			t.Errorf("%s: read is %v", name, read)
		}
	}
	manifest := unzipped(t, "out/a.zip")
	for _, kind := range []string{"e-mail addresses", "passwords, tokens and keys", "passwords in URLs", "matches of --redact"} {
		if !strings.Contains(manifest, `"`+kind+`": `) {
			t.Errorf("the manifest does not count %s", kind)
		}
	}
}

func unzipped(t *testing.T, path string) string {
	t.Helper()
	archive, err := zip.OpenReader(path)
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	var all strings.Builder
	for _, file := range archive.File {
		content, err := file.Open()
		if err == nil {
			_, err = io.Copy(&all, content)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return all.String()
}
