package evidence

import "time"

// MadeUp matches a character of the names that Kubernetes makes up. It leaves out vowels, and digits that look like them.
const MadeUp = `[bcdfghjklmnpqrstvwxz2456789]`

// Container is one container of a pod or, if its Pod is empty, of a workload's template.
type Container struct {
	Origin
	Namespace string
	Node      string
	Address   string    // the pod's own, while it runs
	Created   time.Time // of the pod
	// Revision names the ReplicaSet or ControllerRevision that it is of, and Number counts those from 1.
	Revision string
	Number   int
	Image    Image

	MemoryLimit       string // as Kubernetes writes it: "512Mi"
	Liveness, Startup string // a probe's timing, as kubectl describes it
	Restarts          int

	Job bool // its pod runs to an end
	// Sidecar marks a container beside the one that is most likely the application.
	Sidecar bool
	// HasSettings means that its environment holds a consumer's settings, which may name the Group.
	HasSettings bool
	Group       string
}

// Image is what a container runs.
type Image struct {
	Repository string
	Version    string // a tag or a digest, with the ":" or "@" before it
}

func (i Image) String() string { return i.Repository + i.Version }

// Autoscaler is a HorizontalPodAutoscaler or KEDA's ScaledObject. Its Workload is what it scales.
type Autoscaler struct {
	Origin
	Namespace, Name string
	Replicas, Most  int    // 0 if unknown
	Group           string // whose lag it scales by
	Paused          bool
}

// WorkloadEventKind is what Kubernetes says happened to a pod or a workload.
type WorkloadEventKind string

// What happens to pods and workloads.
const (
	ContainerStarted WorkloadEventKind = "container-started"
	ContainerExited  WorkloadEventKind = "container-exited" // for a reason that has no kind of its own; Detail
	OOMKilled        WorkloadEventKind = "oom-killed"
	LivenessFailed   WorkloadEventKind = "liveness-failed" // Detail
	StartupFailed    WorkloadEventKind = "startup-failed"  // Detail
	LivenessKilled   WorkloadEventKind = "liveness-killed"
	StartupKilled    WorkloadEventKind = "startup-killed"
	BackedOff        WorkloadEventKind = "backed-off"  // the next restart is held back
	PodEvicted       WorkloadEventKind = "pod-evicted" // by its node, which is short of something; Detail
	PodDrained       WorkloadEventKind = "pod-drained" // through the eviction API
	PodPreempted     WorkloadEventKind = "pod-preempted"
	NodeLost         WorkloadEventKind = "node-lost"

	RevisionCreated WorkloadEventKind = "revision-created" // Revision
	ScaledUp        WorkloadEventKind = "scaled-up"        // Revision, To; From if stated
	ScaledDown      WorkloadEventKind = "scaled-down"      // as above
	Rescaled        WorkloadEventKind = "rescaled"         // by the Autoscaler: To, Detail; From if stated
)

// WorkloadEvent is one of Kubernetes's events, or something that an object's status tells of.
type WorkloadEvent struct {
	Origin
	Kind      WorkloadEventKind
	Namespace string
	Stamp               // of the last time that it happened
	First     time.Time // zero if it may have happened before
	Count     int       // 0 if unknown
	// Age and FirstAge are what kubectl printed in place of times. They are rounded down, by up to Slack.
	Age, FirstAge Maybe[time.Duration]
	Slack         time.Duration

	Revision, Autoscaler string
	From, To             Maybe[int] // replicas
	Detail               string
}
