//go:build !linux

package changes

// A watcher would learn from the system which folders have changed. Only Linux
// tells that in step with a command, so elsewhere there is none and every look at
// the workspace is a scan.
type watcher struct{}

func newWatcher() *watcher { return nil }

func (*watcher) add(handle, string) bool { return false }

func (*watcher) drain(staleFolders) (complete bool) { return false }

func (*watcher) close() {}
