package transcript

import (
	"regexp"
	"slices"
	"strings"
)

// elided stands for one or more words that were left out.
const elided = "…"

// program lists what is kept of a command. All that no row allows is left out, and so is any other program's name.
type program struct {
	name *regexp.Regexp
	// flags stand alone. Each of valued is kept with its value. A nil pattern keeps nothing.
	flags, valued, operands *regexp.Regexp
	// runs means that a word may start another command, and remote that the first operand names where.
	runs, remote bool
}

func allows(pattern *regexp.Regexp, word string) bool {
	return pattern != nil && pattern.MatchString(word)
}

func whole(pattern string) *regexp.Regexp { return regexp.MustCompile(`^(?:` + pattern + `)$`) }

const (
	plainFlag = `-[A-Za-z]{1,4}\d*|--[a-z-]+`
	amount    = `[-+]?\d{1,9}(?:\.\d+)?(?:m?s|[mh])?`
	variable  = `\$\{?[A-Za-z_]\w*\}?`
	fileName  = `[\w./*:\\~-]*\.(?:log|txt|out|jsonl?|csv|ya?ml|properties|conf|env|stat|gz|zst)[\w.*-]*|/(?:var|proc|sys|tmp)/[\w./*-]+`
)

var programs = []program{
	{
		name:     whole(`kafka-(?:consumer-groups|consumer-offset-checker|topics|get-offsets|run-class)`),
		flags:    whole(`--(?:describe|list|all-groups|all-topics|members|state|offsets|verbose|new-consumer|time)`),
		valued:   whole(`--(?:bootstrap-server|broker-list|zookeeper|command-config|group|topic|time)`),
		operands: whole(`(?:\w+\.)+tools\.\w+`),
	},
	{name: whole(`kcat|kafkacat`), flags: whole(`-[LQJ]+`), valued: whole(`-[bt]`)},
	{
		name: whole(`rpk|kafkactl|kaf`), valued: whole(`describe|consumer-group|cg|--brokers|--group`),
		operands: whole(`group|topic|list`),
	},
	{
		name: whole(`zkCli|zookeeper-shell`), flags: whole(`-[Rsw]`), valued: whole(`-server`),
		operands: whole(`ls2?|get|stat|[\w.-]+:\d+[\w/]*|(?:/[\w.-]+)*/(?:consumers|brokers)(?:/\S*)?`),
	},
	{
		name: whole(`jstack|jcmd|jattach|jhsdb|jstat|jps|kill|py-spy`), flags: whole(`-[A-Za-z]{1,12}\d*|--[a-z]+`),
		operands: whole(amount + `|` + variable + `|\d+@[\w.:-]+|jstack|QUIT|threaddump|dump|(?:Thread|GC)\.\w+`),
	},
	{
		name:     whole(`date|sleep|seq|top|ps|sar|ip|ifconfig|hostname|nproc|uptime`),
		flags:    whole(`-[A-Za-z\d]{1,12}|--[a-z-]+`),
		operands: whole(amount + `|` + variable + `|\+%[%\w :.-]*|[\d,]+|aux|link|addr|show|E?DEV|(?:eth|en|em|bond|wl|br|lo|ib)[\w.:-]*`),
	},
	{
		name:  whole(`z?cat|tail|head|less|more|type|[efz]?grep|awk|sed|sort|jq|tee`),
		flags: whole(plainFlag), operands: whole(amount + `|` + fileName),
	},
	{name: whole(`curl|wget`), flags: whole(`-[sSkL]+`)},
	{name: whole(`journalctl`), flags: whole(`-[kf]`), valued: whole(`-u|--unit`)},
	{name: whole(`dmesg|pgrep|pidof|echo|cd|ls|export|env|clear|exit`)},
	{name: whole(`ssh`), runs: true, remote: true},
	{
		name: whole(`kubectl|oc|docker`), flags: whole(`-[Afp]|--(?:previous|timestamps|prefix|all-namespaces)`),
		valued: whole(`-n|--namespace|--container|-o`), runs: true, remote: true,
		operands: whole(`exec|logs|get|describe|top|rollout|history|compose|--|(?:pods?|po|events|deploy(?:ments?)?|hpa|sts|rs)(?:/[a-z\d.-]+)?`),
	},
	{name: whole(`sudo|watch|timeout|time|nohup|sshpass|(?:ba|z)?sh|while|until|for|do|done|true`), runs: true},
}

