package past

import "strings"

// verbs has the present forms that a diagnosis uses. A word that is also a noun or an
// infinitive there ("commits", "stop") is listed only with the neighbour that makes it a verb.
var verbs = table(`
is>was, are>were, has>had, have>had, does>did, do not>did not, can>could, can't>couldn't, cannot>could not
isn't>wasn't, aren't>weren't, doesn't>didn't, don't>didn't
may block>may have blocked, may still be up and look>may have stayed up and looked, may not read>could not read

arrives>arrived, becomes>became, begins>began, belongs>belonged, builds>built, comes>came
crashes>crashed, deletes>deleted, drains>drained, drops>dropped, fails>failed, falls>fell, fills>filled, frees>freed
freezes>froze, gets>got, gives>gave, goes>went, grows>grew, handles>handled, hangs>hung, holds>held, joins>joined
jumps>jumped, keeps>kept, lacks>lacked, lags>lagged, leads>led, leaves>left, lies>lay, loses>lost, makes>made
needs>needed, outlasts>outlasted, overloads>overloaded, owns>owned, reaches>reached, refuses>refused, rises>rose
runs>ran, serves>served, sits>sat, spends>spent, stands>stood, stays>stayed, stops>stopped, takes>took
throttles>throttled, throws>threw, uses>used, waits>waited, works>worked, kills>killed

arrive>arrived, belong>belonged, come too>came too, outlast>outlasted, manage>managed, reach the consumers>reached the consumers
never reach>never reached, stand still>stood still, share one>shared one, use the same>used the same
wait for>waited for, records wait>records waited, keys send>keys sent, producers write>producers wrote
partitions move>partitions moved, partitions get>partitions got, commits stop>commits stopped, heartbeats stop>heartbeats stopped
batches take>batches took, records take>records took, members own>members owned, consumers handle>consumers handled
consumers keep up>consumers kept up, that keep up own>that kept up owned, that fall behind own>that fell behind owned
concurrency change nothing>concurrency changed nothing, others carry on>others carried on

blocks the>blocked the, limits the>limited the, sends the>sent the, sends no>sent no
restores its>restored its, processes nothing>processed nothing
group commits>group committed, group rebalances>group rebalanced, consumer restarts>consumer restarted
consumer pauses>consumer paused, subscription changes>subscription changed, handler calls>handler called, it calls>it called
it polls>it polled, consumer polls>consumer polled, it reads>it read, that reads>that read, consumer reads>consumer read
never returns>never returned, consumers start>consumers started
starts>started, shuts>shut, misses>missed, asks>asked, fetches faster>fetched faster, exits>exited, peaks>peaked
autoscaler scales>autoscaler scaled, by now>by then, now takes>then took, now manage>then managed
meets>met, brings>brought, carries>carried, nears>neared, looks like>looked like, still polls>still polled
only restart get>only restarted got, only come>only came, longer free>longer freed, consumers use>consumers used
group reads>group read, member reads>member read, threads hold>threads held, that hold>that held, threads get>threads got
resume follows>resume followed, leaders keep up>leaders kept up, offset moves>offset moved, records fail>records failed
threads spend>threads spent, do try>did try, never join>never joined, depends on>depended on

does not explain>, is gone in>, is not shown>, are not shown>, is shown>, is seen>, are seen>
is not known>, is unknown>, incident and has no>
is assumed>, are assumed>, is from>, is not counted>, logs are>, and have no line>
are in no figure>, log has>, logs have>, evidence has>, evidence does>, log does>, logs do not>
`)

// beforeInfinitive are the words after which a verb has no tense.
var beforeInfinitive = strings.Fields("to not can can't cannot could couldn't may might must should will would")

// table reads pairs of "present>past". With nothing after the ">", the words stay: they are
// about the evidence, which is still what it is, or about what is to come.
func table(pairs string) map[string]string {
	forms := map[string]string{}
	for pair := range strings.FieldsFuncSeq(pairs, func(r rune) bool { return r == ',' || r == '\n' }) {
		present, past, _ := strings.Cut(strings.TrimSpace(pair), ">")
		if past == "" {
			past = present
		}
		forms[present] = past
	}
	return forms
}
