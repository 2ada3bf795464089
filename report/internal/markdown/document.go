package markdown

import (
	"strings"

	"github.com/lagmortem/lagmortem/report/internal/page"
)

// document gathers blocks of Markdown. Its methods escape what they are given, except block.
type document struct {
	strings.Builder
	depth int // of the group's heading
}

func (d *document) block(markdown string) {
	if markdown == "" {
		return
	}
	if d.Len() > 0 {
		d.WriteString("\n")
	}
	d.WriteString(markdown + "\n")
}

// heading is below levels under the group's own.
func (d *document) heading(below int, text string) {
	d.block(strings.Repeat("#", d.depth+below) + " " + escape(text))
}

func (d *document) paragraph(text string) { d.block(escape(text)) }

func (d *document) aside(text string) {
	if text != "" {
		d.block("_" + escape(text) + "_")
	}
}

func (d *document) command(command string) {
	if command != "" {
		d.block(fenced("sh", command))
	}
}

// labelled is "**Label:** markdown".
func labelled(label, markdown string) string { return "**" + escape(label) + ":** " + markdown }

// bullets writes a list of what item returns, which is Markdown.
func bullets[T any](d *document, list page.List[T], item func(T) string) {
	lines := make([]string, len(list.Items))
	for i, each := range list.Items {
		lines[i] = "- " + strings.ReplaceAll(item(each), "\n", "\n  ")
	}
	d.block(strings.Join(lines, "\n"))
	d.aside(list.Omitted)
}

func (d *document) table(t page.Table) {
	if len(t.Items) > 0 {
		var names, rules []string
		for _, column := range t.Columns {
			rule := "---"
			if column.Numeric {
				rule = "--:"
			}
			names, rules = append(names, escape(column.Name)), append(rules, rule)
		}
		lines := []string{tableRow(names), tableRow(rules)}
		for _, row := range t.Items {
			cells := make([]string, len(row))
			for i, cell := range row {
				if cells[i] = escape(cell); t.Columns[i].Code {
					cells[i] = code(cell)
				}
			}
			lines = append(lines, tableRow(cells))
		}
		d.block(strings.Join(lines, "\n"))
	}
	d.aside(t.Omitted)
}

func tableRow(cells []string) string { return "| " + strings.Join(cells, " | ") + " |" }
