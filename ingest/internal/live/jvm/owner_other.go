//go:build !linux

package jvm

import (
	"errors"
	"net"

	"github.com/lagmortem/lagmortem/ingest/internal/live/host"
)

func asOwnerOf(*host.Process, func() error) error { return errors.ErrUnsupported }

func peerOf(*net.UnixConn) int { return 0 }
