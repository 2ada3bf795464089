// Package threaddump reads the stack dumps of the JVM, Go, Python and Node, and
// works out from a JVM's locks which thread waits for which.
package threaddump

import (
	"regexp"
	"strconv"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

var pidOfCommand = regexp.MustCompile(`\b(?:jstack|jcmd|jattach|jhsdb|kill)\b(?:\s+(?:-\S+|jstack|QUIT))*\s+(\d+)\b`)

// store dates a part's dumps, adds them to the set and says what they hold.
func store(part format.Part, dumps []evidence.ThreadDump, result format.Result, into *evidence.Set) (format.Result, error) {
	if len(dumps) == 0 {
		return result.Refuse("a thread dump without threads")
	}
	date(dumps, part.Stamp, &result)
	if match := pidOfCommand.FindStringSubmatch(part.Command); match != nil {
		for i := range dumps {
			if dumps[i].PID == 0 {
				dumps[i].PID, _ = strconv.Atoi(match[1])
			}
		}
	}
	into.Dumps = append(into.Dumps, dumps...)
	result.Records, result.Unit, result.Summary = len(dumps), "dump", describe(dumps)
	return result, nil
}
