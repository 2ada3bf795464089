package ingest_test

import (
	"context"
	"fmt"
	"io"
	"log"

	"github.com/lagmortem/lagmortem/analyze"
	"github.com/lagmortem/lagmortem/ingest"
)

func ExampleLoad() {
	evidence, err := ingest.Load("../fixtures/incidents/endless-loop.zip")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(analyze.Run(evidence).Groups[0].Verdict.Cause)
	// Output: stuck-handler
}

func ExampleCollect() {
	options := ingest.Options{Timezone: "UTC"}
	bundle, err := ingest.Collect(context.Background(), options, "../fixtures/incidents/endless-loop.zip")
	if err != nil {
		log.Fatal(err)
	}
	written, err := bundle.Write(io.Discard, ingest.WriteOptions{MaxSize: 10e6})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("thinned:", written.Thinned)
	// Output: thinned: false
}
