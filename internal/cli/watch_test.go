package cli

import "testing"

func TestWatchRefusesWhatItCannotDo(t *testing.T) {
	inWorkspace(t)
	for line, text := range map[string]string{
		"watch --dir out":                            "give something to watch",
		"watch .":                                    "give --dir",
		"watch . --dir out --keep 0":                 "neither a count",
		"watch . --dir out --keep 2.5":               "neither a count",
		"watch . --dir out --min-free lots":          "not a size",
		"watch . --dir out --before 1s":              "times --interval",
		"watch . --dir out --interval 1ms":           "--interval must be at least",
		"watch . --dir out --after=-1s":              "must not be negative",
		"watch . --dir out --process (":              "--process",
		"watch . --dir out --duration 1m":            "--duration",
		"watch --dir out --bootstrap-server kafka:1": "name a group",
	} {
		expect(t, line, exitUsage, text)
	}
	expect(t, "watch missing.log --dir out", exitFailed, "missing.log")
	expect(t, "watch - --dir out", exitFailed, "standard input can't be followed")
}
