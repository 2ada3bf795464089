package threaddump

import (
	"encoding/binary"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// builder gathers threads into dumps. Equal frames and stacks are stored once,
// and nothing that it returns keeps the input's text alive.
type builder struct {
	dumps   []evidence.ThreadDump
	dump    evidence.ThreadDump
	entries []*entry

	frames   []evidence.Frame
	frameIDs map[string]uint32
	stacks   map[string][]evidence.Frame
	names    map[string]string
	key      []byte
}

func newBuilder() *builder {
	return &builder{frameIDs: map[string]uint32{}, stacks: map[string][]evidence.Frame{}, names: map[string]string{}}
}

// start ends the current dump and begins another.
func (b *builder) start(dump evidence.ThreadDump) {
	b.finish()
	dump.Text = strings.Clone(strings.TrimSpace(dump.Text))
	b.dump = dump
}

func (b *builder) add(thread *entry) *entry {
	name, seen := b.names[thread.Name]
	if !seen {
		name = strings.Clone(thread.Name)
		b.names[name] = name
	}
	thread.Name = name
	if last := len(b.entries) - 1; last >= 0 { // the threads of a pool stand together, and their stacks are as deep
		thread.stack = make([]uint32, 0, len(b.entries[last].stack))
	}
	b.entries = append(b.entries, thread)
	return thread
}

// push adds the frame in text, such as "a.B.call(B.java:12)", below a thread's others.
func (b *builder) push(thread *entry, text string) {
	id, seen := b.frameIDs[text]
	if !seen {
		id, text = uint32(len(b.frames)), strings.Clone(text)
		b.frames, b.frameIDs[text] = append(b.frames, parseFrame(text)), id
	}
	thread.stack = append(thread.stack, id)
}

// pushFrame is push for a frame that has been taken apart.
func (b *builder) pushFrame(thread *entry, method, location string) {
	key := method + "\n" + location
	id, seen := b.frameIDs[key]
	if !seen {
		id = uint32(len(b.frames))
		b.frames, b.frameIDs[key] = append(b.frames, evidence.Frame{Method: key[:len(method)], Location: key[len(method)+1:]}), id
	}
	thread.stack = append(thread.stack, id)
}

func (b *builder) stack(ids []uint32) []evidence.Frame {
	b.key = b.key[:0]
	for _, id := range ids {
		b.key = binary.LittleEndian.AppendUint32(b.key, id)
	}
	frames, seen := b.stacks[string(b.key)]
	if !seen && len(ids) > 0 {
		frames = make([]evidence.Frame, len(ids))
		for i, id := range ids {
			frames[i] = b.frames[id]
		}
		b.stacks[string(b.key)] = frames
	}
	return frames
}

// finish ends the current dump, and returns all so far.
func (b *builder) finish() []evidence.ThreadDump {
	if len(b.entries) > 0 {
		b.dump.Threads = make([]evidence.Thread, len(b.entries))
		for _, thread := range b.entries {
			thread.Frames = b.stack(thread.stack)
			thread.settleState()
			if bottom := len(thread.Frames) - 1; bottom >= 0 && thread.Frames[bottom].Method == "java.lang.VirtualThread.run" {
				thread.Virtual = true
			}
		}
		linkWaiters(b.entries)
		for i, thread := range b.entries {
			b.dump.Threads[i] = thread.Thread
			// Thread.dump_to_file names a lock's class, and not who holds a ReentrantLock.
			b.dump.NoLocks = b.dump.NoLocks || !thread.WaitsFor.Known && strings.Contains(thread.wants, ".Reentrant")
		}
		b.dump.Deadlocks = cycles(b.dump.Threads)
		b.dumps = append(b.dumps, b.dump)
	}
	b.dump, b.entries = evidence.ThreadDump{}, nil
	return b.dumps
}
