package rules

import (
	"cmp"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/access"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

// pidOf is the process's id, or a placeholder.
func pidOf(p access.Process) string {
	if p.PID == 0 {
		return "PID"
	}
	return strconv.Itoa(p.PID)
}

// kubectl starts a command in a namespace, which is left to the user's context if it is not known.
func kubectl(verb, namespace string) string {
	if namespace == "" {
		return "kubectl " + verb
	}
	return "kubectl " + verb + " --namespace=" + shellescape.Quote(namespace)
}

func containerFlag(container string) string {
	if container == "" {
		return ""
	}
	return " --container=" + shellescape.Quote(container)
}

// runIn makes one command of steps that look into a process. For a pod they run inside it, and their output is saved outside.
func runIn(p access.Process, steps ...runtimes.Advice) string {
	var commands []string
	for _, step := range steps {
		command := strings.ReplaceAll(step.Command, "PID", pidOf(p))
		if command == "" {
			continue
		}
		if p.Pod != "" && !strings.HasPrefix(p.Pod, "-") {
			command = kubectl("exec -i", p.Namespace) + containerFlag(p.Container) + " " + shellescape.Quote(p.Pod) +
				" -- sh -c " + shellescape.Quote(command)
		}
		commands = append(commands, command+prefixed(" > ", step.SaveAs))
	}
	return strings.Join(commands, "; ")
}

// inTroubledProcess is a Need's command.
func inTroubledProcess(steps ...runtimes.Advice) func(*episode.Episode) string {
	return func(g *episode.Episode) string { return runIn(g.TroubledProcess(), steps...) }
}

// onTroubledHost is a Need's evidence, with the place to take it.
func onTroubledHost(evidence string) func(*episode.Episode) string {
	return func(g *episode.Episode) string {
		what, how, _ := strings.Cut(evidence, " (")
		return what + prefixed(" on ", g.TroubledProcess().Where()) + prefixed(" (", how)
	}
}

// restartCommand deletes the hosts' pods, if each is a pod that Kubernetes replaces.
func restartCommand(g *episode.Episode, hosts ...string) string {
	var pods []string
	namespace := ""
	for _, host := range hosts {
		p := g.ProcessOn(host)
		if !p.Replaced || cmp.Or(namespace, p.Namespace) != p.Namespace {
			return ""
		}
		pods, namespace = append(pods, p.Pod), p.Namespace
	}
	if len(pods) == 0 {
		return ""
	}
	return kubectl("delete pod", namespace) + " -- " + shellescape.QuoteCommand(pods)
}

// adviseRestartOf puts "restart the process on app-1" between two parts of a step.
func (f *Finding) adviseRestartOf(g *episode.Episode, hosts []string, before, after string) {
	what := "restart the process" + human.Verb(max(len(hosts), 1), "", "es") + prefixed(" on ", human.List(hosts))
	f.adviseCommand(diagnosis.Mitigate, human.Capital(before+what+after), restartCommand(g, hosts...))
}
