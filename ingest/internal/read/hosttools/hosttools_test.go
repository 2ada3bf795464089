package hosttools

import (
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	ft "github.com/lagmortem/lagmortem/ingest/internal/read/format/formattest"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

var atNoon = evidence.Stamp{At: ft.Noon}

func count(value int64) evidence.Maybe[int64] { return evidence.Known(value) }

// top-H.txt was recorded with procps 4.0.2, of an idle JVM.
func TestRecordedTop(t *testing.T) {
	set, _ := ft.Read(t, Top, ft.Part("", ft.File(t, "top-H.txt")))
	first, second := set.CPU[0], set.CPU[1]
	ft.Equal(t, []bool{first.FirstFrame, second.FirstFrame}, []bool{true, false})
	ft.Equal(t, []int{len(first.Tasks), first.PID}, []int{26, 23401})
	ft.Equal(t, first.Busy, evidence.Known(0.0))
	ft.Equal(t, first.Tasks[2], evidence.Task{ID: 23404, Name: "GC Thread+", Thread: true})
}

const (
	topThreads = `top - 11:59:58 up 8 min,  1 user,  load average: 3.50, 1.00, 0.50
Threads:  3 total,   1 running,  2 sleeping
%Cpu(s): 55.0 us,  0.0 sy,  0.0 ni, 30.0 id, 10.0 wa,  0.0 hi,  0.0 si,  5.0 st
MiB Mem :  1000.0 total,  100.0 free,  700.0 used,  200.0 buff/cache
MiB Swap:     0.0 total,    0.0 free,    0.0 used.  250.0 avail Mem

  PID USER  PR  NI    VIRT    RES    SHR S  %CPU  %MEM     TIME+ COMMAND
  700 app   20   0 2727120  55188  21716 S  95.0   0.2   0:00.33 java
  712 app   20   0 2727120  55188  21716 R  90.0   0.2   0:00.13 mail sender
  701 app   20   0 2727120  55188  21716 S   5.0   0.2   0:00.07 java
`
	oldTop = `top - 11:59:58 up 8 min,  1 user,  load average: 3.50, 1.00, 0.50
Cpu0  : 50.0%us,  0.0%sy, 50.0%id,  0.0%wa,  0.0%st
Cpu1  : 60.0%us,  0.0%sy, 30.0%id,  0.0%wa, 10.0%st
Mem:   1000k total,   900k used,   100k free,    50k buffers
Swap:     0k total,     0k used,     0k free,   100k cached
`
	busyBox = `Mem: 900K used, 100K free, 0K shrd, 50K buff, 100K cached
CPU:  60% usr   0% sys   0% nic  40% idle   0% io   0% irq   0% sirq
Load average: 3.50 1.00 0.50 2/300 9
  PID  PPID USER     STAT   VSZ %VSZ CPU %CPU COMMAND
    7     1 app      S N  2663m  33%   1  60% /opt/jdk/bin/java -Dpassword=hunter2
`
	ps = "USER PID %CPU %MEM VSZ RSS TTY STAT START TIME COMMAND\napp 7 60.0 1.0 9 9 ? Sl 11:00 1:00 /opt/jdk/bin/java -Dpassword=hunter2\n"
)

func TestTopSummaries(t *testing.T) {
	for _, text := range []string{topThreads, strings.ReplaceAll(topThreads, ".", ","), oldTop, busyBox} {
		set, _ := ft.Read(t, Top, ft.Part("", text))
		got := set.CPU[0]
		ft.Equal(t, []float64{got.Busy.Value, got.MemoryUsed.Value, got.Load.Value}, []float64{0.6, 0.75, 3.5})
		if text != busyBox {
			ft.Equal(t, got.Stolen, evidence.Known(0.05))
			ft.Equal(t, got.At, ft.Noon.Add(-2*time.Second))
		}
	}
}

func TestProcessRowIsNoThread(t *testing.T) {
	set, result := ft.Read(t, Top, ft.Part("", topThreads))
	ft.Equal(t, set.CPU[0].Tasks, []evidence.Task{
		{ID: 700, Name: "java", Share: 0.95}, {ID: 712, Name: "mail sender", Thread: true, Share: 0.9}, {ID: 701, Name: "java", Thread: true, Share: 0.05},
	})
	ft.Equal(t, result.Summary, "host 60.0% busy; 3 threads, the busiest mail sender (712) at 90.0%")
}

func TestCommandLinesAreNotKept(t *testing.T) {
	for _, text := range []string{ps, busyBox} {
		set, _ := ft.Read(t, Top, ft.Part("", text))
		ft.Equal(t, set.CPU[0].Tasks, []evidence.Task{{ID: 7, Name: "java", Share: 0.6}})
	}
}

func TestTopPassesMidnight(t *testing.T) {
	part := ft.Part("", strings.Replace(oldTop, "11:59:58", "23:59:58", 1)+strings.Replace(oldTop, "11:59:58", "00:00:01", 1))
	part.Stamp = evidence.Stamp{At: ft.Noon, Rough: true}
	set, _ := ft.Read(t, Top, part)
	ft.Equal(t, set.CPU[1].Stamp, evidence.Stamp{At: ft.Noon.Add(-12*time.Hour + time.Second), Rough: true})
	ft.Equal(t, set.CPU[1].At.Sub(set.CPU[0].At), 3*time.Second)
}

var interfaceTexts = []string{
	`eth0: flags=4163<UP,BROADCAST,RUNNING>  mtu 1500
        inet 10.1.0.7  netmask 255.255.255.0
        inet6 fe80::1  prefixlen 64
        RX packets 10  bytes 9000 (8.7 KiB)
        RX errors 0  dropped 2  overruns 0  frame 0
        TX packets 10  bytes 400 (400.0 B)
        TX errors 0  dropped 1 overruns 0  carrier 0
`, `eth0      Link encap:Ethernet  HWaddr 02:00:00:00:00:01
          inet addr:10.1.0.7  Bcast:10.1.0.255
          RX packets:10 errors:0 dropped:2 overruns:0 frame:0
          TX packets:10 errors:0 dropped:1 overruns:0 carrier:0
          RX bytes:9000 (8.7 KiB)  TX bytes:400 (400.0 b)
`, `2: eth0@if12: <BROADCAST,UP> mtu 1500 state UP
    inet 10.1.0.7/24 scope global eth0
    RX:  bytes packets errors dropped  missed   mcast
          9000      10      0       2       0       0
    TX:  bytes packets errors dropped carrier collsns
           400      10      0       1       0       0
3: docker0: <BROADCAST,UP> mtu 1500
    inet 172.17.0.1/16 scope global docker0
`, "Inter-| Receive | Transmit\n  eth0:9000 10 0 2 0 0 0 0 400 10 0 1 0 0 0 0\n",
}

func TestInterfaces(t *testing.T) {
	for _, text := range interfaceTexts {
		set, result := ft.Read(t, Interfaces, ft.Part("", text))
		ft.Equal(t, set.Network, []evidence.NetworkSample{{Stamp: atNoon, Interface: "eth0", Received: count(9000), Sent: count(400), Dropped: count(3)}})
		ft.Equal(t, strings.Contains(set.Network[0].Text, "9000"), true)
		ft.Equal(t, result.Summary, "eth0 9,000 bytes in, 400 out")
		if strings.Contains(text, "inet") {
			ft.Equal(t, set.Hosts, []evidence.Host{{Addresses: []string{"10.1.0.7"}}})
		}
	}
	ft.Refused(t, Interfaces, ft.Part("", "2: eth0: <UP> mtu 1500\nRX: bytes packets\n9.00k 10\n"), "rounded")
}

func TestRepeatedReadingsNeedATime(t *testing.T) {
	const twice = "RX bytes:1 (1 b)  TX bytes:2 (2 b)\nRX bytes:3 (3 b)  TX bytes:4 (4 b)\n"
	set, _ := ft.Read(t, Interfaces, ft.Part("while true; do ifconfig eth0 | grep bytes; sleep 5; done", twice))
	ft.Equal(t, set.Network[1], evidence.NetworkSample{Stamp: evidence.Stamp{At: ft.Noon.Add(5 * time.Second)}, Interface: "eth0", Received: count(3), Sent: count(4)})
	set, result := ft.Read(t, Interfaces, ft.Part("", interfaceTexts[0]+interfaceTexts[0]))
	ft.Equal(t, set.Network[1].Exact(), false)
	ft.Warned(t, result, "no rate")
}

const sar = `Linux 6.1.0 (web-1) 	03/14/26 	_x86_64_	(4 CPU)

23:59:58        IFACE   rxpck/s   txpck/s    rxkB/s    txkB/s   %ifutil
23:59:59         eth0      9.00      9.00    100.50      2.00      0.00
00:00:00         eth0      9.00      9.00    200.00      2.00      0.00
Average:         eth0      9.00      9.00    150.25      2.00      0.00

00:00:00        CPU     %user     %idle
00:00:01        all      1.00     99.00
`

func TestSarInEveryLocale(t *testing.T) {
	midnight := ft.Noon.Add(12 * time.Hour)
	want := []evidence.NetworkSample{
		{Stamp: evidence.Stamp{At: midnight.Add(-time.Second)}, Interface: "eth0", ReceiveRate: evidence.Known(100.5 * 1024), SendRate: evidence.Known(2048.0)},
		{Stamp: evidence.Stamp{At: midnight}, Interface: "eth0", ReceiveRate: evidence.Known(200.0 * 1024), SendRate: evidence.Known(2048.0)},
	}
	for _, locale := range []*strings.Replacer{
		strings.NewReplacer(),
		strings.NewReplacer("03/14/26", "14.03.2026", ".00", ",00", ".50", ",50"),
		strings.NewReplacer("03/14/26", "03/14/2026", "23:59:58", "11:59:58 PM", "23:59:59", "11:59:59 PM", "00:00:00", "12:00:00 AM"),
		strings.NewReplacer("03/14/26", "2026年03月14日", "23:59:59", "23时59分59秒"),
	} {
		set, _ := ft.Read(t, Sar, ft.Part("", locale.Replace(sar)))
		ft.Equal(t, set.Network, want)
		ft.Equal(t, set.Hosts, []evidence.Host{{Name: "web-1", Cores: 4}})
	}
	_, result := ft.Read(t, Sar, ft.Part("", strings.Replace(sar, "03/14/26", "01/02/26", 1)))
	ft.Warned(t, result, "either way round")
}

const cpuStatV2 = "usage_usec 5\nnr_periods 200\nnr_throttled 50\nthrottled_usec 3000000\n"

func TestCPUStat(t *testing.T) {
	for _, text := range []string{cpuStatV2, "nr_periods 200\nnr_throttled 50\nthrottled_time 3000000000\n"} {
		set, _ := ft.Read(t, CPUStat, ft.Part("", text))
		ft.Equal(t, set.Throttles, []evidence.ThrottleSample{{Stamp: atNoon, Periods: 200, ThrottledPeriods: 50, ThrottledTime: 3 * time.Second}})
	}
	set, _ := ft.Read(t, CPUStat, ft.Part("", "usage_usec 5\n"))
	ft.Equal(t, len(set.Throttles), 0)
	_, result := ft.Read(t, CPUStat, ft.Part("", cpuStatV2+cpuStatV2))
	ft.Warned(t, result, "no rate")
}

func TestIdentity(t *testing.T) {
	set, _ := ft.Read(t, Identity, ft.Part("hostname; hostname -I; nproc", "web-1\n10.1.0.7 2001:db8::7 \n8\n"))
	ft.Equal(t, set.Hosts, []evidence.Host{{Name: "web-1", Addresses: []string{"10.1.0.7", "2001:db8::7"}, Cores: 8}})
}

func FuzzHostTools(f *testing.F) {
	var seeds []format.Part
	for _, text := range append([]string{topThreads, oldTop, busyBox, ps, sar, cpuStatV2}, interfaceTexts...) {
		seeds = append(seeds, ft.Part("top -H -p 700; nproc; ifconfig eth0; sleep 1", text))
	}
	ft.Fuzz(f, []format.Format{Top, Interfaces, Sar, CPUStat, Identity}, seeds...)
}
