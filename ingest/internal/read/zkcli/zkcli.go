// Package zkcli reads transcripts of zkCli.sh and zookeeper-shell.sh for what
// ZooKeeper-based consumers keep there.
package zkcli

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/ingest/internal/read/zkid"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Transcript reads a session, or the output of one command.
var Transcript = format.Format{
	Name: "zkCli transcript", Kind: evidence.KindZooKeeper, Detect: detect, Command: oneShot, Trim: trim, Parse: parse,
}

var (
	prompt = regexp.MustCompile(`^\[zk:\s+\S*\([A-Z_]+\)\s+\d+\]\s*`)
	// A value does not name its path: only the command before it does.
	typed   = regexp.MustCompile(`^(ls2?|get|stat)((?:\s+-\w+)*)\s+"?(/[^\s"]*)"?(?:\s+\w+)?$`)
	oneShot = regexp.MustCompile(`(?:zkCli|zookeeper-shell).*?[\s"'](ls2?|get|stat)((?:\s+-\w+)*)\s+["']?(/[^\s"'|;$]*)(?:[\s"'|;]|$)`)
	noise   = regexp.MustCompile(`^(?:$|…$|\[?\d{4}-\d\d-\d\d[ T]\d|WATCHER::|WatchedEvent |SLF4J|log4j:|` +
		`Connecting to |Welcome to Zoo|JLine |at \S+\(|/\S*/java$|[\w.]*Exception)`)
)

func detect(text string) bool {
	if strings.Contains(text, "\nWATCHER::") && strings.Contains(text, "WatchedEvent state:") {
		return true
	}
	return slices.ContainsFunc(cells.Lines(text), func(line string) bool {
		line = strings.TrimSpace(line)
		return prompt.MatchString(line) || typed.MatchString(line) && strings.Contains(line, "/consumers/") || listsConsumers(line)
	})
}

// listsConsumers reports whether a line is the listing of a group's ids.
func listsConsumers(line string) bool {
	ids, isList := children(line)
	isOther := func(id string) bool { return !zkid.Generated(id) || strings.Contains(id, " ") }
	return isList && len(ids) > 0 && !slices.ContainsFunc(ids, isOther)
}

func children(line string) (names []string, isList bool) {
	if !strings.HasPrefix(line, "[") || !strings.HasSuffix(line, "]") {
		return nil, false
	}
	for name := range strings.SplitSeq(line[1:len(line)-1], ",") {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names, true
}

type reader struct {
	*tree
	verb, path string
	answered   bool
	last       *evidence.Offsets // the offset whose stat may follow
	needed     map[int]bool      // the indexes of the lines that were used
}

func parse(part format.Part, into *evidence.Set) (format.Result, error) {
	return read(part).store(into)
}

// trim keeps what concerns consumers and topics. Other nodes hold users' credentials, and whatever applications put there.
func trim(part format.Part, _ *format.Result) (string, error) {
	lines, needed := strings.Split(part.Text, "\n"), read(part).needed
	for i, line := range lines {
		if line = strings.TrimSpace(line); !needed[i] && !watched.MatchString(line) {
			lines[i] = prompt.FindString(line) + leftOut
		}
	}
	return strings.Join(lines, "\n"), nil
}

// leftOut stands for a line or a command, and is no answer.
const leftOut = "…"

var (
	watched    = regexp.MustCompile(`^(?:$|WATCHER::|WatchedEvent state:)`)
	kafkasPath = regexp.MustCompile(`/(?:consumers|brokers/topics)(?:/|$)`)
	statField  = regexp.MustCompile(`^(?:[cmp]Zxid|[cm]time|\w+[vV]ersion|ephemeralOwner|dataLength|numChildren)$`)
	refusal    = regexp.MustCompile(`^(?:Insufficient permission|Authentication is not valid)`)
)

func read(part format.Part) *reader {
	r := &reader{tree: newTree(part), needed: map[int]bool{}}
	r.startCommand(oneShot.FindStringSubmatch(part.Command))
	lines := cells.Lines(part.Text)
	for index := 0; index < len(lines); index++ {
		line := strings.TrimSpace(lines[index])
		if command := prompt.ReplaceAllString(line, ""); command != line || typed.MatchString(line) {
			r.startCommand(typed.FindStringSubmatch(command))
			r.needed[index] = r.verb != ""
		} else if !noise.MatchString(line) {
			whole, more := unwrap(line, lines[index+1:])
			needed := r.readAnswer(index, whole)
			for i := range more + 1 {
				r.needed[index+i] = needed
			}
			index += more
		}
	}
	return r
}

// unwrap joins a list or an object that a terminal broke into lines.
func unwrap(line string, following []string) (whole string, used int) {
	closing, opens := map[byte]string{'[': "]", '{': "}"}[line[0]]
	if !opens || strings.HasSuffix(line, closing) {
		return line, 0
	}
	pieces := []string{line}
	for _, next := range following {
		next = strings.TrimSpace(next)
		startsAnotherList := line[0] == '[' && strings.HasPrefix(next, "[")
		if next == "" || startsAnotherList || prompt.MatchString(next) {
			break
		}
		pieces = append(pieces, next)
		if strings.HasSuffix(next, closing) {
			break
		}
	}
	return strings.Join(pieces, ""), len(pieces) - 1
}

func (r *reader) startCommand(match []string) {
	r.verb, r.path, r.answered, r.last = "", "", false, nil
	if match != nil {
		r.verb, r.path = match[1], strings.TrimSuffix(match[3], "/")
	}
}

var statLine = regexp.MustCompile(`^(\w+)\s+=\s+(.*)`)

// readAnswer reports whether it had a use for the line.
func (r *reader) readAnswer(index int, line string) bool {
	names, isList := children(line)
	stat := statLine.FindStringSubmatch(line)
	switch {
	case strings.HasPrefix(line, "Node does not exist"), line == "null":
	case refusal.MatchString(line):
		r.result.Warn("ZooKeeper refused: " + format.Excerpt(line))
	case stat != nil:
		if stat[1] == "mtime" && r.last != nil {
			r.dateCommit(r.last, stat[2])
		}
		return kafkasPath.MatchString(r.path) && statField.MatchString(stat[1])
	case r.verb == "" && listsConsumers(line):
		r.list(index, "/consumers/"+groupOfIDs(names)+"/ids", names)
	case strings.HasPrefix(r.verb, "ls") && isList:
		r.list(index, r.path, names)
	case r.verb == "ls" && strings.HasPrefix(line, r.path): // ls -R
		r.visit(index, line)
	case r.verb == "ls" && line[0] == '[':
		r.result.Skip(r.part, index, line, "its list is cut off")
	case r.verb == "get" && !r.answered:
		r.answered, r.last = true, r.set(index, r.path, line)
		return kafkasPath.MatchString(r.path)
	default:
		return false
	}
	return true
}

// groupOfIDs is what all the ids have in common before an underscore.
func groupOfIDs(ids []string) string {
	shared := ids[0]
	for _, id := range ids {
		for !strings.HasPrefix(id, shared) {
			shared = shared[:len(shared)-1]
		}
	}
	return shared[:max(0, strings.LastIndexByte(shared, '_'))]
}
