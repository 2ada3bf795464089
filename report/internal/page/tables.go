package page

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Table is rows of cells.
type Table struct {
	Title   string
	Columns []Column
	List[[]string]
}

// Column heads a table's column.
type Column struct {
	Name          string
	Numeric, Code bool
}

// OwnersHeading heads the tables of lag by owner.
func (g Group) OwnersHeading() string {
	if g.Over() {
		return "Lag at the last sample"
	}
	return "Where the lag is"
}

// owners leaves out a roll-up that is no finer than the one before it.
func (b builder) owners(g diagnosis.Group) []Table {
	var tables []Table
	coarser := 1
	for _, rollUp := range []struct {
		noun   string
		owners []diagnosis.Owner
	}{{"host", g.Hosts}, {"process", g.Processes}, {"member", g.Members}} {
		if len(rollUp.owners) > coarser {
			tables, coarser = append(tables, b.ownerTable(rollUp.noun, rollUp.owners)), len(rollUp.owners)
		}
	}
	if len(g.Partitions) > 0 {
		tables = append(tables, b.partitionTable(g.Partitions))
	}
	return tables
}

func (b builder) ownerTable(noun string, owners []diagnosis.Owner) Table {
	table := Table{Title: "By " + noun, Columns: []Column{
		{Name: human.Capital(noun), Code: true}, {Name: "Host", Code: true},
		{Name: "Partitions", Numeric: true}, {Name: "Behind", Numeric: true}, {Name: "Lag", Numeric: true},
	}}
	table.List = cut(owners, b.Rows, noun, func(o diagnosis.Owner) []string {
		host := o.Host
		if noun == "host" {
			host = ""
		}
		return []string{b.name(o.Name), b.name(host), human.Number(o.Partitions), human.Number(o.Lagging), number(o.Lag)}
	})
	return table.withoutEmptyColumns()
}

func (b builder) partitionTable(partitions []diagnosis.Partition) Table {
	lag := func(p diagnosis.Partition) int64 { return *cmp.Or(p.Lag, new(int64(-1))) }
	worstFirst := slices.Clone(partitions)
	slices.SortStableFunc(worstFirst, func(a, b diagnosis.Partition) int { return cmp.Compare(lag(b), lag(a)) })
	table := Table{Title: "By partition", Columns: []Column{
		{Name: "Partition", Code: true}, {Name: "Committed", Numeric: true}, {Name: "High watermark", Numeric: true},
		{Name: "Lag", Numeric: true}, {Name: "Owner", Code: true}, {Name: "Host", Code: true},
	}}
	table.List = cut(worstFirst, b.Rows, "partition", func(p diagnosis.Partition) []string {
		name := b.name(fmt.Sprintf("%s-%d", p.Topic, p.Partition))
		return []string{name, raw(p.Committed), raw(p.HighWatermark), number(p.Lag), b.name(p.Member), b.name(p.Host)}
	})
	if table.Omitted != "" {
		table.Omitted = fmt.Sprintf("These are the %s of %s partitions with the most lag.", human.Number(b.Rows), human.Number(len(partitions)))
	}
	return table.withoutEmptyColumns()
}

func (t Table) withoutEmptyColumns() Table {
	for column := len(t.Columns) - 1; column > 0; column-- {
		if slices.ContainsFunc(t.Items, func(row []string) bool { return row[column] != "" && row[column] != unknown }) {
			continue
		}
		t.Columns = slices.Delete(t.Columns, column, column+1)
		for i, row := range t.Items {
			t.Items[i] = slices.Delete(row, column, column+1)
		}
	}
	return t
}