var (
	// A word runs to the next space or operator outside quotes. An open quote runs to the end.
	shellWord  = regexp.MustCompile("\\$\\(|[;|&()`]+|(?:\"(?:[^\"\\\\]|\\\\.)*\"?|'[^']*'?|\\\\.|\\$[^(\\s;|&\"']|[^\\s;|&()`\"'$])+|\\$")
	isOperator = regexp.MustCompile("^(?:\\$\\(|[;|&()`]+)$")
	extension  = regexp.MustCompile(`\.(?:sh|bat|cmd|exe)$`)
	// queryWord matches what tells, in a query, whether a series without a name is lag.
	queryWord = regexp.MustCompile(`(?i)(?:^|[^a-z]|consumer|offset|kafka)(lag)|(backlog|积压|堆积|offset|water.?mark)`)
)

// neededOf returns a command line with only what the rows of programs allow.
func neededOf(typed string) string {
	words := shellWord.FindAllStringIndex(typed, -1)
	var c cutter
	for i := 0; i < len(words); i++ {
		word, next := typed[words[i][0]:words[i][1]], ""
		if i+1 < len(words) {
			next = typed[words[i+1][0]:words[i+1][1]]
		}
		kept, withNext := c.read(word, next, typed[words[i][0]:])
		c.write(words[i], kept)
		if withNext {
			i++
			c.write(words[i], next)
		}
	}
	return c.kept.String()
}

// cutter walks the words of a command line, and remembers which program they belong to.
type cutter struct {
	kept strings.Builder
	end  int // of the last word

	current *program
	host    string     // that the current program is yet to name
	outer   []*program // those around $( … )
	started bool       // a program's name has been passed
}

func (c *cutter) write(at []int, word string) {
	if word != elided || !strings.HasSuffix(c.kept.String(), elided) {
		c.kept.WriteString(strings.Repeat(" ", at[0]-c.end) + word)
	}
	c.end = at[1]
}

// read returns what is kept of a word, and whether the next is its value. The rest of the line starts with the word.
func (c *cutter) read(word, next, rest string) (kept string, withNext bool) {
	if isOperator.MatchString(word) {
		c.pass(word)
		return word, false
	}
	bare := strings.Trim(word, `"'`)
	if c.host != "" && strings.HasSuffix(bare, c.host) {
		kept, c.host = c.host, ""
		return kept, false
	}
	if !c.started || c.current != nil && c.current.runs {
		if kept, isCommand := c.start(word, rest); isCommand {
			return kept, false
		}
	}
	flag, _, hasValue := strings.Cut(bare, "=")
	switch p := c.current; {
	case p == nil:
	case allows(p.valued, flag) && hasValue, allows(p.operands, bare):
		return word, false
	case allows(p.valued, bare):
		isValue := !isOperator.MatchString(next) && !allows(p.valued, next) && !flagStart.MatchString(next)
		return word, isValue && next != ""
	case allows(p.flags, bare):
		return word, false
	}
	return elided + hintsOf(word), false
}

var flagStart = regexp.MustCompile(`^-\D`)

// pass moves past an operator, which starts or ends a substitution, or starts another command.
func (c *cutter) pass(operator string) {
	switch last := len(c.outer) - 1; {
	case operator == "$(", operator == "`" && last < 0:
		c.outer, c.current, c.started = append(c.outer, c.current), nil, false
	case last >= 0 && (operator == ")" || operator == "`"):
		c.outer, c.current, c.started = c.outer[:last], c.outer[last], true
	default:
		c.current, c.started, c.host = nil, false, ""
	}
}

// start takes a word as a program's name, or as a quoted command line.
func (c *cutter) start(word, rest string) (kept string, isCommand bool) {
	if quote := word[:1]; c.started && strings.Contains(`"'`, quote) && strings.Contains(word, " ") {
		return quote + neededOf(strings.TrimSuffix(word[1:], quote)) + quote, true
	}
	name := strings.Trim(word[strings.LastIndexAny(word, `/\`)+1:], `"'`)
	bare := extension.ReplaceAllString(name, "")
	at := slices.IndexFunc(programs, func(p program) bool { return p.name.MatchString(bare) })
	if at >= 0 && !strings.Contains(word, "=") {
		c.current, c.started = &programs[at], true
		if c.current.remote {
			c.host, _ = remoteHost(rest)
		}
		return name, true
	}
	if c.started {
		return "", false
	}
	c.started = !strings.Contains(word, "=") // a variable may be set before the program's name
	if c.started && strings.HasSuffix(name, ".sh") {
		return elided + ".sh", true // a script may print several formats
	}
	return elided, true
}

// hintsOf keeps, of a word that is left out, what tells whether a query was for lag.
func hintsOf(word string) (hints string) {
	for _, match := range queryWord.FindAllStringSubmatch(word, -1) {
		if hint := strings.ToLower(match[1]+match[2]) + elided; !strings.Contains(hints, hint) {
			hints += hint
		}
	}
	return hints
}
