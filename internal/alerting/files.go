package alerting

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lagmortem/lagmortem/internal/plaintext"
)

// Mark starts every file of rules or tests.
const Mark = "# Written by lagmortem alerts."

const commentWidth = 110

var ruleLabels = labels{"severity": "warning"}

type ruleFile struct {
	Groups []ruleGroup `yaml:"groups"`
}

type ruleGroup struct {
	Name  string      `yaml:"name"`
	Rules []ruleEntry `yaml:"rules"`
}

type ruleEntry struct {
	Alert       string `yaml:"alert"`
	Expr        string `yaml:"expr"`
	For         string `yaml:"for,omitempty"`
	Labels      labels `yaml:"labels"`
	Annotations labels `yaml:"annotations"`
}

type testFile struct {
	RuleFiles []string   `yaml:"rule_files"`
	Interval  string     `yaml:"evaluation_interval"`
	Tests     []testCase `yaml:"tests"`
}

type testCase struct {
	Interval string        `yaml:"interval"`
	Alerts   []alertCheck  `yaml:"alert_rule_test,omitempty"`
	Queries  []emptyCheck  `yaml:"promql_expr_test,omitempty"`
	Series   []inputSeries `yaml:"input_series"`
}

type alertCheck struct {
	Name     string          `yaml:"alertname"`
	At       string          `yaml:"eval_time"`
	Expected []expectedAlert `yaml:"exp_alerts"`
}

type expectedAlert struct {
	Labels      labels `yaml:"exp_labels,flow"`
	Annotations labels `yaml:"exp_annotations"`
}

// emptyCheck is a query that must return nothing.
type emptyCheck struct {
	Expr     string     `yaml:"expr"`
	At       string     `yaml:"eval_time"`
	Expected []struct{} `yaml:"exp_samples"`
}

type inputSeries struct {
	Series string `yaml:"series"`
	Values string `yaml:"values"`
}

var unsafeInFileName = regexp.MustCompile(`[^a-z0-9._-]+|^[.-]+`)

// stem is the group's name as a file's. One that had to change gets a hash, so that two groups never share a file.
func (p *Plan) stem() string {
	const longest = 80
	stem := unsafeInFileName.ReplaceAllString(strings.ToLower(p.Group), "_")
	if stem = stem[:min(len(stem), longest)]; stem != p.Group {
		stem += fmt.Sprintf("-%.4x", sha256.Sum256([]byte(p.Group)))
	}
	return "kafka-" + cmp.Or(stem, "consumers")
}

// RulesName is the name of the file of rules, by which the test refers to it.
func (p *Plan) RulesName() string { return p.stem() + ".rules.yml" }

// TestName is the name of the test's file.
func (p *Plan) TestName() string { return p.stem() + "_test.yml" }

// WriteRules writes one file, with a rule group for each plan.
func WriteRules(w io.Writer, plans ...*Plan) error {
	var file ruleFile
	var comments []string
	for _, p := range plans {
		group := ruleGroup{Name: p.stem()}
		for _, a := range p.alerts {
			entry := ruleEntry{Alert: a.name, Expr: a.expr, Labels: ruleLabels, Annotations: a.annotations()}
			if a.pending > 0 {
				entry.For = promDuration(a.pending)
			}
			group.Rules = append(group.Rules, entry)
		}
		file.Groups = append(file.Groups, group)
		comments = append(comments, fmt.Sprintf("%s. The metrics are those of %s.", p.Account().Heading, p.names.Exporter), p.waitWords())
	}
	return writeYAML(w, comments, file)
}

func (r rule) description() string { return "It fires when " + r.means + "." }

func (a alert) annotations() labels {
	return labels{"summary": a.summary, "description": a.description()}
}

var labelTemplate = regexp.MustCompile(`\{\{ \$labels\.(\w+) \}\}`)

