package page

import (
	"strconv"

	"github.com/lagmortem/lagmortem/internal/human"
)

// unknown stands for a number or name that the evidence does not give.
const unknown = "–"

func number(n *int64) string {
	if n == nil {
		return unknown
	}
	return human.Number(*n)
}

// raw writes a number without separators, so that it can be pasted and searched for.
func raw(n *int64) string {
	if n == nil {
		return unknown
	}
	return strconv.FormatInt(*n, 10)
}
