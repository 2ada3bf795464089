package jvm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/lagmortem/lagmortem/internal/human"
)

const (
	// A JVM neither listens nor answers during a pause, so both waits are long.
	listenTimeout, answerTimeout = 8 * time.Second, 14 * time.Second

	listenPoll = 20 * time.Millisecond
	maxAnswer  = 64 << 20
	// A signal that starts no listener makes the JVM print a dump to its own
	// output. One more try covers a first that met a long pause.
	maxSignals = 2
)

// threadDump asks the attach listener for a dump.
func (j *JVM) threadDump(ctx context.Context, options string) (string, error) {
	conn, err := j.attach(ctx)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	limited, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	defer context.AfterFunc(limited, func() { _ = conn.Close() })()

	// The protocol's version, the command and exactly three arguments.
	_, writeErr := io.WriteString(conn, "1\x00threaddump\x00"+options+"\x00\x00\x00")
	answer, readErr := io.ReadAll(io.LimitReader(conn, maxAnswer+1))
	status, text, _ := strings.Cut(string(answer), "\n")
	switch {
	case readErr != nil && limited.Err() != nil:
		return "", fmt.Errorf("the JVM gave no answer in %s; it may be frozen, or in a long GC pause", human.Duration(answerTimeout))
	case len(answer) > maxAnswer:
		return "", fmt.Errorf("the JVM's answer is over the limit of %d MiB", maxAnswer>>20)
	case writeErr != nil || readErr != nil || status == "":
		return "", fmt.Errorf("the JVM closed its attach socket; it may be ending, or need lagmortem to run as user %d and group %d",
			j.process.UID, j.process.GID)
	case status != "0":
		return "", fmt.Errorf("the JVM refused with status %s: %s", status, strings.TrimSpace(text))
	}
	return text, nil
}

// attach connects to the attach listener, and starts it first if need be.
func (j *JVM) attach(ctx context.Context) (*net.UnixConn, error) {
	stat, err := j.process.Stat()
	if err != nil {
		return nil, err
	}
	if strings.EqualFold(stat.State, "T") {
		return nil, errors.New("the process is stopped, by SIGSTOP or a debugger")
	}
	conn, err := j.dial()
	if !isNotListening(err) {
		return conn, err
	}
	if err := j.checkSignalIsSafe(); err != nil {
		return nil, err
	}
	withdraw, err := j.requestListener()
	if err != nil {
		return nil, err
	}
	defer withdraw()
	for deadline := time.Now().Add(listenTimeout); time.Now().Before(deadline); time.Sleep(listenPoll) {
		if conn, err := j.dial(); !isNotListening(err) {
			return conn, err
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	return nil, errNoListener
}

var errNoListener = errors.New("the JVM did not open its attach socket; " +
	"it may be in a long pause, or a cleaner has deleted the socket from its /tmp. " +
	"It may have printed a dump to its own output: give that file")

func isNotListening(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED)
}

func (j *JVM) dial() (conn *net.UnixConn, err error) {
	err = j.inTmp(".java_pid", func(socket string) (err error) {
		conn, err = net.DialUnix("unix", nil, &net.UnixAddr{Net: "unix", Name: socket})
		return err
	})
	if err != nil {
		return nil, err
	}
	// Containers that share a /tmp may each have a JVM with this id.
	if peer := peerOf(conn); peer != j.process.PID {
		return nil, errors.Join(errors.New("another process listens on the JVM's attach socket"), conn.Close())
	}
	return conn, nil
}

// inTmp acts, as the JVM's user, on the file in its /tmp that is named by a prefix and its id. The way into
// its file system is opened beforehand: that user may not look into a process that holds a capability.
func (j *JVM) inTmp(prefix string, action func(path string) error) error {
	root, err := os.Open(j.process.Path("root"))
	if err != nil {
		return err
	}
	defer root.Close()
	name := fmt.Sprintf("/tmp/%s%d", prefix, j.process.InnerPID)
	err = asOwnerOf(j.process, func() error { return action(fmt.Sprintf("/proc/self/fd/%d%s", root.Fd(), name)) })
	if errno, isErrno := errors.AsType[syscall.Errno](err); isErrno {
		return fmt.Errorf("%s: %w", name, errno) // The path through our descriptor would tell the user nothing.
	}
	return err
}

var caughtSignals = regexp.MustCompile(`(?m)^SigCgt:\s*[0-9a-f]*([0-9a-f])$`)

func (j *JVM) checkSignalIsSafe() error {
	const sigquitBit = 0x4
	status, err := os.ReadFile(j.process.Path("status"))
	if err != nil {
		return err
	}
	var caught uint64
	if match := caughtSignals.FindSubmatch(status); match != nil {
		caught, _ = strconv.ParseUint(string(match[1]), 16, 8)
	}
	switch {
	case caught&sigquitBit == 0:
		return errors.New("the JVM does not handle the attach signal (it runs with -Xrs, or is still starting), and was sent none")
	case j.attachIsDisabled():
		return fmt.Errorf("the JVM runs with -XX:+DisableAttachMechanism, and was sent no signal; "+
			"`kill -3 %d` makes it print a dump to its own output", j.process.PID)
	case !j.SignalEmbedded && j.IsEmbedded():
		return fmt.Errorf("%q embeds a JVM and was sent no signal, as SIGQUIT may end such a program; "+
			"if it leaves that signal to the JVM, give --signal-embedded-jvm", j.process.Name)
	case j.signals >= maxSignals:
		return errNoListener
	}
	return nil
}

func (j *JVM) attachIsDisabled() bool {
	if counters, err := j.sharedCounters(); err == nil && counters.texts["sun.rt.jvmCapabilities"] != "" {
		return counters.texts["sun.rt.jvmCapabilities"][0] == '0'
	}
	arguments, _ := os.ReadFile(j.process.Path("cmdline"))
	environment, _ := os.ReadFile(j.process.Path("environ"))
	return strings.Contains(string(arguments)+string(environment), "-XX:+DisableAttachMechanism")
}

// requestListener leaves the file that turns SIGQUIT into a request to listen,
// and sends the signal. withdraw removes the file.
func (j *JVM) requestListener() (withdraw func(), err error) {
	// The handle is taken before the check, so that the signal can't reach a process that reuses the id.
	target, err := os.FindProcess(j.process.PID)
	if err != nil {
		return nil, err
	}
	defer func() { _ = target.Release() }()
	if _, err := j.process.Stat(); err != nil {
		return nil, err
	}
	const triggerPrefix = ".attach_pid"
	err = j.inTmp(triggerPrefix, func(trigger string) error {
		_ = os.Remove(trigger) // Left by a tool that was killed, if it is there at all.
		file, err := os.OpenFile(trigger, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
		if err != nil {
			return err
		}
		return file.Close()
	})
	if err != nil {
		return nil, fmt.Errorf("attaching needs a writable /tmp in the JVM's file system, so it was sent no signal: %w", err)
	}
	withdraw = func() { _ = j.inTmp(triggerPrefix, os.Remove) }
	j.signals++
	if err := target.Signal(syscall.SIGQUIT); err != nil {
		withdraw()
		return nil, fmt.Errorf("signal the JVM: %w", err)
	}
	return withdraw, nil
}
