package message

import ev "github.com/lagmortem/lagmortem/internal/evidence"

var springRows = []row{
	says("partitions assigned:", ev.Assigned).inThisCase().take("<group>: partitions assigned", "assigned:<partitions>"),
	says("partitions revoked:", ev.Revoked).inThisCase().take("<group>: partitions revoked", "revoked:<partitions>"),
	says("partitions lost:", ev.Lost).inThisCase().take("<group>: partitions lost", "lost:<partitions>"),
	says("Consumer stopped", ev.Closed).inThisCase().take("<group>: Consumer stopped"),

	says("Record in retry and not yet recovered", ev.HandlerFailed),
	says("exhausted for", ev.RecordSkipped).with("Backoff"),
	says("Max failures (", ev.RecordSkipped).with("reached for"),
	says("Error while processing: ", ev.RecordSkipped).with("ConsumerRecord(", "@"),
	says("red while processing: ", ev.RecordSkipped).with("Error occur").with("ConsumerRecord(", "@"),
	says("Records discarded:", ev.RecordSkipped),
	says("Failed to determine if this record", ev.HandlerFailed),
	says("Dead-letter publication", ev.HandlerFailed).with("failed"),
	says("Recoverer threw an exception", ev.HandlerFailed),
	says("Error handler threw an exception", ev.HandlerFailed).unlessThrown(),
	says("Error handler threw an error", ev.OtherError),
	routine("Error while stopping the container"),
	says("Consumer exception").inThisCase(),
	says("Container exception"),

	says("Stopping container due to fencing", ev.ConsumerDied, ev.InstanceFenced),
	says("'group.instance.id' has been fenced", ev.ConsumerDied, ev.InstanceFenced),
	says("Stopping container due to an Error", ev.ConsumerDied),
	says("Fatal consumer exception", ev.ConsumerDied),
	says("No offset and no reset policy", ev.ConsumerDied, ev.NoCommittedOffset),
	says("Authorization Exception and no auth", ev.ConsumerDied, ev.AccessDenied),
	says("Authorization Exception, retrying in", ev.AccessDenied),
	says("Consumer thread failed to start", ev.ConsumerDied),
	says("Commit retries exhausted", ev.CommitDelayed).unlessThrown(),
	says("Fatal commit error after revocation", ev.CommitDelayed).unlessThrown(),
	says("Failed to commit before handling error", ev.CommitDelayed).unlessThrown(),
	says("Commit failed for", ev.CommitDelayed).with("OffsetAndMetadata").unlessThrown(),

	throws("KafkaException: Stopped container", ev.ConsumerDied),
	throws("cannot process 'SerializationException's", ev.BadRecord),
	throws("serializer.DeserializationException", ev.BadRecord),
	throws("Seek to current after exception", ev.HandlerFailed),
	throws("ListenerExecutionFailedException", ev.HandlerFailed),
}

var streamsRows = []row{
	says("Detected that the thread is being fenced", ev.Lost),
	says("that got migrated to another thread", ev.Lost),
	says("lost due to missed rebalance", ev.Lost).take(": partitions <partitions> lost"),
	says("Restoration in progress for", ev.Restoring),
	says("Finished restoring changelog", ev.Restoring),
	says("Restoration took", ev.Restoring).take("took <ms>"),
	says("Skipping record due to deserialization error", ev.RecordSkipped),
	says("Exception caught during Deserialization", ev.RecordSkipped).with("WARN"),
	says("Exception caught during Deserialization", ev.BadRecord),
	says("Encountered the following", ev.ConsumerDied).with("during processing"),
	says("All stream threads have died", ev.ConsumerDied),
	says("State transition from", ev.ConsumerDied).with("to ERROR", "to PENDING_ERROR"),
	says("State transition from"),
	says("Replacing thread in the streams uncaught", ev.ConsumerRestarted),
	says("total tasks since the last update", ev.Committed).take("and committed <commits> total"),
	throws("Consumer committing offsets failed", ev.CommitFailed),
}

var connectRows = []row{
	routine("Joined group at generation"),
	says("uncaught and unrecoverable exception", ev.ConsumerDied).without("WorkerSourceTask"),
	says("will not recover until manually restarted", ev.ConsumerDied).without("WorkerSourceTask"),
	says("RetriableException from SinkTask", ev.HandlerFailed),
	says("records failed, remainingRetries", ev.HandlerFailed),
	says("Commit of offsets timed out", ev.CommitDelayed),
	says("Commit of offsets threw an unexpected", ev.CommitDelayed).unlessThrown(),
	says("rewinding to last committed offsets", ev.HandlerFailed).unlessThrown(),
	says("Committing offsets", ev.Committed).with("WorkerSinkTask").with("sequence number"),
	throws("failed due to serialization error", ev.BadRecord).with("Kafka Connect"),
	throws("Tolerance exceeded in error handler", ev.BadRecord),
}
