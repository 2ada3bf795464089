package page

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/plaintext"
)

// Quote is a piece of a source. All that cite the same piece share one Quote.
type Quote struct {
	ID    string
	Where string // "app.log:120"
	Text  string
}

// padding lines up a table's columns, and only scatters a row that is quoted alone.
var padding = regexp.MustCompile(`(\S) {3,}`)

func (b builder) quote(e diagnosis.Evidence) Quote {
	all := strings.Split(strings.Trim(plaintext.Block(e.Text), "\n"), "\n")
	lines := cut(all, b.Lines, "line", func(line string) string {
		if len(all) <= 2 { // a row, and perhaps a note on it
			line = padding.ReplaceAllString(line, "$1  ")
		}
		return plaintext.Clip(line, b.Text)
	})
	if lines.Omitted != "" {
		lines.Items = append(lines.Items, "… "+lines.Omitted)
	}
	quote := Quote{Where: b.name(e.File), Text: strings.Join(lines.Items, "\n")}
	if e.Line != nil {
		quote.Where += ":" + strconv.Itoa(*e.Line)
	}
	quote.Where += b.origin
	return quote
}

// quoteBook holds each of a group's quotes once.
type quoteBook struct {
	groupID string
	all     map[Quote]*Quote
	rest    []*Quote // those that no claim shows inline, in the order first cited
	marked  []*Quote // those that only a chart's marker leads to
}

func (book *quoteBook) add(quote Quote) *Quote { return book.addTo(&book.rest, quote) }

// addMarked returns nil for a new quote once there are that many.
func (book *quoteBook) addMarked(quote Quote, limit int) *Quote {
	if len(book.marked) >= limit {
		return book.all[quote]
	}
	return book.addTo(&book.marked, quote)
}

func (book *quoteBook) addTo(list *[]*Quote, quote Quote) *Quote {
	if book.all[quote] == nil {
		numbered := quote
		numbered.ID = book.groupID + "-q" + strconv.Itoa(len(book.all)+1)
		book.all[quote], *list = &numbered, append(*list, &numbered)
	}
	return book.all[quote]
}

// takeOne removes from the rest the first of quotes that is still there.
func (book *quoteBook) takeOne(quotes []*Quote) *Quote {
	for _, quote := range quotes {
		if i := slices.Index(book.rest, quote); i >= 0 {
			book.rest = slices.Delete(book.rest, i, i+1)
			return quote
		}
	}
	return nil
}
