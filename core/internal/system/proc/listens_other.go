//go:build !linux

package proc

// Listens cannot tell on this system whether the job is listening on a port.
func (*Job) Listens() bool { return false }
