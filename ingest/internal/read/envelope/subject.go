package envelope

import (
	"cmp"
	"regexp"
	"strings"
)

// subject is a pod's container, or whatever else the export tells apart.
type subject struct {
	index  int
	key    subjectKey
	prefix string // kubectl's, by which the reducer knows the subject's lines
	// stampsItself says that its lines have dates of their own.
	stampsItself bool

	// When the record that is being printed began, if there is one.
	hasRecord   bool
	recordBegan int64
}

type subjectKey struct{ namespace, pod, container, process, host, service string }

func (k *subjectKey) name() string { return cmp.Or(k.pod, k.process, k.host) }

// subjects gives each subject of an export a name of its own.
type subjects struct {
	byKey      map[subjectKey]*subject
	lastNamed  map[string]*subject // by its pod, process or host, which is far quicker to look up
	namespaces map[string]string   // of the first pod of each name
	byPath     map[string]subjectKey
	// What the entries named, at best.
	pods, hosts bool
}

var podPaths = []*regexp.Regexp{
	regexp.MustCompile(`(?P<pod>[a-z0-9-]+)_(?P<namespace>[a-z0-9-]+)_(?P<container>[a-z0-9-]+)-[0-9a-f]{64}`),
	regexp.MustCompile(`/pods/(?P<namespace>[a-z0-9-]+)_(?P<pod>[a-z0-9.-]+)_[0-9a-f-]+/(?P<container>[a-z0-9-]+)/`),
	regexp.MustCompile(`\bpod_name:(?P<pod>[a-z0-9.-]+)`),
}

func newSubjects() subjects {
	return subjects{
		byKey: map[subjectKey]*subject{}, lastNamed: map[string]*subject{},
		namespaces: map[string]string{}, byPath: map[string]subjectKey{},
	}
}

func (s *subjects) of(f *fields, c *choices) *subject {
	key := s.keyOf(f, c)
	if last := s.lastNamed[key.name()]; last != nil && last.key == key {
		return last
	}
	found := s.byKey[key]
	if found == nil {
		for _, part := range []*string{&key.namespace, &key.pod, &key.container, &key.process, &key.host, &key.service} {
			*part = strings.Clone(*part)
		}
		found = &subject{index: len(s.byKey), key: key, prefix: s.prefixOf(key)}
		s.byKey[key] = found
	}
	s.lastNamed[found.key.name()] = found
	return found
}

func (s *subjects) keyOf(f *fields, c *choices) subjectKey {
	if pod := f.best(&c.pod); pod != "" {
		return subjectKey{namespace: f.best(&c.namespace), pod: pod, container: f.best(&c.container)}
	}
	for _, field := range f.candidates(&c.path) {
		if key := s.podIn(f.textOf(field)); key.pod != "" {
			return key
		}
	}
	if process := f.best(&c.process); process != "" {
		return subjectKey{process: process}
	}
	if host := f.best(&c.host); host != "" {
		return subjectKey{host: host, service: cmp.Or(f.best(&c.container), f.best(&c.service))}
	}
	return subjectKey{}
}

func (s *subjects) podIn(path string) subjectKey {
	const mostRemembered = 10_000
	key, known := s.byPath[path]
	if known {
		return key
	}
	for _, pattern := range podPaths {
		if match := pattern.FindStringSubmatchIndex(path); match != nil {
			group := func(name string) string { return string(pattern.ExpandString(nil, "$"+name, path, match)) }
			key = subjectKey{namespace: group("namespace"), pod: group("pod"), container: group("container")}
			break
		}
	}
	if len(s.byPath) < mostRemembered {
		s.byPath[strings.Clone(path)] = key
	}
	return key
}

// notInName matches what would end a prefix, or change what it is taken for.
var notInName = regexp.MustCompile(`[\s\[\]"/\x00-\x1f]+`)

func (s *subjects) prefixOf(key subjectKey) string {
	word := func(text string) string { return strings.Trim(notInName.ReplaceAllString(text, "-"), "-") }
	switch {
	case key.pod != "":
		s.pods = true
		pod := key.pod
		if first := s.namespaces[pod]; first == "" {
			s.namespaces[pod] = key.namespace
		} else if key.namespace != "" && key.namespace != first {
			pod = key.namespace + "." + pod
		}
		return "[pod/" + word(pod) + "/" + word(key.container) + "] "
	case key.process != "":
		s.pods = true
		return "[pod/" + word(key.process) + "] "
	case key.host != "":
		s.hosts = true
		return "[pod/" + word(key.host) + " " + cmp.Or(word(key.service), "log") + "] " // as syslog names a program
	}
	return ""
}
