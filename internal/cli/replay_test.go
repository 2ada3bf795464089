package cli

import (
	"os"
	"strings"
	"testing"
)

const expectedPath = "incidents/INC-1.expected.json"

func withIncident(t *testing.T) {
	inWorkspace(t)
	if err := os.Mkdir("incidents", 0o700); err != nil {
		t.Fatal(err)
	}
	expect(t, "replay incidents", 1, "there is no bundle in it")
	expect(t, "ingest in -o incidents/INC-1.zip", 0)
}

func TestReplayAndUpdate(t *testing.T) {
	withIncident(t)
	expect(t, "replay incidents", 1, "FAIL", "there is no expectation")
	expect(t, "replay incidents --update", 0, "wrote ")
	accepted := readFile(t, expectedPath)
	expect(t, "replay incidents incidents/INC-1.zip "+expectedPath, 0, "ok ", "slow-processing", "1 incident passed.")

	wrong := strings.Replace(accepted, "slow-processing", "gc-pause", 1)
	writeFile(t, expectedPath, wrong)
	expect(t, "replay incidents", 1, `group "orders": cause: expected gc-pause, found slow-processing`, "1 of 1 incident failed")
	expect(t, "replay incidents --update", 0, "expected gc-pause")
	if readFile(t, expectedPath) != accepted {
		t.Error("--update did not restore the expectation")
	}

	for _, origin := range []string{"recorded", "constructed"} {
		injected := strings.Replace(wrong, "accepted", origin, 1)
		writeFile(t, expectedPath, injected)
		expect(t, "replay incidents --update", 1, "not updated")
		if readFile(t, expectedPath) != injected {
			t.Errorf("--update changed a %s expectation", origin)
		}
	}

	writeFile(t, expectedPath, accepted)
	writeFile(t, "incidents/gone.expected.json", accepted)
	expect(t, "replay incidents", 1, "gone.zip", "1 of 2 incidents")
}

func TestReplayWithOtherSettings(t *testing.T) {
	withIncident(t)
	writeFile(t, "fixed.yml", "spring:\n  kafka:\n    consumer:\n      max-poll-records: 50\n")
	writeFile(t, "undone.yml", "server:\n  port: 8080\n")
	writeFile(t, "misspelt.properties", "spring.kafka.consumer.group-id=orders\nspring.kafka.consumer.max-poll-interval-ms=900000\n")
	expect(t, "replay incidents --set max.poll.records=50", 0, "survives")
	expect(t, "replay incidents --set max.poll.records=450", 1, "evicted-again")
	expect(t, "replay incidents --consumer-config fixed.yml", 0, "survives")
	expect(t, "replay incidents --consumer-config fixed.yml --set max.poll.interval.ms=30000", 1, "evicted-again")
	expect(t, "replay incidents --consumer-config undone.yml", 1, "evicted-again", "holds no Kafka consumer setting")
	expect(t, "replay incidents --consumer-config misspelt.properties", 1, "evicted-again", "misspelt.properties:2")
	expect(t, "replay incidents --consumer-config missing.yml", 1, "missing.yml: ")
	expect(t, "replay incidents --set max.pol.records=50", 2, "max.poll.records")
	expect(t, "replay incidents --set max.poll.records=0", 2, "max.poll.records")
}
