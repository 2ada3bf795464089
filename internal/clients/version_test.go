package clients

import "testing"

func TestConfluentVersionsMapToKafkas(t *testing.T) {
	for text, want := range map[string]Version{"0.10.2.2": {0, 10, 2}, "3.9.1": {3, 9, 1}, "5.3.0-ccs": {2, 3}, "6.2.1-ccs": {2, 8}, "7.6.0-ce": {3, 6}} {
		if got := ParseVersion(text); got != want {
			t.Errorf("%s = %v, want %v", text, got, want)
		}
	}
}
