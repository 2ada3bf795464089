// Package gc reads what a JVM says about its garbage collector: jstat's counters
// and GC logs.
package gc

import (
	"time"

	"github.com/lagmortem/lagmortem/internal/human"
)

// seconds rounds to the microseconds that a JVM prints, so that no error of floating point shows.
func seconds(value float64) time.Duration { return human.Seconds(value).Round(time.Microsecond) }
