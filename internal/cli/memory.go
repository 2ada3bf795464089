package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

const (
	// largeHeap is the size past which doubling it, as the collector allows by default, matters on a laptop or a bastion.
	largeHeap = 200e6
	// largeHeapGCPercent is how much such a heap may grow between collections.
	largeHeapGCPercent = 50
)

// spareMemory is called once the evidence is read. It stays to the end, and would otherwise be matched by as much garbage.
func spareMemory() {
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	if memory.HeapAlloc > largeHeap && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(largeHeapGCPercent)
	}
}
