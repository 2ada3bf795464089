package clients

import ev "github.com/lagmortem/lagmortem/internal/evidence"

// MirrorMaker 1, and MirrorMaker 2, which is a source task of Connect's and commits to no group.
// Why a send failed is in the producer's exception below these lines.
var _ = register(&client{
	library:   ev.Java,
	framework: ev.MirrorMaker,
	turn:      beforeItsLibrary,
	messages: []Message{
		Says("Mirror maker thread failure due to", ev.ConsumerDied).like("[mirrormaker-thread-0] Mirror maker thread failure due to"),
		Says("Mirror maker thread exited abnormally", ev.ConsumerDied).
			like("[mirrormaker-thread-0] Mirror maker thread exited abnormally, stopping the whole mirror maker."),
		Says("Closing producer due to send failure", ev.ConsumerDied).like("Closing producer due to send failure."),
		Says("uncaught and unrecoverable exception", ev.ConsumerDied).With("WorkerSourceTask").With("MirrorSourceConnector").
			like("WorkerSourceTask{id=MirrorSourceConnector-0} Task threw an uncaught and unrecoverable exception"),
	},
})
