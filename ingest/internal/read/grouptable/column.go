package grouptable

import "strings"

type column int

const (
	colOther column = iota
	colGroup
	colTopic
	colPartition
	colCommitted
	colEnd
	colLogStart
	colLag
	colEpoch // and other numbers that are of no use
	colMember
	colOwner
	colInstance
	colHost
	colClient
	colPartitionCount
	colAssignment
	colTargetAssignment
	colCoordinator
	colAssignor
	colState
	colMemberCount
	colError
	colTime
	columnKinds
)

// columnNames holds every tool's names, in capitals and without punctuation.
var columnNames = map[string]column{
	"GROUP": colGroup, "GROUPID": colGroup, "CONSUMERGROUP": colGroup,
	"TOPIC": colTopic, "PARTITION": colPartition, "PID": colPartition,
	"CURRENTOFFSET": colCommitted, "OFFSET": colCommitted, "CONSUMEROFFSET": colCommitted,
	"LOGENDOFFSET": colEnd, "LOGSIZE": colEnd, "NEWESTOFFSET": colEnd,
	"LOGSTARTOFFSET": colLogStart, "OLDESTOFFSET": colLogStart, "LAG": colLag,
	"LEADEREPOCH": colEpoch, "CURRENTEPOCH": colEpoch, "TARGETEPOCH": colEpoch,
	"GROUPEPOCH": colEpoch, "TARGETASSIGNMENTEPOCH": colEpoch, "LEAD": colEpoch, "BROKER": colEpoch,
	"CONSUMERID": colMember, "MEMBERID": colMember, "OWNER": colOwner,
	"GROUPINSTANCEID": colInstance, "INSTANCEID": colInstance,
	"HOST": colHost, "CLIENTHOST": colHost, "CLIENTID": colClient,
	"PARTITIONS": colPartitionCount, "ASSIGNMENT": colAssignment, "CURRENTASSIGNMENT": colAssignment,
	"ASSIGNEDPARTITIONS": colAssignment, "TARGETASSIGNMENT": colTargetAssignment,
	"COORDINATORID": colCoordinator, "COORDINATOR": colCoordinator,
	"ASSIGNMENTSTRATEGY": colAssignor, "STATE": colState, "MEMBERS": colMemberCount,
	"ERROR": colError, "UPGRADED": colOther, "TYPE": colOther,
	"TIME": colTime, "TIMESTAMP": colTime, "DATE": colTime, "DATETIME": colTime,
}

// leadingColumn finds the name at the start of words, which in a table aligned
// with spaces may be several words long: "LOG END OFFSET".
func leadingColumn(words []string, spaced bool) (found column, length int) {
	length = 1
	if spaced {
		length = min(3, len(words))
	}
	for ; length > 0; length-- {
		if found, known := columnNames[canonical(strings.Join(words[:length], ""))]; known {
			return found, length
		}
	}
	return colOther, 0
}

func canonical(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(" -_#()*.", r) {
			return -1
		}
		return r
	}, strings.ToUpper(name))
}
