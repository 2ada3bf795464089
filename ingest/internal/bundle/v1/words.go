package v1

import "github.com/lagmortem/lagmortem/internal/evidence"

// What each word of format 1 means today. The words never change.

var sourceKinds = map[string]evidence.SourceKind{
	"log":            evidence.KindLog,
	"group-table":    evidence.KindGroupTable,
	"kafka-snapshot": evidence.KindKafkaSnapshot,
	"zookeeper":      evidence.KindZooKeeper,
	"lag-history":    evidence.KindLagHistory,
	"thread-dump":    evidence.KindThreadDump,
	"gc":             evidence.KindGC,
	"cpu":            evidence.KindCPU,
	"network":        evidence.KindNetwork,
	"settings":       evidence.KindSettings,
	"unknown":        evidence.KindUnknown,
}

var groupStates = map[string]evidence.GroupState{
	"stable":      evidence.StateStable,
	"rebalancing": evidence.StateRebalancing,
	"empty":       evidence.StateEmpty,
	"dead":        evidence.StateDead,
}

var protocols = map[string]evidence.Protocol{
	"classic":   evidence.ProtocolClassic,
	"consumer":  evidence.ProtocolConsumer,
	"zookeeper": evidence.ProtocolZooKeeper,
}

var eventKinds = map[string]evidence.EventKind{
	"client-started":      evidence.ClientStarted,
	"subscribed":          evidence.Subscribed,
	"assigned-manually":   evidence.AssignedManually,
	"joining":             evidence.Joining,
	"joined":              evidence.Joined,
	"assigned":            evidence.Assigned,
	"assignment-share":    evidence.AssignmentShare,
	"revoked":             evidence.Revoked,
	"lost":                evidence.Lost,
	"rebalance-notice":    evidence.RebalanceNotice,
	"idle-thread":         evidence.IdleThread,
	"poll-timeout":        evidence.PollTimeout,
	"poll-resumed":        evidence.PollResumed,
	"left":                evidence.Left,
	"closed":              evidence.Closed,
	"session-expired":     evidence.SessionExpired,
	"member-rejected":     evidence.MemberRejected,
	"instance-fenced":     evidence.InstanceFenced,
	"member-added":        evidence.MemberAdded,
	"member-replaced":     evidence.MemberReplaced,
	"missed-rebalance":    evidence.MissedRebalance,
	"rebalance-started":   evidence.RebalanceStarted,
	"group-stabilized":    evidence.GroupStabilized,
	"group-emptied":       evidence.GroupEmptied,
	"committed":           evidence.Committed,
	"commit-failed":       evidence.CommitFailed,
	"commit-delayed":      evidence.CommitDelayed,
	"resumed":             evidence.Resumed,
	"no-committed-offset": evidence.NoCommittedOffset,
	"out-of-range":        evidence.OutOfRange,
	"position-reset":      evidence.PositionReset,
	"sought":              evidence.Sought,
	"unstable-offsets":    evidence.UnstableOffsets,
	"bad-record":          evidence.BadRecord,
	"handler-failed":      evidence.HandlerFailed,
	"record-skipped":      evidence.RecordSkipped,
	"downstream-error":    evidence.DownstreamError,
	"consumer-died":       evidence.ConsumerDied,
	"consumer-restarted":  evidence.ConsumerRestarted,
	"out-of-memory":       evidence.OutOfMemory,
	"coordinator-lost":    evidence.CoordinatorLost,
	"coordinator-found":   evidence.CoordinatorFound,
	"broker-unreachable":  evidence.BrokerUnreachable,
	"access-denied":       evidence.AccessDenied,
	"throttled":           evidence.Throttled,
	"back-pressure":       evidence.BackPressure,
	"restoring":           evidence.Restoring,
	"other-error":         evidence.OtherError,
}

var clients = map[string]evidence.Client{
	"java":         evidence.Java,
	"scala":        evidence.Scala,
	"librdkafka":   evidence.Librdkafka,
	"kafka-python": evidence.KafkaPython,
	"kafkajs":      evidence.KafkaJS,
	"sarama":       evidence.Sarama,
	"franz-go":     evidence.FranzGo,
	"broker":       evidence.Broker,
}

var frameworks = map[string]evidence.Framework{
	"spring":  evidence.Spring,
	"streams": evidence.Streams,
	"connect": evidence.Connect,
}

var settingsForms = map[string]evidence.SettingsForm{
	"config-dump":       evidence.ConfigDump,
	"properties":        evidence.Properties,
	"spring-properties": evidence.SpringProperties,
	"spring-yaml":       evidence.SpringYAML,
}

var threadStates = map[string]evidence.ThreadState{
	"RUNNABLE":      evidence.Runnable,
	"BLOCKED":       evidence.Blocked,
	"WAITING":       evidence.Waiting,
	"TIMED_WAITING": evidence.TimedWaiting,
}
