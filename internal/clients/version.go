package clients

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Version is a library's version as major, minor, patch. All zero means unknown.
type Version [3]int

// Known reports whether a log gave the version.
func (v Version) Known() bool { return v != Version{} }

// Before reports whether the version is known and older than a release.
func (v Version) Before(release ...int) bool { return v.Known() && slices.Compare(v[:], release) < 0 }

// AtLeast reports whether the version is known and no older than a release.
func (v Version) AtLeast(release ...int) bool { return v.Known() && !v.Before(release...) }

func (v Version) String() string { return fmt.Sprintf("%d.%d.%d", v[0], v[1], v[2]) }

// ParseVersion reads a version as a client logs it. What can't be read is unknown.
func ParseVersion(text string) Version {
	var v Version
	numbers, build, _ := strings.Cut(text, "-")
	for i, part := range strings.SplitN(numbers, ".", 4) {
		if i < len(v) {
			v[i], _ = strconv.Atoi(part)
		}
	}
	if build != "ccs" && build != "ce" {
		return v
	}
	// Confluent's builds have numbers of their own.
	switch {
	case v[0] == 5:
		return Version{2, v[1]}
	case v[0] == 6:
		return Version{2, 6 + v[1]}
	case v[0] > 6:
		return Version{v[0] - 4, v[1]}
	}
	return v
}
