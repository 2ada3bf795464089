package diagnosis

import "time"

// Finding is a cause that the evidence shows.
type Finding struct {
	Cause      Cause      `json:"cause"`
	Title      string     `json:"title"`
	Role       Role       `json:"role"`
	Chain      int        `json:"chain"` // findings of one story share it; 0 is the verdict's
	Confidence Confidence `json:"confidence"`
	Summary    string     `json:"summary"`

	// Onset reaches from the earliest to the latest time at which it can have begun. From is nil
	// if it was there when its source began, and Onset is nil if the evidence has no times.
	Onset   *Window `json:"onset"`
	WaitsOn *Wait   `json:"waits_on"` // nil if the handler does not wait, or that is not shown

	Brokers    []int32  `json:"brokers"`
	Partitions []string `json:"partitions"`
	Members    []string `json:"members"`
	Processes  []string `json:"processes"`
	Hosts      []string `json:"hosts"`
	Threads    []string `json:"threads"`
	Frame      string   `json:"frame"`

	// Claims are the steps of the argument, strongest first.
	Claims   []Claim    `json:"claims"`
	Evidence []Evidence `json:"evidence"`
}

// Wait is what a handler waits on.
type Wait struct {
	// Kind is database, connection-pool, http, kafka-producer, cache, lock, channel, sleep or socket.
	Kind string `json:"kind"`
	Name string `json:"name"` // the driver, pool, topic or address; may be empty
}

// Unexplained is an error that no rule accounts for, with its repeats folded in.
type Unexplained struct {
	Text     string     `json:"text"`
	Count    int        `json:"count"`
	First    *time.Time `json:"first"`
	Last     *time.Time `json:"last"`
	Evidence Evidence   `json:"evidence"`
}

// Role is a finding's place in its chain.
type Role string

// The roles of a finding.
const (
	Root         Role = "root"
	Trigger      Role = "trigger"
	Contributing Role = "contributing"
	Symptom      Role = "symptom"
	Risk         Role = "risk"
)

// Claim is one statement and the lines that back it.
type Claim struct {
	Text     string `json:"text"`
	Evidence []int  `json:"evidence"` // indexes into the finding's Evidence
}

// Evidence quotes a source.
type Evidence struct {
	File string `json:"file"`
	Line *int   `json:"line"` // nil for a source without lines, such as a live snapshot
	Text string `json:"text"` // may span lines, as a stack does
}

// Step is one link of a story.
type Step struct {
	Role Role   `json:"role"`
	Text string `json:"text"`
}

// Action is something to do about the verdict.
type Action struct {
	Kind    ActionKind `json:"kind"`
	Text    string     `json:"text"`
	Command string     `json:"command,omitempty"` // quoted for a POSIX shell
}

// ActionKind says when an action pays.
type ActionKind string

// The kinds of action.
const (
	Mitigate    ActionKind = "mitigate"
	Investigate ActionKind = "investigate"
	Fix         ActionKind = "fix"
	Prevent     ActionKind = "prevent"
)

// RuledOut is a cause that the evidence speaks against.
type RuledOut struct {
	Cause   Cause  `json:"cause"`
	Title   string `json:"title"`
	Because string `json:"because"`
}

// Missing is evidence that would settle open questions.
type Missing struct {
	Evidence string  `json:"evidence"`
	Command  string  `json:"command"` // quoted for a POSIX shell
	Causes   []Cause `json:"causes"`  // those that it would confirm or rule out
}
