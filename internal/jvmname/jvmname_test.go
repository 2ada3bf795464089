package jvmname

import "testing"

func TestIsApplication(t *testing.T) {
	for method, want := range map[string]bool{
		"com.shop.Handler.save": true, "kafkaesque.Handler.save": true,
		"org.postgresql.core.PGStream.receive": false, "com.shop.Handler$$SpringCGLIB$$0.save": false, "jdk.proxy2.$Proxy88.find": false,
	} {
		if got := IsApplication(method); got != want {
			t.Errorf("%s: got %v", method, got)
		}
	}
}

func TestIsSpringConsumer(t *testing.T) {
	for thread, want := range map[string]bool{"ntainer#0-12-C-1": true, "orders-0-C-": false, "orders-0-L-1": false, "": false} {
		if got := IsSpringConsumer(thread); got != want {
			t.Errorf("%q: got %v", thread, got)
		}
	}
}
