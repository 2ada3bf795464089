package runtimes

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Python is CPython. A frame's Method is like "save", and its Location like "/srv/shop/handler.py:42".
var Python = &Runtime{
	ID: evidence.Python,
	Dump: Advice{
		Text:    "stack dumps (pip install py-spy; it needs root or SYS_PTRACE, and sends no signal)",
		Command: "for i in 1 2 3 4 5; do py-spy dump --pid PID; sleep 10; done",
		SaveAs:  "stacks.txt",
	},
	MoreMemory: Advice{Text: "Restart it with a higher container limit."},
	FindLeak: Advice{
		Text: "Find what fills the memory with tracemalloc or memray. If it is fetched records, fetch fewer bytes at a time.",
	},
	trace:     regexp.MustCompile(`Traceback \(most recent call last\)|File "[^"]+\.py", line \d+|\[Errno \d+\]`),
	isLibrary: isPythonLibrary,
	waitOf:    pythonWait,
	libraries: pythonDependencies,
	servers:   []string{"socketserver.py", "http/server.py", "werkzeug/", "gunicorn/", "uvicorn/", "apscheduler/"},
}

// pythonLibraries are the modules and packages that a consumer's stack may pass through. py-spy
// prints a path from its package on, so nothing else tells them from the application's.
var pythonLibraries = strings.Fields(`
	asyncio concurrent contextlib.py http json logging multiprocessing queue.py re runpy.py selectors.py socket.py socketserver.py
	ssl.py subprocess.py threading.py urllib aiohttp aiokafka anyio asyncpg backoff boto3 botocore click confluent_kafka django
	elastic_transport elasticsearch faust grpc httpcore httpx kafka MySQLdb mysql numpy opentelemetry pandas prometheus_client psycopg
	psycopg2 psycopg_pool pydantic pymongo pymysql redis requests sentry_sdk sqlalchemy tenacity urllib3 uvloop
	apscheduler gunicorn opensearchpy pg8000 uvicorn werkzeug`)

func isPythonLibrary(frame evidence.Frame) bool {
	file, _, _ := strings.Cut(frame.Location, ":")
	root, _, _ := strings.Cut(file, "/")
	isSharedObject := strings.Contains(file, ".so") && !strings.HasSuffix(file, ".py")
	isNative := isSharedObject || strings.HasSuffix(file, ".c") || strings.HasSuffix(file, ".h")
	return isNative || slices.Contains(pythonLibraries, root) ||
		holdsAny(frame.Location, "site-packages/", "dist-packages/", "/lib/python", "/lib64/python", "<frozen ", "<string>")
}

// pythonWait goes by the module of the top frame. A call into C, such as time.sleep, has no frame of its own.
func pythonWait(thread *evidence.Thread) Wait {
	if len(thread.Frames) == 0 {
		return ""
	}
	file, _, _ := strings.Cut(path.Base(thread.Frames[0].Location), ":")
	switch {
	case file == "socket.py", file == "ssl.py", file == "selectors.py":
		return OnSocket
	case file == "threading.py", file == "queue.py":
		return Parked
	case thread.State == evidence.Runnable:
		return Computing
	}
	return ""
}

var pythonDependencies = []library{
	on(evidence.OnConnectionPool, "SQLAlchemy", "sqlalchemy/util/queue.py"),
	on(evidence.OnConnectionPool, "psycopg", "psycopg_pool/"),

	on(evidence.OnKafkaProducer, "", "kafka/producer/"),
	on(evidence.OnDatabase, "PostgreSQL", "psycopg", "pg8000/"),
	on(evidence.OnDatabase, "MySQL", "pymysql/", "MySQLdb/", "mysql/connector/"),
	on(evidence.OnDatabase, "MongoDB", "pymongo/"),
	on(evidence.OnDatabase, "Elasticsearch", "elasticsearch/", "elastic_transport/", "opensearchpy/"),
	on(evidence.OnDatabase, "", "sqlalchemy/", "django/db/"),
	on(evidence.OnCache, "Redis", "redis/"),
	on(evidence.OnSleep, "back-off", "tenacity/nap.py", "backoff/_sync.py"),
	on(evidence.OnHTTP, "gRPC", "grpc/"),
	on(evidence.OnHTTP, "requests", "requests/"),
	on(evidence.OnHTTP, "httpx", "httpx/", "httpcore/"),
	on(evidence.OnHTTP, "urllib", "urllib3/", "urllib/", "http/client.py"),
	on(evidence.OnChannel, "a queue", "queue.py"),
}
