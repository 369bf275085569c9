//go:build unix && !linux

package sidecopy

func prepareSystem() error { return nil }
