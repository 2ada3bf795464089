package threaddump

import (
	"html"
	"testing"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format/formattest"
)

func TestADeadlockAloneOrFromAWebPage(t *testing.T) {
	const account = `Found one Java-level deadlock:
=============================
"pay-1":
  waiting to lock monitor 0x01 (object 0x0a, a java.lang.Object),
  which is held by "pay-2"

"pay-2":
  waiting for ownable synchronizer 0x0b, (a java.util.concurrent.locks.ReentrantLock$NonfairSync),
  which is held by "pay-1"
`
	const stacks = `
Java stack information for the threads listed above:
"pay-1":
	at com.shop.Pay.book(Pay.java:9)
"pay-2":
	at com.shop.Pay.refund(Pay.java:19)
`
	const threads = `"pay-1" #11 prio=5 tid=0x1 nid=0x1 waiting for monitor entry
	at com.shop.Pay.book(Pay.java:9)
	- waiting to lock <0x0a> (a java.lang.Object)
	- locked <0x0b> (a java.lang.Object)

"pay-2" #12 prio=5 tid=0x2 nid=0x2 waiting for monitor entry
	at com.shop.Pay.refund(Pay.java:19)
	- waiting to lock <0x0b> (a java.lang.Object)
	- locked <0x0a> (a java.lang.Object)
`
	for text, frames := range map[string]int{account: 0, account + stacks: 1, html.EscapeString(threads): 1} {
		set, _ := formattest.Read(t, Text, formattest.Part("", text))
		dump := set.Dumps[0]
		if len(dump.Threads) != 2 || len(dump.Deadlocks) != 1 || len(dump.Threads[1].Frames) != frames || !dump.Partial {
			t.Errorf("%s\ngave %+v", text, dump)
		}
	}
}
