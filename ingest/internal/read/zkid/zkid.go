// Package zkid reads the names and registrations of ZooKeeper-based consumers.
//
// A consumer id is <group>_<host>-<epoch ms>-<8 hex digits>, or <group>_<anything>
// where consumer.id is configured. A thread id adds -<number>.
package zkid

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

var generated = regexp.MustCompile(`^(.+_.+)-(\d{13})-[0-9a-f]{8}(-\d+)?$`)

// Generated reports whether id is a consumer or thread id that a client made up
// itself, and so holds a host and a start time.
func Generated(id string) bool { return generated.MatchString(id) }

// Member describes the consumer behind a consumer id or a thread id. An id that
// was configured stays opaque. Without the group's name, the host is taken to
// start after the last underscore.
func Member(group, id string) evidence.Member {
	match := generated.FindStringSubmatch(id)
	if match == nil {
		return evidence.Member{ID: id}
	}
	host, found := strings.CutPrefix(match[1], group+"_")
	if !found {
		host = match[1][strings.LastIndexByte(match[1], '_')+1:]
	}
	millis, _ := strconv.ParseInt(match[2], 10, 64)
	return evidence.Member{
		ID:      strings.TrimSuffix(id, match[3]),
		Address: host,
		Started: time.UnixMilli(millis).UTC(),
	}
}

// Register adds the registration stored under ids/ to a member. A wildcard
// subscription is matched against topics; if it selects none of them, the
// member's threads stay unknown.
func Register(member *evidence.Member, registration []byte, topics []string) error {
	var stored struct {
		Subscription map[string]int `json:"subscription"`
		Pattern      string         `json:"pattern"`
		Timestamp    json.Number    `json:"timestamp"`
	}
	if err := json.Unmarshal(registration, &stored); err != nil {
		return fmt.Errorf("registration of %s: %w", member.ID, err)
	}
	if stored.Subscription == nil {
		return fmt.Errorf("registration of %s has no subscription", member.ID)
	}
	if millis, err := stored.Timestamp.Int64(); err == nil && member.Started.IsZero() {
		member.Started = time.UnixMilli(millis).UTC()
	}
	if stored.Pattern != "white_list" && stored.Pattern != "black_list" {
		member.Threads = stored.Subscription
		return nil
	}
	for filter, threads := range stored.Subscription {
		// The client reads commas as alternatives and drops spaces.
		pattern, err := regexp.Compile("^(?:" + strings.NewReplacer(",", "|", " ", "").Replace(filter) + ")$")
		if err != nil {
			return fmt.Errorf("topic filter of %s: %w", member.ID, err)
		}
		for _, topic := range topics {
			if topic == "__consumer_offsets" || pattern.MatchString(topic) != (stored.Pattern == "white_list") {
				continue
			}
			if member.Threads == nil {
				member.Threads = map[string]int{}
			}
			member.Threads[topic] = threads
		}
	}
	return nil
}
