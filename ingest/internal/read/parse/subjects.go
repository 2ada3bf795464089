package parse

import (
	"github.com/lagmortem/lagmortem/ingest/internal/read/who"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// reading calls read, and passes the subject of each observation that it added to complete.
func reading(set *evidence.Set, read func(), complete func(*evidence.Subject)) {
	before := make([]int, len(evidence.Kinds))
	for i, kind := range evidence.Kinds {
		before[i] = kind.In(set).Len()
	}
	read()
	for i, kind := range evidence.Kinds {
		for list, j := kind.In(set), before[i]; j < list.Len(); j++ {
			complete(&list.Origin(j).Subject)
		}
	}
}

// printedBy places what a command printed in the pod that it names. The prompt's host is only where kubectl ran.
func printedBy(command string) func(*evidence.Subject) {
	pod := who.PodOfCommand(command)
	return func(s *evidence.Subject) {
		if pod != "" {
			s.Host, s.Pod = pod, pod
		}
	}
}
