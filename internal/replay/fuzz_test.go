package replay

import (
	"bytes"
	"testing"
)

func FuzzParseExpectation(f *testing.F) {
	f.Add([]byte(`{"format":1,"origin":"recorded","groups":[{"group":"orders","cause":"stalled","partitions":["orders-0"],"tuning_helps":false}]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		expected, err := ParseExpectation(text)
		if err != nil {
			return
		}
		written, err := expected.Marshal()
		if err != nil {
			t.Fatal(err)
		}
		reread, err := ParseExpectation(written)
		if err != nil {
			t.Fatalf("%s: %v", written, err)
		}
		if again, _ := reread.Marshal(); !bytes.Equal(again, written) {
			t.Errorf("%s became %s", written, again)
		}
	})
}
