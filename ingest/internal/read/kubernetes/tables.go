package kubernetes

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Table reads the tables of `kubectl get` and `kubectl events`.
var Table = format.Format{Name: "kubectl table", Kind: evidence.KindKubernetes, Detect: detectTable, Parse: parseTables}

// tables tells the kinds apart by the columns that they start with.
var tables = []struct {
	header *regexp.Regexp
	read   func(row) (object, bool)
}{
	{headerOf("NAME READY STATUS RESTARTS"), podOfRow},
	{headerOf("LAST SEEN TYPE REASON OBJECT"), eventOfRow},
	{headerOf("NAME READY UP-TO-DATE AVAILABLE"), workloadOfRow(kindDeployment)},
	{headerOf("NAME DESIRED CURRENT READY AGE"), workloadOfRow(kindReplicaSet)},
	{headerOf("NAME READY AGE"), workloadOfRow(kindStatefulSet)},
	{headerOf("NAME REFERENCE TARGETS MINPODS MAXPODS"), autoscalerOfRow},
	{headerOf("NAME SCALETARGETKIND SCALETARGETNAME"), autoscalerOfRow},
}

const betweenColumns = `[ \t\x{a0}|,;"*]`

func headerOf(names string) *regexp.Regexp {
	return regexp.MustCompile(`(?im)^` + betweenColumns + `*(?:NAMESPACE` + betweenColumns + `+)?` +
		strings.ReplaceAll(names, " ", betweenColumns+`+`) + `\b`)
}

func detectTable(text string) bool {
	for line := range strings.Lines(text) {
		if readerUnder(line) != nil {
			return true
		}
	}
	return false
}

// readerUnder returns what reads the rows below a header, or nil if the line is none.
func readerUnder(line string) func(row) (object, bool) {
	// This runs on every line of every file's head.
	if start := strings.TrimLeft(line, " \t\u00a0|,;\"*"); start == "" || !strings.Contains("NnLl", start[:1]) {
		return nil
	}
	for _, table := range tables {
		if table.header.MatchString(line) {
			return table.read
		}
	}
	return nil
}

// otherHeader matches the header of a kind that is not read, as `kubectl get all` prints among the others.
var otherHeader = regexp.MustCompile(`^\s*(?:NAMESPACE\s+)?NAME\s+[A-Z]`)

func parseTables(part format.Part, into *evidence.Set) (format.Result, error) {
	r := newReader(part, into)
	var header columns
	var read func(row) (object, bool)
	for index, line := range cells.Lines(part.Text) {
		if next := readerUnder(line); next != nil {
			header, read = columnsOf(line), next
			continue
		}
		if otherHeader.MatchString(line) {
			read = nil
			r.result.Warn("tables of other kinds than pods, events, workloads and autoscalers were not read")
		}
		if read == nil || cells.Decoration(line) {
			continue
		}
		values := header.read(line)
		o, fits := read(values)
		if !fits {
			r.result.Skip(part, index, line, "it does not fit the columns")
			continue
		}
		name := values["NAME"]
		o.index, o.Metadata.Namespace, o.Metadata.Name = index, values["NAMESPACE"], name[strings.IndexByte(name, '/')+1:]
		r.add(&o)
	}
	return r.finish()
}

var readyCount = regexp.MustCompile(`^\d+/\d+$`)

func podOfRow(values row) (object, bool) {
	o := object{Kind: kindPod}
	o.Metadata.Created, o.Status.PodIP = ageOf(values["AGE"]), values["IP"]
	if node := values["NODE"]; node != "<none>" {
		o.Spec.Node = node
	}
	restarts, _, _ := strings.Cut(values["RESTARTS"], " ")
	status := containerStatus{Restarts: number(restarts)}
	switch values["STATUS"] {
	case "OOMKilled":
		status.State.Terminated.Reason = values["STATUS"]
	case "Evicted":
		o.Status.Phase, o.Status.Reason = "Failed", values["STATUS"]
	case "Completed":
		o.Status.Phase = "Succeeded"
	}
	o.Status.Containers = []containerStatus{status}
	return o, readyCount.MatchString(values["READY"])
}

// repeatedAge is "2m5s (x9 over 14m)".
var repeatedAge = regexp.MustCompile(`^(\S+) \(x(\d+) over (\S+)\)$`)

func eventOfRow(values row) (object, bool) {
	o := object{Kind: kindEvent}
	o.Reason, o.Message, o.Involved = values["REASON"], firstLine(values["MESSAGE"]), referenceTo(values["OBJECT"])
	o.Involved.FieldPath = values["SUBOBJECT"]
	age := cmp.Or(values["LAST SEEN"], values["AGE"])
	o.Last, o.First, o.Count = ageOf(age), ageOf(values["FIRST SEEN"]), number(values["COUNT"])
	// `get events` alone hides repeats. It writes kinds in lower case, and the others don't.
	hidesRepeats := values["OBJECT"] != "" && values["OBJECT"] == strings.ToLower(values["OBJECT"])
	if repeats := repeatedAge.FindStringSubmatch(age); repeats != nil {
		o.Last, o.Count, o.First = ageOf(repeats[1]), number(repeats[2]), ageOf(repeats[3])
	} else if !hidesRepeats {
		o.First, o.Count = o.Last, 1
	}
	return o, values["TYPE"] == "Normal" || values["TYPE"] == "Warning"
}

func workloadOfRow(kind string) func(row) (object, bool) {
	return func(values row) (object, bool) {
		o := object{Kind: kind}
		o.Metadata.Created = ageOf(values["AGE"])
		names, images := strings.Split(values["CONTAINERS"], ","), strings.Split(values["IMAGES"], ",")
		for i := range min(len(names), len(images)) {
			o.Spec.Template.Spec.Containers = append(o.Spec.Template.Spec.Containers, container{Name: names[i], Image: images[i]})
		}
		return o, o.Metadata.Created.known()
	}
}

func autoscalerOfRow(values row) (object, bool) {
	o := object{Kind: kindHPA}
	o.Spec.Target = referenceTo(values["REFERENCE"])
	if target := values["SCALETARGETNAME"]; target != "" {
		o.Kind, o.Spec.Target.Name, o.Metadata.Annotations.Paused = kindScaledObject, target, scalar(values["PAUSED"])
	}
	o.Spec.MaxReplicas, o.Status.Replicas = number(cmp.Or(values["MAXPODS"], values["MAX"])), number(values["REPLICAS"])
	return o, o.Spec.Target.Name != ""
}
