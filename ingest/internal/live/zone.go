package live

import (
	"os"
	"strings"
	"time"
)

// zoneOf names the zone that local logs are written in. A JVM's own counts for
// more than the host's, as a container or -Duser.timezone may set another.
func zoneOf(sources []source) string {
	now := time.Now()
	_, hostOffset := now.Zone()
	for _, source := range sources {
		if dumps, ok := source.(*dumpSource); ok && dumps.zoneOffset().Known {
			if offset := int(dumps.zoneOffset().Value.Seconds()); offset != hostOffset {
				return now.In(time.FixedZone("", offset)).Format("-07:00")
			}
		}
	}
	// A name is better than an offset, for logs from before the clocks last changed.
	link, _ := os.Readlink("/etc/localtime")
	_, linked, _ := strings.Cut(link, "zoneinfo/")
	for _, name := range []string{strings.TrimPrefix(os.Getenv("TZ"), ":"), linked} {
		if zone, err := time.LoadLocation(name); err == nil && name != "" {
			if _, offset := now.In(zone).Zone(); offset == hostOffset {
				return name
			}
		}
	}
	return now.Format("-07:00")
}
