package ingest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	ft "github.com/lagmortem/lagmortem/ingest/internal/read/format/formattest"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

var incident = []string{
	"app-1/app.log", joins(1, 9), "app-1/threads.txt", "ops@app-1:~$ jstack 4242\n" + dump,
	"lag.txt", dated("09:30:00", table(200)) + dated("09:31:00", table(300)),
	"consumer.properties", "bootstrap.servers=broker-7.prod.example.com:9092\ngroup.id=invoicing\nmax.poll.records=50\n",
}

func TestBundleHoldsTheSameEvidence(t *testing.T) {
	options := Options{RecordTime: 700 * time.Millisecond, LinkSpeed: 1e9, Since: time.Date(2026, 3, 14, 9, 0, 0, 0, time.UTC)}
	collected := collect(t, options, folder(t, append(incident, "junk", "Call the vendor.")...))
	equal(t, "hints", collected.set.Hints, evidence.Hints{Since: options.Since, RecordTime: options.RecordTime, LinkSpeed: 1e9})
	zipped := collected.zipped(t, WriteOptions{})
	files := unzip(t, zipped)
	inFolder := within("INC-1/", files)
	onWindows := []string{`INC-1\`, "", `INC-1\evidence\`, ""}
	for pair := range slices.Chunk(inFolder, 2) {
		onWindows = append(onWindows, strings.ReplaceAll(pair[0], "/", `\`), pair[1])
	}
	manifestLast := slices.Concat(files[2:], files[:2])
	for name, got := range map[string]*evidence.Set{
		"as it is":           reopen(t, zipped).set,
		"unpacked":           read(t, files...),
		"twice, in a folder": read(t, "a.zip", zipped, "b.zip", zipped),
		"in an archive":      reopen(t, ft.Zip("a.zip", zipped)).set,
		"zipped again":       reopen(t, ft.Zip(inFolder...)).set,
		"zipped on Windows":  reopen(t, ft.Zip(onWindows...)).set,
		"zipped deep down":   reopen(t, ft.Zip(slices.Concat(within("tmp/evidence/", files), within("tmp/copy/", files))...)).set,
		"tarred":             reopen(t, ft.Tar(within("./", manifestLast)...)).set,
		"tarred in a folder": reopen(t, gzipped(ft.Tar(within("tmp/INC-1/", manifestLast)...))).set,
	} {
		if diff := cmp.Diff(collected.set, got, ft.Unpacked); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
	contains(t, files[1], `"format": 1`, `"origin": "app-1/threads.txt"`, `"host": "app-1"`, `"from": "2026-03-14T09:30:10Z"`, `"thread-dump"`, `"origin": "junk"`)
}

func within(folder string, files []string) (moved []string) {
	for pair := range slices.Chunk(files, 2) {
		moved = append(moved, folder+pair[0], pair[1])
	}
	return moved
}

func TestArchiveOfABundleAndLooseFiles(t *testing.T) {
	files := within("INC-1/", unzip(t, collect(t, Options{}, folder(t, "app.log", joins(1, 2))).zipped(t, WriteOptions{})))
	// The second is only named like a bundle's entry.
	loose := []string{"INC-1/lag.txt", dated("09:30:00", table(200)), "mine/evidence/001-threads.txt", dump}
	edited := slices.Concat(files[:len(files)-1], []string{"{}"}, loose)
	for name, pack := range map[string]func(...string) string{"zip": ft.Zip, "tar": ft.Tar} {
		set := collect(t, Options{}, filepath.Join(folder(t, "all", pack(slices.Concat(files, loose)...)), "all")).set
		equal(t, name, sources(set), "INC-1/lag.txt group-table 1, app.log log 2, mine/evidence/001-threads.txt thread-dump 1")
		contains(t, warnings(reopen(t, pack(edited...)).set), "evidence/001-app.log.jsonl was changed")
	}
	_, err := Collect(t.Context(), Options{Stdin: strings.NewReader(ft.Tar(files...)[:3000])}, "-")
	contains(t, fmt.Sprint(err), "it is cut off")
}

func TestSameFilesGiveSameBytes(t *testing.T) {
	write := func(modified time.Time, paths ...string) string {
		t.Chdir(folder(t, incident...))
		for pair := range slices.Chunk(incident, 2) {
			must(t, os.Chtimes(pair[0], modified, modified))
		}
		return collect(t, Options{}, paths...).zipped(t, WriteOptions{})
	}
	first := write(time.Unix(1.8e9, 0), "app-1", "lag.txt", "consumer.properties")
	if first != write(time.Unix(1.9e9, 0), "consumer.properties", "lag.txt", "app-1") {
		t.Error("a copy of the files, in another order, gave other bytes")
	}
	if first != reopen(t, first).zipped(t, WriteOptions{}) {
		t.Error("ingesting a bundle changed it")
	}
}

func TestFleetMerges(t *testing.T) {
	bundleOf := func(log string) string {
		return collect(t, Options{}, folder(t, "app.log", log, "lag.txt", dated("09:30:00", table(200)))).zipped(t, WriteOptions{})
	}
	other := strings.ReplaceAll(joins(1, 5), "worker-1,", "worker-2,")
	set := read(t, "a.zip", bundleOf(joins(1, 5)), "a-later.zip", bundleOf(joins(1, 8)), "b.zip", bundleOf(other))
	streams := map[string]int{}
	for _, event := range set.Events {
		streams[event.Stream]++
	}
	equal(t, "events", fmt.Sprint(streams), "map[a-later.zip/app.log:8 b.zip/app.log:5]")
	equal(t, "snapshots", len(set.Snapshots), 1)
}

func TestDamagedBundlesAreRefusedByName(t *testing.T) {
	zipped := collect(t, Options{RecordTime: time.Second}, folder(t, incident...)).zipped(t, WriteOptions{})
	files := unzip(t, zipped)
	edited := func(at int, old, replacement string) string {
		changed := slices.Clone(files)
		changed[at] = strings.Replace(changed[at], old, replacement, 1)
		return ft.Zip(changed...)
	}
	last := len(files) - 1
	flipped := []byte(zipped)
	flipped[strings.Index(zipped, files[last-1])+len(files[last-1])+20] ^= 0xff
	for want, damaged := range map[string]string{
		"evidence/004-lag.txt was changed":   edited(last, "300", "301"),
		"evidence/004-lag.txt is missing":    ft.Zip(files[:last-1]...),
		"evidence/004-lag.txt is damaged":    string(flipped),
		"manifest.json was changed":          edited(1, `"record_time_ms": 1000`, `"record_time_ms": 1`),
		"manifest.json is damaged":           edited(1, "{", "["),
		"manifest.json is missing":           ft.Zip(files[2:]...),
		"the bundle has format 3, from":      edited(1, `"format": 1`, `"format": 3`),
		"the bundle is cut off":              zipped[:len(zipped)/2],
		"extra.log was added":                ft.Zip(append(files, "extra.log", "")...),
		"evidence/extra.log was added after": ft.Zip(append(files, "evidence/extra.log", "")...),
	} {
		root := folder(t, "INC-1.zip", damaged, "good.log", joins(1, 1))
		_, err := Load(filepath.Join(root, "good.log"), filepath.Join(root, "INC-1.zip"))
		contains(t, fmt.Sprint(err), "INC-1.zip: "+want)
		// One that was only found in a folder costs itself.
		contains(t, warnings(collect(t, Options{}, root).set), want)
	}
}

func TestRedactOnAnExistingBundle(t *testing.T) {
	collected := collect(t, Options{}, folder(t, incident...))
	for _, zipped := range []string{collected.zipped(t, WriteOptions{}), collected.zipped(t, WriteOptions{KeyFile: filepath.Join(t.TempDir(), "key")})} {
		options := Options{Redact: []*regexp.Regexp{regexp.MustCompile(`example\.shop|Successfully`)}, Stdin: strings.NewReader(zipped)}
		text := strings.Join(unzip(t, collect(t, options, "-").zipped(t, WriteOptions{})), "")
		contains(t, text, "com.REDACTED.Store.find", `"matches of --redact"`)
		equal(t, "left in", options.Redact[0].FindString(text), "")
	}
}

func TestAnonymize(t *testing.T) {
	files := append(incident, "payments-eu/app.log", logLine("09:40:00", "WARN", "Connection to node 1 (broker-8.prod.example.com/198.51.100.8:9092) could not be established.")+
		"2026-03-14 09:41:00.000 ERROR [worker-1] com.example.shop.Worker - could not bill Jane Roe at db-primary:5432\n", "payments-eu/junk", "Call the vendor.")
	plain := collect(t, Options{}, folder(t, files...))
	options := WriteOptions{KeyFile: filepath.Join(t.TempDir(), "keys", "key")}
	zipped := plain.zipped(t, options)
	names := regexp.MustCompile(`app-1|invoicing|purchases|billing-worker|192\.0\.2|198\.51|broker-[78]|prod\.example|payments-eu|Jane|db-primary`)
	equal(t, "names left", fmt.Sprint(names.FindAllString(strings.Join(unzip(t, zipped), ""), -1)), "[]")

	set := reopen(t, zipped).set
	row, group := set.Snapshots[0].Offsets()[0], set.Snapshots[0].Group
	equal(t, "the log's group and client", set.Events[0].Group+" "+set.Events[0].ClientID, group+" "+row.ClientID)
	equal(t, "member", row.Member, strings.Replace(member, "billing-worker-1", row.ClientID, 1))
	equal(t, "thread", set.Dumps[0].Threads[1].Name, "kafka-coordinator-heartbeat-thread | "+group)
	equal(t, "host", set.Dumps[0].Host, max(set.Events[0].Host, set.Events[len(set.Events)-1].Host))
	equal(t, "group.id", set.Settings[0].Values["group.id"].Value, group)

	key, err := os.ReadFile(options.KeyFile)
	must(t, err)
	contains(t, string(key), group+` "invoicing"`)
	equal(t, "the same key gives the same bundle", plain.zipped(t, options) == zipped, true)
	equal(t, "a second pass", reopen(t, reopen(t, zipped).zipped(t, options)).set.Snapshots[0].Offsets()[0].Member, row.Member)
	later := reopen(t, collect(t, Options{}, folder(t, "x.txt", table(900))).zipped(t, options)).set
	equal(t, "a later bundle", later.Snapshots[0].Offsets()[0].Member, row.Member)

	other := plain.zipped(t, WriteOptions{KeyFile: options.KeyFile + "2"})
	equal(t, "another key gives other names", reopen(t, other).set.Snapshots[0].Group == group, false)
	contains(t, warnings(read(t, "a.zip", zipped, "b.zip", other)), "not all anonymized with one key")
	contains(t, fmt.Sprint(WriteOptions{KeyFile: filepath.Join(folder(t, "notes", "mine"), "notes")}.Prepare()), "is not a lagmortem key file")
}

func TestThinningKeepsEveryChangeOfOwner(t *testing.T) {
	var tables, dumps strings.Builder
	start := time.Date(2026, 3, 14, 9, 0, 0, 0, time.UTC)
	for i := range 1000 {
		at, output := start.Add(time.Duration(i)*time.Second), table(200+i*i*7919%1000003)
		if i == 777 {
			output = strings.ReplaceAll(output, "worker-1", "worker-2")
		}
		tables.WriteString(dated(at.Format(time.TimeOnly), output))
		if i%10 == 0 {
			dumps.WriteString(strings.Replace(dump, "09:30:10", at.Format(time.TimeOnly), 1))
		}
	}
	collected := collect(t, Options{}, folder(t, "lag.txt", tables.String(), "threads.txt", dumps.String()))
	const limit = 6000
	var out strings.Builder
	written, err := collected.Write(&out, WriteOptions{MaxSize: limit})
	must(t, err)
	equal(t, "written", written, Written{Size: int64(out.Len()), Thinned: true})
	equal(t, "fits", out.Len() <= limit, true)

	set := reopen(t, out.String()).set
	var seconds []int
	for _, snapshot := range set.Snapshots {
		seconds = append(seconds, int(snapshot.At.Sub(start).Seconds()))
	}
	for _, second := range []int{0, 776, 777, 778, 999} {
		equal(t, fmt.Sprint("kept ", second), slices.Contains(seconds, second), true)
	}
	equal(t, "true counts", sources(set), "lag.txt group-table 1000, threads.txt thread-dump 100")
	contains(t, warnings(set), "To meet a size limit", "of 1,000 samples were dropped")

	anonymized := collected.zipped(t, WriteOptions{MaxSize: limit, KeyFile: filepath.Join(t.TempDir(), "key")})
	equal(t, "fits when anonymized", len(anonymized) <= limit, true)
	contains(t, warnings(reopen(t, anonymized).set), "stored once in file-")

	// What can't fit is written all the same.
	equal(t, "frames", reopen(t, collected.zipped(t, WriteOptions{MaxSize: 1})).set.Dumps[3].Threads[0].Frames[0].Method, "com.example.shop.Store.find")
}

func TestAnonymizeRecordsTheOrderOfZooKeeperIDs(t *testing.T) {
	var ids []string
	for i := range 9 {
		ids = append(ids, fmt.Sprintf("stats_app-%d-160000001234%d-3fa85f64", 9-i, i))
	}
	collected := collect(t, Options{}, folder(t, "zk.txt", "[zk: zk-1:2181(CONNECTED) 0] ls /consumers/stats/ids\n["+strings.Join(ids, ", ")+"]\n"))
	members := reopen(t, collected.zipped(t, WriteOptions{KeyFile: filepath.Join(t.TempDir(), "key")})).set.Snapshots[0].Members
	equal(t, "members", len(members), len(ids))
	for _, member := range members {
		equal(t, member.ID, member.Rank, 9-int(member.Started.UnixMilli()%10))
		contains(t, member.ID, "_"+member.Address+"-")
		equal(t, "a real host", strings.Contains(member.ID, "app-"), false)
	}
}
