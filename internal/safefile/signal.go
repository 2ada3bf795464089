package safefile

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
)

var endings = []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}

// guard takes the signals that end the program, for as long as a temporary file exists or a context waits for one.
var guard struct {
	sync.Mutex
	signals     chan os.Signal
	temporaries []string
	waiting     []*context.CancelFunc
}

// UntilSignal returns a context that the first signal ends, while files go on being written. A second one ends the program.
// It takes the place of signal.NotifyContext, of which a write in progress would not know.
func UntilSignal(parent context.Context) (ctx context.Context, release func()) {
	ctx, cancel := context.WithCancel(parent)
	change(func() { guard.waiting = append(guard.waiting, &cancel) })
	return ctx, func() {
		cancel()
		change(func() {
			guard.waiting = slices.DeleteFunc(guard.waiting, func(other *context.CancelFunc) bool { return other == &cancel })
		})
	}
}

// createTemporary makes a file that is removed by remove, or by a signal that ends the program.
func createTemporary(path string, permissions os.FileMode) (file *os.File, remove func(), err error) {
	// In two steps, so that signals are listened for before the file exists.
	change(func() { guard.temporaries = append(guard.temporaries, path) })
	change(func() { file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions) })
	return file, func() {
		os.Remove(path)
		change(func() {
			guard.temporaries = slices.DeleteFunc(guard.temporaries, func(other string) bool { return other == path })
		})
	}, err
}

// change runs while no signal is handled, and then listens for those that matter.
func change(apply func()) {
	guard.Lock()
	defer guard.Unlock()
	apply()
	if guard.signals == nil {
		guard.signals = make(chan os.Signal, 1)
		go handleSignals(guard.signals)
	}
	if len(guard.temporaries)+len(guard.waiting) == 0 {
		signal.Stop(guard.signals)
		return
	}
	for _, ending := range endings {
		if len(guard.waiting) > 0 || !signal.Ignored(ending) { // nohup still holds while a file is written
			signal.Notify(guard.signals, ending)
		}
	}
}

func handleSignals(signals <-chan os.Signal) {
	for received := range signals {
		change(func() {
			if len(guard.waiting) == 0 {
				exit(received)
			}
			for _, cancel := range guard.waiting {
				(*cancel)()
			}
			guard.waiting = nil
		})
	}
}

// exit gives the status that a shell reports for a signal.
func exit(received os.Signal) {
	for _, path := range guard.temporaries {
		os.Remove(path)
	}
	number, _ := received.(syscall.Signal)
	os.Exit(128 + int(number))
}
