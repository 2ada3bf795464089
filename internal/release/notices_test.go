package main

import (
	"strings"
	"testing"
)

func TestEveryLinkedModuleHasItsNotice(t *testing.T) {
	t.Chdir("../..")
	notices, err := target{"linux", "amd64"}.notices()
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"standard library: LICENSE", "github.com/IBM/sarama v", "SIL OPEN FONT LICENSE", "Mozilla Public License"} {
		if !strings.Contains(notices, want) {
			t.Errorf("the notices lack %q", want)
		}
	}
	if _, err := (module{root: t.TempDir()}).notice("bare"); err == nil {
		t.Error("a module without a licence passed")
	}
}
