// Package version says which build of lagmortem this is.
package version

import "runtime/debug"

const module = "github.com/lagmortem/lagmortem"

// String is the version that the Go tool recorded at build time: a tag, or a
// pseudo-version that names the commit, with "+dirty" if files were changed.
// It is "devel" if there was no repository to ask.
func String() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return "devel"
	}
	for _, built := range append([]*debug.Module{&info.Main}, info.Deps...) {
		if built.Path == module && built.Version != "" && built.Version != "(devel)" {
			return built.Version
		}
	}
	return "devel"
}
