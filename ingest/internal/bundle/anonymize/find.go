package anonymize

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"

	v2 "github.com/lagmortem/lagmortem/ingest/internal/bundle/v2"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// names are the real names in a bundle, each with its kind.
type names map[string]kind

func (n names) add(of kind, name string) {
	if strings.Trim(name, "-?") == "" || name == "__consumer_offsets" {
		return
	}
	if of == groupKind {
		name = clients.OwnPartOfGroup(name)
	}
	if earlier, known := n[name]; !known || of < earlier {
		n[name] = of
	}
}

// findIn notes the names in an entry's fields, and those that its text gives away by their place. It returns what
// the fields hold, as a table would print it.
func (n names) findIn(entry *v2.Entry) (cells []string) {
	// A text may stand in fields of several types.
	inFields, searched := map[string][]v2.Text{}, map[string]bool{}
	var texts []string
	entry.Rewrite(func(holds v2.Text, text string) string {
		switch holds.(type) {
		case v2.FreeText, v2.ThreadName, v2.Warning:
			texts = append(texts, text)
		case v2.Code, v2.Nameless:
		default:
			if types := inFields[text]; !slices.Contains(types, holds) {
				inFields[text] = append(types, holds)
				n.findInField(holds, text)
				if cells = append(cells, text); holds == v2.HostName("") {
					cells = append(cells, "/"+text)
				}
			}
		}
		return text
	})
	for _, text := range texts {
		if !repeatsFields(text, inFields) && !searched[text] {
			searched[text] = true
			n.findInText(text)
		}
	}
	for _, event := range entry.Events {
		if event.WaitsOn.Kind == evidence.OnKafkaProducer {
			n.add(topicKind, string(event.WaitsOn.Name))
		}
	}
	for _, settings := range entry.Settings {
		n.findInSettings(settings.Values)
		n.findInSettings(settings.Ignored)
	}
	return cells
}

// repeatsFields spares the rows of a table the search, as they hold only numbers and names that are known.
func repeatsFields(text string, inFields map[string][]v2.Text) bool {
	for word := range strings.FieldsSeq(text) {
		if word != "-" && !isNumber(word) && inFields[strings.TrimPrefix(word, "/")] == nil {
			return false
		}
	}
	return true
}

func (n names) findInField(holds v2.Text, text string) {
	switch holds.(type) {
	case v2.HostName, v2.PodName: // a pod's name is its host name too
		n.addHost(text)
	case v2.Endpoint:
		n.addServers(text)
	case v2.GroupName:
		n.add(groupKind, text)
	case v2.TopicName:
		n.add(topicKind, text)
	case v2.ClientName:
		n.addClient(text)
	case v2.StreamName:
		for _, word := range streamWord.FindAllString(text, -1) {
			n.addHost(word)
		}
	case v2.Namespace:
		n.addNamespace(text)
	case v2.ImageName:
		n.addImage(text)
	default:
		n.findInText(text)
	}
}

func (n names) addNamespace(name string) {
	if name != "default" && name != "kube-system" {
		n.add(namespaceKind, name)
	}
}

var plainVersion = regexp.MustCompile(`^(?:v?[\d.]+|latest)$`)

func (n names) addImage(name string) {
	if name = strings.TrimLeft(name, ":@"); !plainVersion.MatchString(name) {
		n.add(imageKind, name)
	}
}

// addingWords is for names that may be absent, or too plain to tell from other text: "null", "a", ".*".
func addingWords(of kind) func(names, string) {
	return func(n names, name string) {
		if name != "null" && name != "None" && twoLetters.MatchString(name) {
			n.add(of, name)
		}
	}
}

var twoLetters = regexp.MustCompile(`\pL.*[\pL\d]`)

func (n names) addTopics(list string) {
	for _, topic := range strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(`, '"`, r) }) {
		n.add(topicKind, topic)
	}
}

// streamWord matches the pods and containers in a line's prefix.
var streamWord = regexp.MustCompile(`[A-Za-z][\w.-]{3,}`)

