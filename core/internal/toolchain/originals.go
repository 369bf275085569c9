package toolchain

// OriginalSettings returns what a runner setting should hold when the suite runs
// again with the tests that it had before. before is nil for a file that was added,
// now is nil for one that was removed, and a nil result means no file.
func OriginalSettings(file string, before, now []byte) []byte {
	return before
}
