// Package spool holds bytes that are too many for memory until they are read again.
//
// They may be secrets, as nothing is redacted yet. So the temporary file is encrypted with a key that
// only this process has, and loses its name at once where the system allows that.
package spool

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"os"
	"slices"
)

// inMemory is how much needs no file. docs/inputs.md states it.
const inMemory = 8e6

// Spool is written from start to end, and read anywhere. Its zero value is empty.
type Spool struct {
	size      int64
	memory    []byte // all of it, until there is a file
	file      *os.File
	key       cipher.Block
	stream    cipher.Stream // at the end of the file
	encrypted []byte
}

// Size is the number of bytes written.
func (s *Spool) Size() int64 { return s.size }

func (s *Spool) Write(p []byte) (n int, err error) {
	if s.file == nil && s.size+int64(len(p)) <= inMemory {
		if len(s.memory)+len(p) > inMemory/16 { // growing step by step would leave several times as much garbage
			s.memory = slices.Grow(s.memory, inMemory-len(s.memory))
		}
		s.memory, s.size = append(s.memory, p...), s.size+int64(len(p))
		return len(p), nil
	}
	if s.file == nil {
		err = s.moveToFile()
	}
	if err == nil {
		n, err = s.writeToFile(p)
		s.size += int64(n)
	}
	if err != nil {
		// Not wrapped, or it would pass for trouble with the file that is being read.
		return n, fmt.Errorf("it needs temporary space (%s); set TMPDIR to a folder that has room", err.Error())
	}
	return n, nil
}

func (s *Spool) moveToFile() (err error) {
	var secret [32]byte
	_, _ = rand.Read(secret[:]) // it never fails
	if s.key, err = aes.NewCipher(secret[:]); err != nil {
		return err
	}
	if s.file, err = os.CreateTemp("", "lagmortem-"); err != nil {
		return err
	}
	_ = os.Remove(s.file.Name()) // Windows refuses, and Discard tries again
	s.stream, s.encrypted = s.streamAt(0), make([]byte, 64<<10)
	_, err = s.writeToFile(s.memory)
	s.memory = nil
	return err
}

func (s *Spool) writeToFile(p []byte) (n int, err error) {
	for part := range slices.Chunk(p, len(s.encrypted)) {
		s.stream.XORKeyStream(s.encrypted, part)
		if _, err := s.file.Write(s.encrypted[:len(part)]); err != nil {
			return n, err
		}
		n += len(part)
	}
	return n, nil
}

// streamAt is the cipher's stream from an offset on.
func (s *Spool) streamAt(offset int64) cipher.Stream {
	var counter, skipped [aes.BlockSize]byte
	binary.BigEndian.PutUint64(counter[8:], uint64(offset/aes.BlockSize))
	stream := cipher.NewCTR(s.key, counter[:])
	stream.XORKeyStream(skipped[:], skipped[:offset%aes.BlockSize])
	return stream
}

// ReadAt implements io.ReaderAt.
func (s *Spool) ReadAt(p []byte, offset int64) (int, error) {
	if s.file == nil {
		return bytes.NewReader(s.memory).ReadAt(p, offset)
	}
	n, err := s.file.ReadAt(p, offset)
	if n > 0 {
		s.streamAt(offset).XORKeyStream(p[:n], p[:n])
	}
	return n, err
}

// Discard empties the spool, and gives its space back.
func (s *Spool) Discard() {
	if s.file != nil {
		_ = s.file.Close() // nothing in it is wanted any more
		_ = os.Remove(s.file.Name())
	}
	*s = Spool{}
}
