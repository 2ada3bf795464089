//go:build unix

package main

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// row is one line of the table.
type row struct {
	work, ours, beside, ratio, memory, target string
	met                                       bool
}

func markdown(rows []row, runs int, load string) string {
	var table strings.Builder
	table.WriteString("| Work | lagmortem | Beside | Ratio | Peak memory | Target | Met |\n|---|--:|---|--:|--:|---|---|\n")
	for _, r := range rows {
		met := "**no**"
		if r.met {
			met = "yes"
		}
		fmt.Fprintf(&table, "| %s |\n", strings.Join([]string{r.work, r.ours, r.beside, r.ratio, r.memory, r.target, met}, " | "))
	}
	fmt.Fprintf(&table, "\nMeasured on %d cores of %s, %s/%s, %s, with `--runs %d`. The load average at the start was %s.\n",
		runtime.NumCPU(), processor(), runtime.GOOS, runtime.GOARCH, runtime.Version(), runs, load)
	return table.String()
}

func processor() string {
	info, _ := os.ReadFile("/proc/cpuinfo")
	if match := regexp.MustCompile(`model name\s*: (.+)`).FindSubmatch(info); match != nil {
		return string(match[1])
	}
	return "an unnamed processor"
}

// loadAverage shows whether other work shared the cores, which spoils the ratios.
func loadAverage() string {
	text, _ := os.ReadFile("/proc/loadavg")
	load, _, _ := strings.Cut(string(text), " ")
	return cmp.Or(load, "not known")
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.2f s", d.Seconds()) }

func times(ratio float64) string { return fmt.Sprintf("%.2f×", ratio) }

func megabytes(bytes int64) string { return fmt.Sprintf("%.0f MB", float64(bytes)/1e6) }

func sizeOf(bytes int64) string { return humanize.SIWithDigits(float64(bytes), 1, "B") }