func (n names) findInSettings(values map[v2.Nameless]v2.Setting) {
	for key, setting := range values {
		switch value := string(setting.Value); {
		case value == "null":
		case key == "group.id", key == "application.id":
			n.add(groupKind, value)
		case key == "client.id", key == "group.instance.id":
			n.addClient(value)
		case key == "client.rack":
			addingWords(rackKind)(n, value)
		case key == "bootstrap.servers", key == "zookeeper.connect", key == "metadata.broker.list":
			n.addServers(value)
		}
	}
}

var listedServer = regexp.MustCompile(`(?:\w+://)?([\w.-]+)(?::\d+)?`)

func (n names) addServers(list string) {
	for _, server := range listedServer.FindAllStringSubmatch(list, -1) {
		n.addHost(server[1])
	}
}

// addHost names a host's first label apart from its domain, so that the short and the full name still match.
func (n names) addHost(host string) {
	if address, err := netip.ParseAddr(host); err == nil {
		if !address.IsLoopback() && !address.IsUnspecified() {
			n.add(addressKind, host)
		}
		return
	}
	if host == "localhost" {
		return
	}
	short, domain, _ := strings.Cut(host, ".")
	if short != "kafka" { // it names nobody, and the rules know the old client's frames by it
		n.add(hostKind, short)
	}
	n.add(domainKind, domain)
}

const uuid = `[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`

var (
	// Clients and brokers add these, or a number, to a name, and the rules read them.
	streamThread = regexp.MustCompile(`^-StreamThread-\d+(?:-restore)?(?:-consumer)?$`)
	wholeUUID    = regexp.MustCompile(`^` + uuid + `$`)
	// group_host-1600000012345-3fa85f64-0
	zooKeeperID = regexp.MustCompile(`([\w.-]+)_([A-Za-z0-9.-]+)-\d{13}-[0-9a-f]{8}`)
	defaultID   = regexp.MustCompile(`^(?:consumer|rdkafka(?:#consumer)?|sarama|kgo|kafkajs|(?:kafka-python|aiokafka)-[\d.]+|[\w-]{22})$`)
	randomID    = regexp.MustCompile(`[A-Z].*[A-Z].*[A-Z].*[A-Z]`)
)

func withoutUUID(id string) string {
	const length = 36
	if start := len(id) - length; start >= 0 && wholeUUID.MatchString(id[start:]) {
		return strings.TrimSuffix(id[:start], "-")
	}
	return id
}

// addClient takes a client, instance or member id.
func (n names) addClient(id string) {
	if strings.Contains(id, "_") {
		if match := zooKeeperID.FindStringSubmatch(id); match != nil {
			n.add(groupKind, match[1])
			n.addHost(match[2])
			return
		}
	}
	stem := withoutUUID(id)
	if thread := strings.Index(stem, "-StreamThread-"); thread >= 0 && streamThread.MatchString(stem[thread:]) {
		stem = stem[:thread]
	} else if bare := strings.TrimRight(stem, "0123456789"); bare != stem && strings.HasSuffix(bare, "-") {
		stem = strings.TrimSuffix(bare, "-")
	}
	stem = withoutUUID(stem)
	group, isDefault := strings.CutPrefix(stem, "consumer-")
	switch {
	case isDefault:
		n.add(groupKind, group)
	case defaultID.MatchString(stem) && (len(stem) != len("q3Jx0mTzR9e1Vb7LkP2wYA") || randomID.MatchString(stem)):
	default:
		n.add(clientKind, stem)
	}
}

// clue finds names of one kind in free text, as whichever of its groups matched.
type clue struct {
	pattern *regexp.Regexp
	add     func(names, string)
}

func adding(of kind) func(names, string) { return func(n names, name string) { n.add(of, name) } }

