// Package parallel spreads independent work over the cores. Results keep their order, so no caller depends on the schedule.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Batches calls work for each run of up to size indexes below count, and returns when all are done.
// A single batch starts no goroutine, so size also says how little is not worth sharing.
func Batches(count, size int, work func(from, to int)) {
	if count <= size {
		work(0, count)
		return
	}
	var taken atomic.Int64
	takeAll := func() {
		for {
			from := int(taken.Add(int64(size))) - size
			if from >= count {
				return
			}
			work(from, min(from+size, count))
		}
	}
	var helpers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0)-1, (count-1)/size) {
		helpers.Go(takeAll)
	}
	takeAll()
	helpers.Wait()
}

// MapBatches returns what convert makes of each item. It is for items that take too little time to be shared one by one.
func MapBatches[T, R any](items []T, size int, convert func(T) R) []R {
	results := make([]R, len(items))
	Batches(len(items), size, func(from, to int) {
		for i := from; i < to; i++ {
			results[i] = convert(items[i])
		}
	})
	return results
}

// Map returns what convert makes of each item.
func Map[T, R any](items []T, convert func(T) R) []R { return MapBatches(items, 1, convert) }