// expected is the alert that Prometheus raises for a subject.
func (a alert) expected(subject labels) expectedAlert {
	alert := expectedAlert{Labels: maps.Clone(subject), Annotations: a.annotations()}
	maps.Copy(alert.Labels, ruleLabels)
	alert.Annotations["summary"] = labelTemplate.ReplaceAllStringFunc(a.summary, func(template string) string {
		return subject[labelTemplate.FindStringSubmatch(template)[1]]
	})
	return alert
}

// WriteTest writes the incident's series for promtool, with each rule's silence up to the moment that it fires.
func (p *Plan) WriteTest(w io.Writer) error {
	test := testCase{Interval: promDuration(p.grid.step)}
	var metrics []string
	last := 0
	for _, a := range p.alerts {
		if !a.wasReplayed() {
			continue
		}
		metrics = append(metrics, a.metrics...)
		silentUntil := p.grid.ticks - 1
		if a.fires != never {
			test.Alerts, silentUntil = append(test.Alerts, p.checksAround(a)...), a.fires-1
		}
		last = max(last, silentUntil, a.fires)
		if len(a.earlier) > 0 {
			silentUntil = a.earlier[0] - 1
		}
		if silentUntil >= 0 {
			test.Queries = append(test.Queries, emptyCheck{
				Expr: fmt.Sprintf(`count_over_time(ALERTS{alertname=%q,alertstate="firing"}[%s])`, a.name, promDuration(p.grid.since(silentUntil+1))),
				At:   promDuration(p.grid.since(silentUntil)),
			})
		}
	}
	for _, s := range p.replayed() {
		if values := p.grid.resample(s.points)[:last+1]; slices.Contains(metrics, s.metric) && !values.isEmpty() {
			test.Series = append(test.Series, inputSeries{s.labels.format(s.metric, strconv.Quote), values.notation()})
		}
	}
	comments := []string{
		"Run: promtool test rules " + p.TestName(),
		"The series are the evidence's own, evenly spaced. Time 0 is " + p.grid.start.UTC().Format("2006-01-02 15:04:05 UTC."),
	}
	return writeYAML(w, comments, testFile{RuleFiles: []string{p.RulesName()}, Interval: test.Interval, Tests: []testCase{test}})
}

// replayed lists the series as the replay saw them: without those samples of the lag that have no offsets.
func (p *Plan) replayed() []series {
	v := p.view
	v.Partitions = slices.Clone(v.Partitions)
	for i := range v.Partitions {
		partition := &v.Partitions[i]
		partition.Lag = nil
		for k, end := range partition.End {
			partition.Lag = append(partition.Lag, Point{end.At, end.Value - partition.Committed[k].Value})
		}
	}
	return v.published()
}

func (p *Plan) checksAround(a alert) (checks []alertCheck) {
	for tick := max(a.fires-1, 0); tick <= a.fires; tick++ {
		check := alertCheck{Name: a.name, At: promDuration(p.grid.since(tick))}
		for _, subject := range a.firing[tick] {
			check.Expected = append(check.Expected, a.expected(subject))
		}
		checks = append(checks, check)
	}
	return checks
}

// notation writes a column as promtool reads it. A hole starts with "stale", as it does when a scrape fails.
func (c column) notation() string {
	words := make([]string, len(c))
	for tick, value := range c {
		switch {
		case value.Known:
			words[tick] = strconv.FormatInt(value.Value, 10)
		case tick > 0 && c[tick-1].Known:
			words[tick] = "stale"
		default:
			words[tick] = "_"
		}
	}
	return strings.Join(words, " ")
}

func writeYAML[Document ruleFile | testFile](w io.Writer, comments []string, document Document) error {
	head := Mark + "\n"
	for _, comment := range comments {
		for _, line := range plaintext.Wrap(plaintext.Line(comment), commentWidth) {
			head += "# " + line + "\n"
		}
	}
	if _, err := io.WriteString(w, head); err != nil {
		return err
	}
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	if err := encoder.Encode(document); err != nil {
		return err
	}
	return encoder.Close()
}