var clues = []clue{
	{regexp.MustCompile(`(?:^|[^\w.])((?:\d{1,3}\.){3}\d{1,3})\b|((?:[0-9a-fA-F]{0,4}:){2,7}[0-9a-fA-F]{1,4})`), names.addAddress},
	{regexp.MustCompile(`(?:^|[\s(\[,='"@/])([A-Za-z][\w.-]*):\d{4,5}\b|://(?:[^\s/@]*@)?([A-Za-z][\w.-]*)|` +
		`([A-Za-z][\w.-]*)/(?:\d{1,3}\.){3}\d|([A-Za-z][\w.-]*)/<unresolved>|UnknownHostException: ([\w.-]+)|` +
		`\b([a-z][\w-]*(?:\.[\w-]+)*\.(?:com|net|org|io|internal|local|corp|lan|cloud|svc))(?:[^\w.]|\.?$|\. )`), names.addPossibleHost},
	{regexp.MustCompile(`(?:groupId=|group\.id ?= ?|heartbeat-thread \| |--group[ =])([\w.-]*\w)|[Gg]roup ['"]([^'"]+)['"]`), adding(groupKind)},
	{regexp.MustCompile(`(?:clientId=|instanceId=|network-thread \| )([\w.-]*\w)|([\w.-]+-` + uuid + `)|([\w.-]+-\d{13}-[0-9a-f]{8})`), names.addClient},
	{regexp.MustCompile(`\b[Tt]opic(?:=| = | ?['"])([\w.-]*\w)|[Pp]artition ([\w.-]*[A-Za-z][\w.-]*)-\d+\b|([\w.-]+)-\d+=(?:Offset|Fetch)`), adding(topicKind)},
	// {orders=UNKNOWN_TOPIC_OR_PARTITION}, Not authorized to access topics: [orders, refunds]
	{regexp.MustCompile(`([\w.-]+)=(?:UNKNOWN_TOPIC|LEADER_NOT_AV|TOPIC_AUTH|INVALID_TOPIC)|[Tt]opic(?:s|\(s\)):? ?[\[({]([\w., '"-]+)[\])}]`), names.addTopics},
	// Subscribed to pattern: 'orders.*', kafka-python's pattern: /orders.*/, librdkafka's "^orders.*"
	{regexp.MustCompile(`(?i)(?:pattern|regex|regular expression|whitelist)(?: ?[:=] ?| )(?:'([^']+)'|"([^"]+)"|/(\S+)/)|` +
		`(?i)(?:pattern|regex) ?[:=] ?([^\s'"/]\S*[^\s,])|(?:^|[\s"'\[])(\^[^\s"',]*[^\s"',:])`), addingWords(patternKind)},
	{regexp.MustCompile(`(?i)\brack(?:_?id)?(?:: | ?= ?)(?:Optional\[|Some\(|['"])?([\w./-]*\w)`), addingWords(rackKind)},
	{regexp.MustCompile(`(?i)\bcluster[ _.]?id(?:: | ?= ?)['"]?([\w-]+)`), addingWords(clusterKind)},
	// The labels of a series, and Kubernetes' events.
	{regexp.MustCompile(`(?:\b|_)namespace"?[=:] ?"([\w-]+)"`), names.addNamespace},
	{regexp.MustCompile(`(?:\b|_)(?:pod|container|node)(?:_name)?"?[=:] ?"([\w.-]+)"`), names.addHost},
	{regexp.MustCompile(`\b[Ii]mage"?[=: ] ?"([^"\s]+)"`), names.addImage},
}

// threadPrefix is what the old consumer puts before an id or a server in a thread's name.
var threadPrefix = regexp.MustCompile(`ConsumerFetcherThread-|ZkClient-EventThread-\d+-|ConsumerFetcherManager-`)

func (n names) findInText(text string) {
	text = threadPrefix.ReplaceAllString(text, " ")
	for _, clue := range clues {
		for _, match := range clue.pattern.FindAllStringSubmatch(text, -1) {
			clue.add(n, strings.Join(match[1:], ""))
		}
	}
}

func (n names) addAddress(text string) {
	if _, err := netip.ParseAddr(text); err == nil && !strings.HasPrefix(text, "255.") {
		n.addHost(text)
	}
}

// notHost matches what else stands before a colon and a number, or ends like a domain.
var notHost = regexp.MustCompile(`\.(?:java|scala|kt|go|py|js|c|log|txt)$|^(?:java|javax|sun|jdk)\.|` +
	`(?i:^(?:offset|pid|id|port|epoch|time|lag|cost)$)|` + uuid)

func (n names) addPossibleHost(text string) {
	text = clients.WithoutWorkerThread(text)
	if !notHost.MatchString(text) {
		n.addHost(text)
	}
}
