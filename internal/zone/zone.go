// Package zone reads time zones, the same way on every machine.
package zone

import (
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a zone's name must work on a machine that has no zone files
)

// zoneMinutes holds the abbreviations that mean one offset. CST, IST and the
// like mean several, and are left to --timezone.
var zoneMinutes = map[string]int{
	"Z": 0, "UTC": 0, "UT": 0, "GMT": 0, "WET": 0, "WEST": 60, "BST": 60, "WAT": 60, "CET": 60, "MEZ": 60, "MET": 60,
	"CEST": 120, "MESZ": 120, "MEST": 120, "EET": 120, "SAST": 120, "CAT": 120, "EEST": 180, "MSK": 180, "EAT": 180, "IDT": 180,
	"PKT": 300, "WIB": 420, "ICT": 420, "HKT": 480, "SGT": 480, "AWST": 480, "JST": 540, "KST": 540,
	"ACST": 570, "AEST": 600, "ACDT": 630, "AEDT": 660, "NZST": 720, "NZDT": 780,
	"NDT": -150, "NST": -210, "BRT": -180, "ADT": -180, "EDT": -240, "EST": -300, "CDT": -300, "MDT": -360, "MST": -420,
	"PDT": -420, "PST": -480, "AKDT": -480, "AKST": -540, "HST": -600,
}

var numericZone = regexp.MustCompile(`([+-])(\d\d):?(\d\d)?$`)

// Fixed is the zone that a name or an offset stands for, or nil if it does not settle one.
func Fixed(name string) *time.Location {
	minutes, ok := zoneMinutes[name]
	if match := numericZone.FindStringSubmatch(name); match != nil {
		hours, _ := strconv.Atoi(match[2])
		minutes, _ = strconv.Atoi(match[3])
		minutes, ok = hours*60+minutes, hours <= 14 && minutes < 60
		if match[1] == "-" {
			minutes = -minutes
		}
	}
	switch {
	case !ok:
		return nil
	case minutes == 0:
		return time.UTC
	}
	return time.FixedZone(name, minutes*60)
}

// Parse reads a zone as a user gives it: Europe/Berlin, CEST or +02:00.
func Parse(name string) (*time.Location, bool) {
	if name == "" || name == "Local" || name == "localtime" {
		return nil, false // these would mean the analysing machine's
	}
	if zone, err := time.LoadLocation(name); err == nil {
		return zone, true
	}
	name = strings.ToUpper(name)
	if match := typedOffset.FindStringSubmatch(name); match != nil {
		name = match[1] + strings.Repeat("0", 2-len(match[2])) + match[2] + match[3]
	} else if strings.ContainsAny(name, "+-") {
		return nil, false
	}
	zone := Fixed(name)
	return zone, zone != nil
}

var typedOffset = regexp.MustCompile(`^(?:UTC|GMT)?([+-])(\d{1,2}?)(:?[0-5]\d)?$`)
