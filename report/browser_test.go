//go:build browser

package report_test

import (
	"bytes"
	"context"
	"flag"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/fixtures"
	"github.com/lagmortem/lagmortem/report"
)

var (
	screenshots   = flag.String("screenshots", "", "save each report's screenshots and PDF in this `folder`")
	readmePicture = flag.String("picture", "", "save the README's picture as this `file`")
)

type view struct {
	name          string
	width, height int64
	media, scheme string
}

var views = []view{
	{"light", 1280, 800, "screen", "light"},
	{"dark", 1280, 800, "screen", "dark"},
	{"phone", 375, 740, "screen", "light"},
	{"print", 690, 1000, "print", "dark"}, // paper stays white whatever the screen prefers
}

// checks are scripts that each return a list of what is wrong.
var checks = map[string]string{
	"overflows": `[...document.querySelectorAll("html, main *:not(svg *)")]
		.filter(e => e.checkVisibility() && (e.getBoundingClientRect().right > innerWidth + 1 || e.scrollWidth > Math.max(e.clientWidth, 1) + 1 && e.clientWidth > 0))
		.map(e => e.outerHTML.slice(0, 80))`,
	"links that don't land": `[...document.links].map(a => a.getAttribute("href"))
		.filter(href => !href.startsWith("#") || document.querySelectorAll(href).length != 1 || !document.querySelector(href).checkVisibility())`,
	"links to another quote": `[...document.querySelectorAll(".cite")]
		.filter(a => document.querySelector(a.hash + " figcaption")?.textContent != a.textContent).map(a => a.hash)`,
	"active content": `[...document.querySelectorAll("script, img, iframe, object, [onerror]")].map(e => e.outerHTML)`,
	"chart labels that are cut off or tiny": `[...document.querySelectorAll("svg text")].filter(e => {
		const label = e.getBoundingClientRect(), chart = e.ownerSVGElement.getBoundingClientRect();
		return label.width > 0 && (label.left < chart.left - 2 || label.right > chart.right + 2 || label.top < chart.top - 2 || label.bottom > chart.bottom + 2 || label.height < 9);
	}).map(e => e.textContent)`,
	"chart labels that collide": `[...document.querySelectorAll("svg")].flatMap(svg => {
		const labels = [...svg.querySelectorAll("text")].map(e => [e.textContent, e.getBoundingClientRect()]);
		return labels.filter(([, a], i) => labels.slice(0, i).some(([, b]) => a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 3 && b.top < a.bottom - 3)).map(([text]) => text);
	})`,
	"text with too little contrast": `(() => {
		const light = colour => colour.match(/[\d.]+/g).slice(0, 3).map(c => (c / 255) ** 2.2).reduce((sum, c, i) => sum + c * [.2126, .7152, .0722][i], .05);
		const page = light(getComputedStyle(document.body).backgroundColor);
		return [...document.querySelectorAll("main *:not(svg, svg *), svg text")].filter(e => {
			const ink = light(getComputedStyle(e)[e.tagName == "text" ? "fill" : "color"]);
			return Math.max(ink / page, page / ink) < 4.5;
		}).map(e => e.textContent.slice(0, 40));
	})()`,
}

// tab is a report open in Chromium.
type tab struct {
	t   *testing.T
	ctx context.Context

	mutex      sync.Mutex
	complaints []string
}

// startChromium fails the test if there is no Chromium on the PATH.
func startChromium(t *testing.T) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.Flag("no-sandbox", os.Getuid() == 0), chromedp.Flag("hide-scrollbars", true), chromedp.WSURLReadTimeout(2*time.Minute))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	browser, stop := chromedp.NewContext(allocator)
	t.Cleanup(stop)
	if err := chromedp.Do(browser); err != nil {
		t.Fatalf("starting Chromium: %v", err)
	}
	return browser
}

func open(t *testing.T, browser context.Context, d *diagnosis.Diagnosis) *tab {
	document := render(t, report.HTML, d)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(document)) }))
	t.Cleanup(server.Close)
	tab := &tab{t: t}
	ctx, closeTab := chromedp.NewContext(browser, chromedp.WithListener(func(event any) {
		tab.mutex.Lock()
		defer tab.mutex.Unlock()
		switch event := event.(type) {
		case *network.EventRequestWillBeSent:
			if url := event.Request.URL; url != server.URL+"/" && !strings.HasPrefix(url, "data:") {
				tab.complaints = append(tab.complaints, "requested "+url)
			}
		case *log.EventEntryAdded:
			tab.complaints = append(tab.complaints, "logged "+event.Entry.Text)
		case *runtime.EventConsoleAPICalled, *runtime.EventExceptionThrown:
			tab.complaints = append(tab.complaints, "ran a script")
		}
	}))
	t.Cleanup(closeTab)
	tab.ctx = ctx
	run(tab, chromedp.Navigate(server.URL))
	return tab
}

