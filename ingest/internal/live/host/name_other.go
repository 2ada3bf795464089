//go:build !linux

package host

import "errors"

func hostNameIn(string) (string, error) { return "", errors.ErrUnsupported }
