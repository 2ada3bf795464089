package laghistory

import (
	"regexp"
	"strings"
)

// legendLabel holds a series' name where that is free text.
const legendLabel = "__legend__"

var (
	selector  = regexp.MustCompile(`^(?:Value\s*)?([\w:.]*)\s*\{(.*)\}$`)
	labelPair = regexp.MustCompile(`(\w+)\s*[=:]\s*(?:"([^"]*)"|([^\s,;)}]+))`)
	// "billing (topic: orders)", "orders-3", "billing/orders/3", "orders [3]", "partition 3"
	groupAndTopic  = regexp.MustCompile(`^(\S+)\s+\(topic:\s*([\w.-]+)\)$`)
	namedPartition = regexp.MustCompile(`^(?:(\S+?)(?:\s*[/:|]\s*|\s+-\s+|\s+))??([\w.-]+?)` +
		`(?:\s*[-/:|#\[]\s*|\s+)(?:[Pp](?:artition)?[ -]?)?(\d{1,6})\]?$`)
	barePartition = regexp.MustCompile(`^(?i:p(?:artition)?[ :=-]*)?(\d{1,6})$`)
	lagWords      = regexp.MustCompile(`(?i)(?:^|\s+)(?:(?:consumer|group|total|sum)\s+)*` +
		`(?:lag|value(?: #\w+)?|total|sum)(?:\s+(?:of|for)\s+|:?\s+|$)`)
	metricReference = regexp.MustCompile(`^[a-z]+(?:[_.][A-Za-z]+){2,}$`)
)

// parseLegend recovers what labels it can from a series' display name.
func parseLegend(legend string) labels {
	found := labels{}
	for _, match := range labelPair.FindAllStringSubmatch(legend, -1) {
		found[match[1]] = match[2] + match[3]
	}
	if match := selector.FindStringSubmatch(legend); match != nil {
		if match[1] != "" {
			found[nameLabel] = match[1]
		}
		return found
	}
	if quantityOf(legend) != unusable || strings.HasPrefix(legend, "kafka") && metricReference.MatchString(legend) {
		return labels{nameLabel: legend}
	}
	found[legendLabel] = legend
	if match := groupAndTopic.FindStringSubmatch(legend); match != nil {
		found["group"] = match[1]
	}
	return found
}

// guessSubjects names the series whose legends are free text. Numbers that
// start from 0 are partitions. Other legends, if there are several, are kept
// apart as groups, since adding them up could mix groups.
func guessSubjects(all []series) (asGroups bool) {
	var free []labels
	fromZero := false
	for _, s := range all {
		legend, isFree := s.labels[legendLabel]
		if isFree && s.labels.first(subjectLabels...) == "" && !saysOther.MatchString(legend) {
			free = append(free, s.labels)
			fromZero = fromZero || partitionOfLegend(subject(legend))["partition"] == "0"
		}
	}
	for _, l := range free {
		name := subject(l[legendLabel])
		if guessed := partitionOfLegend(name); guessed != nil && fromZero {
			l["group"], l["topic"], l["partition"] = guessed["group"], guessed["topic"], guessed["partition"]
		} else if len(free) > 1 && name != "" {
			l["group"], asGroups = name, true
		} else if len(free) > 1 && !fromZero {
			l[nameLabel] = l[legendLabel] // a total beside its parts
		}
	}
	return asGroups
}

func subject(legend string) string {
	return strings.TrimSpace(lagWords.ReplaceAllString(legend, " "))
}

func partitionOfLegend(name string) labels {
	if match := barePartition.FindStringSubmatch(name); match != nil {
		return labels{"partition": match[1]}
	}
	if match := namedPartition.FindStringSubmatch(name); match != nil {
		return labels{"group": match[1], "topic": match[2], "partition": match[3]}
	}
	return nil
}
