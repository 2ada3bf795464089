package parse

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// connectionFlag matches, for example, --bootstrap-server kafka:9092 and --command-config='my client.properties'.
var connectionFlag = regexp.MustCompile(`--(bootstrap-server|zookeeper|command-config)[ =]+('[^']*'|"[^"]*"|[^\s;|&<>]+)`)

// noteConnection records how a command reached the cluster, once however often it was run.
func noteConnection(file, command string, set *evidence.Set) {
	found := evidence.Connection{Origin: evidence.Origin{File: file}}
	for _, flag := range connectionFlag.FindAllStringSubmatch(command, -1) {
		switch value := strings.Trim(flag[2], `'"`); flag[1] {
		case "bootstrap-server":
			found.Brokers = value
		case "zookeeper":
			found.ZooKeeper = value
		default:
			found.CommandConfig = value
		}
	}
	if found.Brokers+found.ZooKeeper != "" && !slices.Contains(set.Connections, found) {
		set.Connections = append(set.Connections, found)
	}
}
