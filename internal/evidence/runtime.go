package evidence

// Runtime is what runs a process. Empty means unknown.
type Runtime string

// The runtimes.
const (
	JVM    Runtime = "jvm"
	Go     Runtime = "go"
	Python Runtime = "python"
	Node   Runtime = "node"
)
