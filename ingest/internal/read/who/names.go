package who

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// outputWords name the files that catch what a process prints beside its log.
var outputWords = strings.Fields("stdout stderr out err error errors nohup catalina console")

// plainWords say what a file holds, or how it is kept, and nothing of whose it is.
var plainWords = append(strings.Fields(`log logs txt json jsonl csv gz zst zip tar current previous old var tmp
	gc jstat jstack jcmd jvm thread threads threaddump threaddumps dump dumps stack stacks javacore goroutine goroutines
	pprof py spy pyspy report reports pid top cpu stat sar ifconfig net network dmesg kernel`), outputWords...)

// IsPlain reports whether a word of a file's name, such as "gc" or "jstack2", names nobody.
func IsPlain(word string) bool {
	word = strings.TrimRightFunc(strings.ToLower(word), unicode.IsDigit)
	return word == "" || slices.Contains(plainWords, word)
}

// dayAndHour is left of "2026-03-14T09" once it is split.
var dayAndHour = regexp.MustCompile(`^\d+t\d+z?$`)

func wordsOf(name string) []string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return slices.DeleteFunc(words, dayAndHour.MatchString)
}

// tellingWords are those of a name that say whose it is, without the number of a replica.
func tellingWords(name string) []string {
	words := slices.DeleteFunc(wordsOf(name), IsPlain)
	for i := range words {
		words[i] = strings.TrimRightFunc(words[i], unicode.IsDigit)
	}
	return words
}

// stemOf is the start of a log's name that its companions repeat: "ledger 0" of ledger-0-stdout.log.1.
func stemOf(file string) []string {
	name, _, _ := strings.Cut(path.Base(file), ".")
	words := wordsOf(name)
	const longestReplicaNumber = 3
	end := slices.IndexFunc(words, func(word string) bool {
		isNumber := strings.TrimFunc(word, unicode.IsDigit) == ""
		return IsPlain(word) && (!isNumber || len(word) > longestReplicaNumber)
	})
	if end >= 0 {
		words = words[:end]
	}
	if !slices.ContainsFunc(words, func(word string) bool { return !IsPlain(word) }) {
		return nil
	}
	return words
}

// replicaIn is the "ledger-0" of ledger-0-goroutines.txt. It is empty for a name such as first.txt, which is all stem.
func replicaIn(file string) string {
	name, _, _ := strings.Cut(path.Base(file), ".")
	stem := stemOf(file)
	rest := wordsOf(name)[len(stem):]
	if !slices.ContainsFunc(rest, func(word string) bool { return slices.Contains(plainWords, word) }) {
		return ""
	}
	return strings.Join(stem, "-")
}

func containsRun(words, run []string) bool {
	for i := 0; len(run) > 0 && i+len(run) <= len(words); i++ {
		if slices.Equal(words[i:i+len(run)], run) {
			return true
		}
	}
	return false
}

func isOutputFile(file string) bool {
	return slices.ContainsFunc(wordsOf(path.Base(file)), func(word string) bool { return slices.Contains(outputWords, word) })
}

var (
	deploymentPod = regexp.MustCompile(`[a-z0-9][a-z0-9-]*-` + evidence.MadeUp + `{8,10}-` + evidence.MadeUp + `{5}`)
	// The ending of a Deployment's, a Job's, a DaemonSet's or a StatefulSet's pod, or of a container of compose or supervisord.
	replicaEnding = regexp.MustCompile(`(?:-` + evidence.MadeUp + `{6,10}|-\d{8,10})?-` + evidence.MadeUp + `{5}$|[-_]\d+$`)
)

func podIn(name string) string { return deploymentPod.FindString(name) }

// WorkloadOfPod guesses from a pod's name at the Deployment, StatefulSet or Job that made it.
func WorkloadOfPod(pod string) string { return replicaEnding.ReplaceAllString(pod, "") }

// commonFolder is the folder that holds all the files, with its final slash.
func commonFolder(files []string) string {
	if len(files) == 0 {
		return ""
	}
	folder, _ := path.Split(files[0])
	for _, file := range files {
		for !strings.HasPrefix(file, folder) {
			folder, _ = path.Split(strings.TrimSuffix(folder, "/"))
		}
	}
	return folder
}
