package packed

import (
	"bytes"
	"sync"
	"weak"

	"github.com/klauspost/compress/s2"
)

type block struct {
	data     []byte
	size     int  // unpacked
	endsLine bool // as all but a text's last do

	mutex sync.Mutex
	// unpacked spares many short pieces of one block an unpacking each. The collector takes it away.
	unpacked weak.Pointer[string]

	answers sync.Map // by Survey
}

var spareBuffers = sync.Pool{New: func() any { return new([]byte) }}

func borrowBuffer() *[]byte { return spareBuffers.Get().(*[]byte) }

func (b *block) pack(text []byte) {
	buffer := borrowBuffer()
	defer spareBuffers.Put(buffer)
	*buffer = s2.Encode((*buffer)[:cap(*buffer)], text)
	b.data, b.size, b.endsLine = bytes.Clone(*buffer), len(text), bytes.HasSuffix(text, []byte("\n"))
}

// unpack uses the buffer if that is long enough.
func (b *block) unpack(buffer []byte) []byte {
	text, err := s2.Decode(buffer[:cap(buffer)], b.data)
	if err != nil {
		panic(err) // only pack writes the data
	}
	return text
}

func (b *block) text() string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if text := b.unpacked.Value(); text != nil {
		return *text
	}
	buffer := borrowBuffer()
	defer spareBuffers.Put(buffer)
	*buffer = b.unpack(*buffer)
	text := string(*buffer)
	b.unpacked = weak.Make(&text)
	return text
}
