package transcript

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// prompt is a line on which a command was typed.
type prompt struct {
	host    string // empty if the prompt names none
	command string
	clock   string // a time that the prompt shows
	// doubtful means that only its command tells it from other text.
	doubtful bool
}

const (
	// "(venv) " or "[08:22:26] " before the prompt proper.
	leadPattern = `^(?:\([\w.-]+\) )?(?:\[?(?P<clock>(?:[\d/-]{10}[ T])?\d\d:\d\d:\d\d)\]? ?)?`
	userPattern = `(?:[\w.\\-]+|I have no name!)`
	hostPattern = `(?P<host>[A-Za-z0-9][\w.-]*)`
	restPattern = `(?: +(?P<command>.*))?$`
)

// promptStyles can be nothing but prompts.
var promptStyles = compileStyles(
	userPattern+`@`+hostPattern+`: ?[~/][^$#%>]*[$#%>]`,             // ops@app-1:~/logs$
	`\[`+userPattern+`@`+hostPattern+`[ :][^\]]*\] ?[$#%]`,          // [ops@app-1 logs]$
	userPattern+`@`+hostPattern+`(?: [^\s$#%>]+){0,2} ?[$#%>]`,      // ops@app-1 logs %
	hostPattern+`:(?:[~/][^\s$#]* ?|[\w.-]+ [\w.-]+|~ [\w.-]+)[$#]`, // app-1:/opt # and app-1:logs ops$
	`-?(?:ba|z|k)?sh-[\d.]+[$#]`,                                    // bash-5.1$
	`[~/][\w./-]* [$#]`,                                             // /opt/kafka $
	`PS [A-Za-z/][^>]*>`,                                            // PS C:\kafka>
	`(?:└─)?\$`,
	`(?:[~/][\w./-]* )?❯`,
	`➜ +\S+(?: git:\(\S+\))?(?: ✗)?`,
)

// windowsPrompt has no space before the command: C:\kafka>jstack 4242
var windowsPrompt = regexp.MustCompile(`^[A-Za-z]:\\[^>]*>(?P<command>.*)$`)

// doubtfulPrompt also starts comments, quotations and librdkafka's messages, so
// it counts only before a command that we know. "+" is from `set -x`.
var doubtfulPrompt = regexp.MustCompile(`^(?:[\w.-]*[#%$]|>|\++) +(?P<command>.*)$`)

var knownCommand = regexp.MustCompile(`^(?:sudo (?:-u \S+ )?)?(?:\S*[/\\])?(?:` +
	`kafka-[\w-]+(?:\.sh|\.bat)? +-|zkCli|zookeeper-shell|rpk group|(?:jstack|jstat|jcmd) +[-\d$]|` +
	`(?:date|top|ifconfig|hostname|nproc)(?:$| *;| +[-+&]| eth)|(?:ip|sar|ps) +-|sleep \d|` +
	`(?:cat|tail|grep|curl) .*[./]\w+\S*$|(?:kubectl|docker) .*(?:exec|logs) )`)

func compileStyles(styles ...string) []*regexp.Regexp {
	var compiled []*regexp.Regexp
	for _, style := range styles {
		compiled = append(compiled, regexp.MustCompile(leadPattern+style+restPattern))
	}
	return compiled
}

// promptWidth is how far into a line a prompt may end.
const promptWidth = 160

func parsePrompt(line string) (prompt, bool) {
	if hasFractionalTime(line) || !mayBePrompt(line) {
		return prompt{}, false
	}
	for _, style := range promptStyles {
		if found, ok := matchPrompt(style, line); ok {
			return found, true
		}
	}
	if found, ok := matchPrompt(windowsPrompt, line); ok {
		return found, true
	}
	found, ok := matchPrompt(doubtfulPrompt, line)
	found.doubtful = true
	return found, ok && knownCommand.MatchString(found.command)
}

// hasFractionalTime tells a log's "2026-03-14 09:30:05.123" from a prompt's clock, which shows whole seconds.
func hasFractionalTime(line string) bool {
	const minutesEnd, secondsEnd = len("2026-03-14 09:30"), len("2026-03-14 09:30:05")
	line = strings.TrimPrefix(line, "[")
	return len(line) > secondsEnd && isDigit(line[0]) && line[minutesEnd] == ':' && (line[secondsEnd] == '.' || line[secondsEnd] == ',')
}

// IsPrompt reports whether a line is a shell's prompt.
func IsPrompt(line string) bool {
	_, found := parsePrompt(strings.TrimSpace(line))
	return found
}

// mayBePrompt spares table rows and stack frames the regular expressions.
func mayBePrompt(line string) bool {
	if line == "" || line[0] == '"' || strings.HasPrefix(line, "at ") || strings.HasPrefix(line, "- ") {
		return false
	}
	start := line[:min(len(line), promptWidth)]
	return line[0] == '+' || containsOneOf(start, "$", "#", "%", ">", "❯", "➜")
}

func matchPrompt(style *regexp.Regexp, line string) (prompt, bool) {
	match := style.FindStringSubmatch(line)
	if match == nil {
		return prompt{}, false
	}
	group := func(name string) string {
		if i := style.SubexpIndex(name); i >= 0 {
			return match[i]
		}
		return ""
	}
	found := prompt{host: group("host"), command: strings.TrimSpace(group("command")), clock: group("clock")}
	if found.host == "localhost" {
		found.host = ""
	}
	return found, true
}

// valueFlags are the flags of ssh, kubectl and docker that take the next word.
var valueFlags = map[string][]string{
	"ssh":     {"-i", "-p", "-l", "-o", "-J", "-F", "-L", "-R"},
	"kubectl": kubectlValueFlags,
	"oc":      kubectlValueFlags,
	"docker":  {"-u", "--user", "-e", "-w", "--since", "--tail", "-n"},
}

var kubectlValueFlags = []string{
	"-n", "--namespace", "-c", "--container", "--context", "--cluster", "--user", "--as", "--kubeconfig",
	"--since", "--since-time", "--tail", "-l", "--selector",
}

// remoteHost reports whether a command runs on another machine, pod or
// container than its prompt's, and on which if it says so plainly.
func remoteHost(command string) (host string, remote bool) {
	words := strings.Fields(command)
	for i, word := range words {
		program := extension.ReplaceAllString(path.Base(word), "")
		flags, ok := valueFlags[program]
		if !ok {
			continue
		}
		operands := operandsOf(words[i+1:], flags)
		if program != "ssh" {
			if len(operands) == 0 || operands[0] != "exec" && operands[0] != "logs" {
				continue
			}
			operands = operands[1:]
		}
		if len(operands) > 0 {
			host = strings.TrimPrefix(operands[0][strings.IndexByte(operands[0], '@')+1:], "pod/")
		}
		if !plainHost.MatchString(host) {
			host = ""
		}
		return host, true
	}
	return "", false
}

var plainHost = regexp.MustCompile(`^` + hostPattern + `$`)

func operandsOf(words, valued []string) []string {
	var operands []string
	for i := 0; i < len(words); i++ {
		switch {
		case slices.Contains(valued, words[i]):
			i++
		case !strings.HasPrefix(words[i], "-"):
			operands = append(operands, words[i])
		}
	}
	return operands
}
