package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
)

// slowLog is constructed: 500 records of 700 ms each outlast the interval of 300 s.
const slowLog = "testdata/slow.log"

type outcome struct {
	code     int
	out, err string
}

func lagmortem(t *testing.T, stdin string, args ...string) outcome {
	t.Helper()
	var out, err strings.Builder
	code := Run(t.Context(), args, Streams{In: strings.NewReader(stdin), Out: &out, Err: &err})
	return outcome{code, out.String(), err.String()}
}

// expect runs a command line, and checks its exit code and that its output holds each text.
func expect(t *testing.T, line string, code int, texts ...string) outcome {
	t.Helper()
	got := lagmortem(t, "", strings.Fields(line)...)
	if got.code != code {
		t.Errorf("%s: exit %d, want %d\n%s%s", line, got.code, code, got.out, got.err)
	}
	for _, text := range texts {
		if !strings.Contains(got.out+got.err, text) {
			t.Errorf("%s: %q is not in:\n%s%s", line, text, got.out, got.err)
		}
	}
	return got
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// inWorkspace moves to a new folder that holds in/app.log.
func inWorkspace(t *testing.T) {
	log := readFile(t, slowLog)
	t.Chdir(t.TempDir())
	writeFile(t, "in/app.log", log)
}

func files(t *testing.T, folder string) []string {
	t.Helper()
	names, err := filepath.Glob(filepath.Join(folder, "*"))
	if err != nil {
		t.Fatal(err)
	}
	return names
}

func TestFromFilesToReport(t *testing.T) {
	inWorkspace(t)
	writeFile(t, "in/notes.txt", "Call the vendor.\n")
	got := expect(t, "ingest in -o INC-1.zip", 0, "app.log", "Wrote INC-1.zip", "Next: lagmortem report INC-1.zip")
	if !strings.Contains(got.err, "warning: notes.txt: not read") {
		t.Errorf("no warning on standard error: %s", got.err)
	}
	fromBundle, fromFiles := expect(t, "analyze INC-1.zip --json", 0), expect(t, "analyze in --json", 0)
	var found diagnosis.Diagnosis
	if err := json.Unmarshal([]byte(fromBundle.out), &found); err != nil || found.Groups[0].Verdict.Cause != diagnosis.SlowProcessing {
		t.Errorf("%v: %s", err, fromBundle.out)
	}
	if fromBundle != fromFiles {
		t.Error("a bundle and its files gave different results")
	}
	if text := expect(t, "analyze in", 0, "slow-processing").out; strings.Contains(text, "\x1b") {
		t.Error("colour went into a pipe")
	}
	expect(t, "report INC-1.zip", 0, "slow-processing", "Wrote report.html")
	if !strings.Contains(readFile(t, "report.html"), "notes.txt") {
		t.Error("the report does not name the unknown file")
	}
	expect(t, "report in -o -", 0, "# ")
	expect(t, "report in --baseline INC-1.zip -o -", 0, "Not fixed")
}

func TestPipes(t *testing.T) {
	zipped := lagmortem(t, readFile(t, slowLog), "ingest", "-", "-o", "-")
	if got := lagmortem(t, zipped.out, "analyze", "-"); !strings.Contains(got.out, "slow-processing") || !strings.Contains(zipped.err, "Wrote the bundle") {
		t.Errorf("%s\n%+v", zipped.err, got)
	}
}

func TestAWarningIsGivenOnceWhereTheStreamsMeet(t *testing.T) {
	inWorkspace(t)
	writeFile(t, "in/notes.txt", "Call the vendor.\n")
	both, err := os.Create("both.txt")
	if err != nil {
		t.Fatal(err)
	}
	defer both.Close()
	Run(t.Context(), []string{"analyze", "in"}, Streams{Out: both, Err: both})
	if text := readFile(t, "both.txt"); strings.Count(text, "warning: notes.txt") != 1 {
		t.Error(text)
	}
}

func TestReportsMayLiveWithTheirEvidence(t *testing.T) {
	inWorkspace(t)
	before := expect(t, "analyze in --json", 0).out
	for range 2 {
		expect(t, "report in -o in/report.md", 0, "beside it")
		expect(t, "report in -o in/report.html", 0)
	}
	if !slices.ContainsFunc(files(t, "in"), func(name string) bool { return strings.HasSuffix(name, ".png") }) {
		t.Error("no picture was written")
	}
	verdict := func(text string) string { return text[:strings.Index(text, `"sources"`)] }
	if verdict(expect(t, "analyze in --json", 0).out) != verdict(before) {
		t.Error("a report was read as evidence")
	}
}

func TestInputsAreNeverOverwritten(t *testing.T) {
	inWorkspace(t)
	writeFile(t, "in/notes.md", "my notes")
	writeFile(t, "in/INC-batch-time.png", "my screenshot")
	expect(t, "ingest in/app.log -o in/a.zip", 0)
	before := readFile(t, "in/a.zip")
	for _, line := range []string{
		"ingest in/a.zip -o in/a.zip", "ingest app-1=in/a.zip -o in/../in/a.zip", "ingest in -o in/a.zip", "ingest in -o in/app.log",
		"ingest in -o in/INC-batch-time.png", "report in -o in/INC.md",
		"report in -o in/notes.md", "report in/app.log --baseline in/a.zip -o in/a.zip",
		"ingest in/app.log --consumer-config in/notes.md -o in/notes.md",
	} {
		expect(t, line, 1, "is never overwritten")
	}
	if readFile(t, "in/a.zip") != before || readFile(t, "in/notes.md") != "my notes" {
		t.Error("an input changed")
	}
}

func TestFailuresAreOneLineAndLeaveNoFile(t *testing.T) {
	inWorkspace(t)
	expect(t, "ingest in -o whole.zip", 0)
	writeFile(t, "cut.zip", readFile(t, "whole.zip")[:300])
	writeFile(t, "junk/a.txt", "Call the vendor.\n")
	writeFile(t, "bad.yml", "spring: [\n")
	before := files(t, ".")
	for line, want := range map[string]string{
		"report missing -o out.html":               "missing: ",
		"ingest in missing -o out.zip":             "missing: ",
		"report junk -o out.md":                    "junk: no usable evidence",
		"ingest cut.zip -o out.zip":                "cut.zip: the bundle is cut off",
		"report in --baseline cut.zip":             "--baseline: cut.zip: ",
		"report in -o nowhere/out.html":            "cannot write nowhere/out.html",
		"ingest in -o junk":                        "it is a folder",
		"analyze in --consumer-config missing.yml": "missing.yml: ",
		"analyze in --consumer-config bad.yml":     "bad.yml: ",
		"analyze in --consumer-config in":          "in/app.log: not a properties",
		"analyze \x1b[2Jx":                         "x: ",
	} {
		if got := expect(t, line, 1, want); strings.Count(got.err, "\n") != 1 || got.out != "" || strings.Contains(got.err, "\x1b") {
			t.Errorf("%s: %+v", line, got)
		}
	}
	if after := files(t, "."); !slices.Equal(before, after) {
		t.Errorf("files were left: %v", after)
	}
}

func TestWrongUsage(t *testing.T) {
	for line, want := range map[string]string{
		"":                                "Commands:",
		"analyse x":                       "Did you mean analyze?",
		"testdata":                        "Did you mean 'lagmortem analyze testdata'?",
		"analyze x --jsn":                 "Did you mean --json?",
		"analyze x -json":                 "Did you mean --json?",
		"ingest --bootstrap x":            "Did you mean --bootstrap-server?",
		"analyze --pid 1":                 "belongs to 'lagmortem ingest'",
		"analyze x -o x.html":             "'lagmortem report'",
		"report x --baseline=":            "--baseline is empty",
		"ingest x --redact=":              "--redact is empty",
		"watch x --dir d --keep=":         "--keep is empty",
		"analyze":                         "at least one PATH",
		"ingest -o x.zip":                 "give a PATH, or a live source",
		"ingest --group orders x":         "--bootstrap-server",
		"ingest x --duration 5s":          "--duration and --interval need",
		"ingest x --max-size big":         "--max-size",
		"ingest x --key-file k":           "--key-file is for --anonymize",
		"report x -o x.pdf":               "must end in .html or .md",
		"analyze x --timezone Mars":       `unknown time zone "Mars"`,
		"analyze x --encoding klingon":    `unknown encoding "klingon"`,
		"analyze x --since yesterday":     "--since",
		"analyze x --record-time 700":     "--record-time",
		"analyze x --record-time 0s":      "more than 0",
		"analyze x --link-speed 100":      "--link-speed",
		"analyze x --redact (":            "--redact",
		"demo endles-loop":                "Did you mean endless-loop?",
		"explain stuck-handlr":            "Did you mean stuck-handler?",
		"replay x --update --set a=b":     "can't be combined",
		"replay x --set max.poll.records": "not KEY=VALUE",
		"version 2":                       "no operands",
		"analyze x --since 2026-03-15 --until 2026-03-14": "--since must be before --until",
	} {
		if got := expect(t, line, 2, want); got.out != "" {
			t.Errorf("%s printed on standard output: %s", line, got.out)
		}
	}
}

func TestHelpExamplesParse(t *testing.T) {
	for _, c := range commands() {
		expect(t, "--help", 0, c.summary)
		if expect(t, "help "+c.name, 0, "Examples:") != expect(t, c.name+" -h", 0) {
			t.Errorf("%s has two helps", c.name)
		}
		for _, e := range c.examples {
			expect(t, e.line+" --help", 0, "lagmortem "+e.line)
		}
	}
}

func TestSmallCommands(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, "demo", 0, "slow-processing")
	expect(t, "demo healthy -o healthy.html", 0, "healthy", "Wrote healthy.html")
	expect(t, "explain", 0, "stuck-handler", "gc-pause")
	expect(t, "explain Stuck_Handler", 0, "What to do", "poll-timeout")
	expect(t, "--version", 0, "lagmortem devel go1.")
}

