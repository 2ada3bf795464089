//go:build unix

package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
)

const (
	samples, threadsInDump = 120, 1000
	sampleEvery            = 30 * time.Second
	partitionsEach         = 10 // of a member
)

// writeIncident writes what a person would gather of a group in which one member in twenty hangs.
func writeIncident(folder string, partitions, dumps int) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	repeat := func(name string, count int, write func(w io.Writer, index int)) error {
		return create(filepath.Join(folder, name), func(w io.Writer) error {
			for index := range count {
				write(w, index)
			}
			return nil // the buffered writer keeps any error until it is flushed
		})
	}
	return errors.Join(
		repeat("offsets.txt", samples, func(w io.Writer, sample int) { writeTable(w, sample, partitions) }),
		repeat("threads.txt", dumps, func(w io.Writer, dump int) {
			writeDump(w, time.Duration(dump)*samples*sampleEvery/time.Duration(dumps))
		}),
	)
}

func hangs(member int) bool { return member%20 == 0 }

func writeTable(w io.Writer, sample, partitions int) {
	fmt.Fprintln(w, logStart.Add(time.Duration(sample)*sampleEvery).Format(time.UnixDate))
	fmt.Fprintln(w, "\nGROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID HOST CLIENT-ID")
	for partition := range partitions {
		m, rate := partition/partitionsEach, 200+partition%50
		end := 1_000_000 + sample*rate
		committed := end - (sample+partition)%7
		if hangs(m) && sample > samples/4 {
			committed = 1_000_000 + samples/4*rate
		}
		fmt.Fprintf(w, "parcels scans-%d %d %d %d %d consumer-parcels-%d-%08x-0000-4000-8000-000000000000 /10.0.0.%d consumer-parcels-%[6]d\n",
			partition/500, partition%500, committed, end, end-committed, m, m, 1+m%40)
	}
	fmt.Fprintln(w)
}

func writeDump(w io.Writer, after time.Duration) {
	const listener = "\tat org.springframework.kafka.listener.KafkaMessageListenerContainer$ListenerConsumer."
	fmt.Fprintf(w, "%s\nFull thread dump OpenJDK 64-Bit Server VM (21.0.4+7 mixed mode, sharing):\n\n", logStart.Add(after).Format(time.DateTime))
	for thread := range threadsInDump {
		name, cpu := fmt.Sprint("http-nio-8080-exec-", thread), after/100
		top := "\tat sun.nio.ch.Net.poll(java.base@21.0.4/Native Method)\n"
		if thread < 100 {
			name = fmt.Sprintf("scans-%d-C-1", thread)
			if hangs(thread) && after > samples/4*sampleEvery {
				cpu = time.Second
				top += "\tat com.example.parcels.ScanListener.store(ScanListener.java:41)\n" +
					listener + "invokeListener(KafkaMessageListenerContainer.java:2146)\n"
			} else {
				top += "\tat org.apache.kafka.clients.consumer.KafkaConsumer.poll(KafkaConsumer.java:874)\n"
			}
			top += listener + "run(KafkaMessageListenerContainer.java:1296)\n"
		} else {
			for depth := range 20 {
				top += fmt.Sprintf("\tat com.example.parcels.web.Filter%d.doFilter(Filter%[1]d.java:%d)\n", depth, 30+thread%25)
			}
		}
		fmt.Fprintf(w, "%q #%d prio=5 os_prio=0 cpu=%d.00ms elapsed=%.2fs tid=0x%016x nid=%d runnable  [0x00007f0000000000]\n"+
			"   java.lang.Thread.State: RUNNABLE\n%s\tat java.lang.Thread.run(java.base@21.0.4/Thread.java:1583)\n\n",
			name, 20+thread, cpu.Milliseconds(), 60+after.Seconds(), thread+1, 3000+thread, top)
	}
	fmt.Fprint(w, "JNI global refs: 20, weak refs: 0\n\n")
}
