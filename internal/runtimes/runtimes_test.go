package runtimes

import (
	"regexp"
	"slices"
	"testing"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

func TestIsApplication(t *testing.T) {
	for _, test := range []struct {
		runtime          *Runtime
		method, location string
		want             bool
	}{
		{JVM, "com.shop.Handler.save", "", true},
		{JVM, "kafkaesque.Handler.save", "", true},
		{JVM, "org.postgresql.core.PGStream.receive", "", false},
		{JVM, "com.shop.Handler$$SpringCGLIB$$0.save", "", false},
		{JVM, "jdk.proxy2.$Proxy88.find", "", false},
		{Go, "main.handle", "/src/main.go:42", true},
		{Go, "net.example.com/shop.Save", "/src/save.go:42", true},
		{Go, "net/http.(*Client).Do", "/usr/local/go/src/net/http/client.go:590", false},
		{Go, "math/big.nat.mul", "/usr/local/go/src/math/big/nat.go:420", false},
		{Go, "slices.SortFunc[...]", "slices/sort.go:32", false},
		{Go, "time.Sleep", "/usr/local/go/src/runtime/time.go:363", false},
		{Go, "github.com/IBM/sarama.withRecover", "github.com/IBM/sarama@v1.45.0/utils.go:43", false},
		{Python, "save", "/srv/shop/handler.py:42", true},
		{Python, "readinto", "/usr/lib/python3.12/socket.py:707", false},
		{Python, "poll", "/opt/venv/lib64/site-packages/kafka/consumer/group.py:684", false},
		{Node, "Handler.save", "/srv/shop/handler.js:42:7", true},
		{Node, "Runner.processEachMessage", "/srv/node_modules/kafkajs/src/consumer/runner.js:231:20", false},
		{Node, "process.processTicksAndRejections", "node:internal/process/task_queues:95:5", false},
	} {
		if got := test.runtime.IsApplication(evidence.Frame{Method: test.method, Location: test.location}); got != test.want {
			t.Errorf("%s in %s: got %v", test.method, test.runtime.ID, got)
		}
	}
}

func TestWaitOf(t *testing.T) {
	for _, test := range []struct {
		runtime *Runtime
		state   evidence.ThreadState
		top     evidence.Frame
		want    Wait
	}{
		{JVM, evidence.Runnable, evidence.Frame{Method: "sun.nio.ch.Net.poll"}, OnSocket},
		{JVM, evidence.TimedWaiting, evidence.Frame{Method: "java.lang.Thread.sleep0"}, Sleeping},
		{JVM, evidence.Blocked, evidence.Frame{Method: "com.shop.Stock.take"}, OnLock},
		{JVM, evidence.Runnable, evidence.Frame{Method: "com.shop.Stock.take"}, Computing},
		{JVM, evidence.Runnable, evidence.Frame{Method: "com.shop.OrderConsumer.accept"}, Computing},
		{JVM, evidence.Runnable, evidence.Frame{Method: "sun.nio.ch.Net.accept"}, OnSocket},
		{Go, evidence.Waiting, evidence.Frame{Method: "internal/poll.runtime_pollWait"}, OnSocket},
		{Go, evidence.Waiting, evidence.Frame{Method: "runtime.chansend"}, OnChannel},
		{Go, evidence.Waiting, evidence.Frame{Method: "main.handle"}, Parked},
		{Go, evidence.Runnable, evidence.Frame{Method: "main.handle"}, Computing},
		{Python, "", evidence.Frame{Method: "readinto", Location: "/usr/lib/python3.12/socket.py:707"}, OnSocket},
		{Python, "", evidence.Frame{Method: "save", Location: "handler.py:42"}, ""},
		{Node, "", evidence.Frame{Method: "JSON.parse"}, Computing},
	} {
		if got := test.runtime.WaitOf(&evidence.Thread{State: test.state, Frames: []evidence.Frame{test.top}}); got != test.want {
			t.Errorf("%s in %s: got %q, want %q", test.top.Method, test.runtime.ID, got, test.want)
		}
	}
}

// A package whose frames pass for the application's is never looked for among what the application called.
func TestAPackageThatIsWaitedInIsNotTheApplications(t *testing.T) {
	for runtime, isPackage := range map[*Runtime]*regexp.Regexp{
		JVM: regexp.MustCompile(`^(com|io|net|org)\.`), Python: regexp.MustCompile(`^\w+/`),
	} {
		for _, l := range append(slices.Clone(runtime.libraries), library{marks: runtime.servers}) {
			for _, mark := range l.marks {
				if isPackage.MatchString(mark) && runtime.IsApplication(evidence.Frame{Method: mark, Location: mark}) {
					t.Errorf("%s: %s passes for the application", runtime.ID, mark)
				}
			}
		}
	}
}

func TestRecognise(t *testing.T) {
	for text, want := range map[string]*Runtime{
		"java.net.SocketTimeoutException: Read timed out":     JVM,
		"at com.shop.Handler.save(Handler.java:42)":           JVM,
		"dial tcp 10.0.0.7:5432: connect: connection refused": Go,
		"Traceback (most recent call last):":                  Python,
		"at save (/srv/shop/handler.js:42:7)":                 Node,
		"System.Net.Sockets.SocketException: refused":         nil,
		"order 17 failed": nil,
	} {
		if got := Recognise(text); got != want {
			t.Errorf("%q: got %+v", text, got)
		}
	}
}

func TestNoCommandSignalsAProcessOfAnotherKind(t *testing.T) {
	signals, guarded := regexp.MustCompile(`jstack|jcmd|jmap|kill|node inspect`), regexp.MustCompile(`^grep -q \S+ /proc/PID/\w+ && `)
	commands := []string{GCFigures.Command, HeapHistogram.Command, Unknown.Dump.Command}
	for _, runtime := range All {
		commands = append(commands, runtime.Dump.Command, runtime.FindLeak.Command)
	}
	for _, command := range commands {
		if signals.MatchString(command) && !guarded.MatchString(command) {
			t.Errorf("%q sends a signal without first checking what the process is", command)
		}
	}
}