func TestHintValues(t *testing.T) {
	for text, want := range map[string]float64{"1Gbit": 1e9, "1gbit/s": 1e9, "500Mbps": 5e8, "6500kbit": 6.5e6, "70MB/s": 5.6e8, "2.5 Gb/s": 2.5e9} {
		if got, err := parseLinkSpeed(text); got != want || err != nil {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
	east := time.FixedZone("", 2*3600)
	for _, text := range []string{"2026-03-14 11:30", "2026-03-14T11:30:00", "2026-03-14T09:30:00Z", "2026-03-14 09:30 UTC", "2026-03-14 10:30:00.000 +0100"} {
		if got, _, err := parseTime("since", text, east); !got.Equal(time.Date(2026, 3, 14, 9, 30, 0, 0, time.UTC)) {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
	if start, end, _ := parseTime("until", "2026-03-14", time.UTC); end.Sub(start) != 24*time.Hour {
		t.Errorf("a day runs from %v to %v", start, end)
	}
}

func TestGroupPicksOneOfMany(t *testing.T) {
	inWorkspace(t)
	const header = "GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG\n"
	writeFile(t, "in/lag.txt", header+"billing invoices 0 10 20 10\nshipping parcels 0 10 10 0\n")
	writeFile(t, "in/server.log", "[2026-03-14 09:00:00,000] INFO [GroupCoordinator 1]: Member stock-1 in group stock has failed, "+
		"removing it from the group (kafka.coordinator.group.GroupCoordinator)\n")
	writeFile(t, "other/lag.txt", header+"shipping parcels 0 10 10 0\n")
	groupsOf := func(line string) (names []string) {
		var found diagnosis.Diagnosis
		if err := json.Unmarshal([]byte(expect(t, line, 0).out), &found); err != nil {
			t.Fatal(err)
		}
		for _, group := range found.Groups {
			names = append(names, group.Group)
		}
		return names
	}
	if all := groupsOf("analyze in --json"); len(all) != 3 || slices.Contains(all, "stock") {
		t.Errorf("without --group there are %q", all)
	}
	for _, name := range []string{"billing", "stock"} {
		if got := groupsOf("analyze in --json --group " + name); !slices.Equal(got, []string{name}) {
			t.Errorf("--group %s gave %q", name, got)
		}
	}
	if got := expect(t, "report in --group billing --baseline in -o -", 0, "billing", "The baseline was healthy"); strings.Contains(got.out, "parcels") {
		t.Error("the report has another group's topic")
	}
	expect(t, "analyze in --group biling", 1, "no such group. It has billing, ", "shipping, stock. Did you mean billing?")
	expect(t, "report in --group billing --baseline other -o -", 1, "--baseline: --group billing", "It has shipping.")
}