func run[T any](tab *tab, action chromedp.Action[T]) T {
	tab.t.Helper()
	result, err := chromedp.Run(tab.ctx, action)
	if err != nil {
		tab.t.Fatal(err)
	}
	return result
}

func (tab *tab) show(v view, options ...chromedp.EmulateViewportOption) {
	run(tab, chromedp.EmulateViewport(v.width, v.height, options...))
	media := emulation.SetEmulatedMediaParams{Media: v.media, Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: v.scheme}}}
	if _, err := chromedp.Call(tab.ctx, emulation.SetEmulatedMedia, media); err != nil {
		tab.t.Fatal(err)
	}
}

func (tab *tab) check(v view) {
	for fault, script := range checks {
		if found := run(tab, chromedp.Evaluate[[]string](script)); len(found) > 0 {
			tab.t.Errorf("%s: %s: %q", v.name, fault, found[:min(len(found), 5)])
		}
	}
	white := run(tab, chromedp.Evaluate[bool](`getComputedStyle(document.body).backgroundColor == "rgb(255, 255, 255)"`))
	if white == (v.name == "dark") {
		tab.t.Errorf("%s: the page has the wrong colour", v.name)
	}
}

func (tab *tab) save(path string, content []byte) {
	if err := os.WriteFile(path, content, 0o644); err != nil {
		tab.t.Fatal(err)
	}
}

func checkEveryView(t *testing.T, browser context.Context, name string, d *diagnosis.Diagnosis) *tab {
	tab := open(t, browser, d)
	for _, v := range views {
		tab.show(v)
		tab.check(v)
		switch {
		case *screenshots != "" && v.media == "print":
			tab.save(filepath.Join(*screenshots, name+".pdf"), run(tab, chromedp.PrintToPDF(chromedp.PDFPaper(chromedp.PaperA4))))
		case *screenshots != "":
			tab.save(filepath.Join(*screenshots, name+"-"+v.name+".png"), run(tab, chromedp.FullScreenshot(100)))
		}
	}
	tab.mutex.Lock()
	defer tab.mutex.Unlock()
	for _, complaint := range slices.Compact(tab.complaints) {
		t.Errorf("the page %s", complaint)
	}
	return tab
}

func TestConstructedReportsInChromium(t *testing.T) {
	browser := startChromium(t)
	for name, d := range map[string]*diagnosis.Diagnosis{
		"constructed": slowHandler(), "large": large(), "several": severalGroups(), "hostile": filled(hostile+strings.Repeat("W", 200), 2),
	} {
		t.Run(name, func(t *testing.T) { checkEveryView(t, browser, name, d) })
	}
}

func TestRecordedIncidentsInChromium(t *testing.T) {
	browser := startChromium(t)
	for _, name := range fixtures.Names() {
		t.Run(name, func(t *testing.T) {
			d := diagnose(t, name)
			tab := checkEveryView(t, browser, name, d)
			if len(d.Groups[0].Charts) == 0 {
				t.Error("the report has no chart")
			}
			for _, v := range views[:3] {
				tab.show(v)
				if len(d.Groups[0].Actions) > 0 && !run(tab, chromedp.Evaluate[bool](`document.querySelector(".first-action .label + p").getBoundingClientRect().bottom < innerHeight`)) {
					t.Errorf("%s: the first screen has no action", v.name)
				}
			}
		})
	}
}

// TestReadmePicture is how `go generate` redraws the README's picture: a report from its top to its second chart.
func TestReadmePicture(t *testing.T) {
	tab := open(t, startChromium(t), diagnose(t, "slow-database"))
	frame := view{width: 940, height: 800, media: "screen", scheme: "light"}
	tab.show(frame)
	frame.height = run(tab, chromedp.Evaluate[int64](`Math.round(document.querySelectorAll(".chart")[1].getBoundingClientRect().bottom) + 20`))
	tab.show(frame, chromedp.EmulateScale(1.5))
	picture := run(tab, chromedp.CaptureScreenshot())
	if size, err := png.DecodeConfig(bytes.NewReader(picture)); err != nil || size.Height < size.Width {
		t.Fatalf("the picture is %d by %d: %v", size.Width, size.Height, err)
	}
	if *readmePicture != "" {
		tab.save(*readmePicture, picture)
	}
}
