package who

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// A notice is a line that the kernel, Kubernetes or a supervisor writes about another process.

var (
	// prod  report-29012345-7hq2z  0/1  OOMKilled  0  3d
	podRow = regexp.MustCompile(`(?m)(?:^|\s)(?:pod/)?([a-z0-9][a-z0-9.-]*)[\s|]+\d+/\d+[\s|]+(?:Init:)?OOMKilled\b`)
	// Out of memory: Killed process 4242 (java) total-vm:…; see oom_kill.c
	kernelKill = regexp.MustCompile(`Kill(?:ed)? process (\d+)(?:, UID \d+,)? \(([^)]+)\)`)
)

func giveNoticeToItsSubject(e *evidence.Event, text string) {
	about := evidence.Subject{Host: e.Host}
	switch e.Kind {
	case evidence.OutOfMemory:
		if row := podRow.FindStringSubmatch(text); row != nil {
			// The host is where kubectl ran.
			about = evidence.Subject{Process: "pod " + row[1], Pod: row[1]}
		} else if kill := kernelKill.FindStringSubmatch(text); kill != nil {
			about.PID, _ = strconv.Atoi(kill[1])
			about.Process = onHost("pid "+kill[1], e.Host)
			if about.Runtime = runtimeOfProgram(kill[2]); about.Runtime == "" {
				about.Workload = kill[2]
			}
			if slices.Contains(servers, kill[2]) {
				about.Role = evidence.RoleOther
			}
		}
	case evidence.ProcessStarted, evidence.ProcessExited:
		if e.Detail != "" && e.Role == "" {
			about.Process, about.Workload = onHost(e.Detail, e.Host), WorkloadOfPod(e.Detail)
			about.Pod, about.PID = e.Pod, e.PID
		}
	}
	if about.Process != "" && e.Kind == evidence.OutOfMemory {
		e.Reason = evidence.Killed
	}
	if about.Process != "" {
		e.Subject, e.Stream = about, about.Process
	}
}

// isNoticeStream matches the names that giveNoticeToItsSubject gives to what was killed.
func isNoticeStream(stream string) bool {
	return strings.HasPrefix(stream, "pod ") || strings.HasPrefix(stream, "pid ")
}

func onHost(process, host string) string { return strings.TrimSuffix(process+" on "+host, " on ") }

// servers are the usual victims of the OOM killer that consume nothing.
var servers = strings.Fields("postgres postmaster mysqld mariadbd mongod redis-server memcached nginx envoy prometheus")

var programs = map[string]evidence.Runtime{"java": evidence.JVM, "python": evidence.Python, "node": evidence.Node}

func runtimeOfProgram(name string) evidence.Runtime {
	return programs[strings.TrimRight(name, "0123456789.")]
}
