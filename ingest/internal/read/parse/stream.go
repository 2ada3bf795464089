package parse

import (
	"path"
	"regexp"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

var (
	compressed = regexp.MustCompile(`(?:\.(?:gz|zst|bz2|zip))+$`)
	// app.log.1, app.log.2026-12-25-08, app-2026-12-25.0.log, app.log-20261225, 0.log.20261225-082226.
	// A bare number before the extension is left, as app-1.log and app-2.log are two processes.
	rotation = regexp.MustCompile(`[-_.]20\d\d-?\d\d-?\d\d(?:[-_.T]\d+)*|(\.(?:log|out|txt|json))\.(?:\d+|old|bak)$`)
	// Logback numbers its files before the extension, with a dot.
	numbered = regexp.MustCompile(`([^\d])\.\d{1,2}(\.log)$`)
)

// Stream names the log that an entry is a part of: it is the same for all of a log's rotated files.
func Stream(entry bundle.Entry) string {
	folder, name := path.Split(entry.Origin)
	name = compressed.ReplaceAllString(name, "")
	name = numbered.ReplaceAllString(rotation.ReplaceAllString(name, "$1"), "$1$2")
	stream := folder + name
	if entry.Host != "" && !strings.Contains("/"+folder, "/"+entry.Host+"/") {
		stream = entry.Host + ":" + stream
	}
	if entry.Command != "" {
		stream += " (" + entry.Command + ")"
	}
	return stream
}

func renameStreams(set *evidence.Set, rename func(string) string) {
	set.EachOrigin(func(_ evidence.Kind, origin *evidence.Origin) {
		if origin.Process != "" {
			origin.Process = rename(origin.Process)
		}
	})
	for i := range set.Events {
		set.Events[i].Stream = rename(set.Events[i].Stream)
	}
	for i := range set.Activities {
		set.Activities[i].Stream = rename(set.Activities[i].Stream)
	}
	for i := range set.Settings {
		set.Settings[i].Stream = rename(set.Settings[i].Stream)
	}
}
