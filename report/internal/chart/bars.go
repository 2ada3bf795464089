package chart

import (
	"cmp"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
)

// fewBars is how many bars read best as rows.
const fewBars = 8

func byValue(a, b diagnosis.Bar) int { return cmp.Compare(a.Value, b.Value) }

func (d *Drawing) addBars(c diagnosis.Chart) bool {
	bars := slices.DeleteFunc(slices.Clone(c.Bars), func(bar diagnosis.Bar) bool { return !finite(bar.Value) })
	if len(bars) == 0 {
		return false
	}
	highest := slices.MaxFunc(bars, byValue).Value
	if len(bars) <= fewBars {
		d.addBarRows(c, bars, highest)
		return true
	}
	d.legend.note = unitNames[c.Unit]
	d.footroom = lineHeight + 2
	d.plot.HideX()
	d.plot.X.Max = float64(len(bars))
	setValueAxis(&d.plot.Y, c, highest)
	d.addValueGrid()
	d.addColumns(bars)
	d.addColumnNames(bars)
	d.addLimits(c.Limits)
	return true
}

// addColumns lets the highest of its neighbours stand for those too thin to draw.
func (d *Drawing) addColumns(bars []diagnosis.Bar) {
	merged := len(bars)/int(d.width/3) + 1
	d.plot.Add(painter(func(c draw.Canvas, x, y func(float64) vg.Length) {
		for start := 0; start < len(bars); start += merged {
			end := min(start+merged, len(bars))
			bar := slices.MaxFunc(bars[start:end], byValue)
			left, right := x(float64(start)), x(float64(end))
			gap := (right - left) / 10
			fillBox(c, toneInk(bar.Tone), left+gap, y(0), max(right-gap, left+gap+1), max(y(bar.Value), y(0)+1))
		}
	}))
}

// cluster is neighbouring bars that share a name.
type cluster struct {
	name       string
	start, end int
	highest    float64
}

func clusters(bars []diagnosis.Bar) []cluster {
	var all []cluster
	for i, bar := range bars {
		if i == 0 || bar.Group == "" || bar.Group != bars[i-1].Group {
			all = append(all, cluster{name: cmp.Or(bar.Group, bar.Label), start: i})
		}
		last := &all[len(all)-1]
		last.end, last.highest = i+1, max(last.highest, bar.Value)
	}
	return all
}

// addColumnNames names the groups, or else the bars, the highest first, as long as there is room.
func (d *Drawing) addColumnNames(bars []diagnosis.Bar) {
	const axisWidth, gap, minRoom = 44, 10, 96
	all := clusters(bars)
	slices.SortStableFunc(all, func(a, b cluster) int { return cmp.Compare(b.highest, a.highest) })
	width := d.width - axisWidth
	barWidth := width / vg.Length(len(bars))
	var taken [][2]vg.Length
	for _, group := range all {
		room := max(barWidth*vg.Length(group.end-group.start)-gap, minRoom)
		trial := labels{key: slices.Clone(d.labels.key)}
		name := trial.fit(group.name, room)
		half := textWidth(name) / 2
		middle := min(max(barWidth*vg.Length(group.start+group.end)/2, half), width-half)
		if slices.ContainsFunc(taken, func(t [2]vg.Length) bool { return middle-half < t[1]+gap && t[0] < middle+half+gap }) {
			if len(all) > 200 { // looking for room among thousands would take long and name no more
				break
			}
			continue
		}
		d.labels, taken = trial, append(taken, [2]vg.Length{middle - half, middle + half})
		d.plot.Add(painter(func(c draw.Canvas, x, _ func(float64) vg.Length) {
			c.StrokeLine2(draw.LineStyle{Color: softInk, Width: 1}, x(float64(group.start)+0.1), c.Min.Y-4, x(float64(group.end)-0.1), c.Min.Y-4)
			at := min(c.X(float64(middle/width)), c.Max.X-half)
			c.FillText(lettering(softInk, text.XCenter, text.YTop), vg.Point{X: at, Y: c.Min.Y - 8}, name)
		}))
	}
}
