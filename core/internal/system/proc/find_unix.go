//go:build unix

package proc

import (
	"bytes"
	"iter"
	"os"
	"strconv"
	"syscall"
	"time"
)

// processes yields the system's processes, and none where there is no /proc. It
// looks again for newcomers, since a daemon forks and exits while it is sought.
func processes() iter.Seq[int] {
	const rounds = 4
	return func(yield func(int) bool) {
		seen := map[int]bool{}
		for round, known := 0, -1; round < rounds && len(seen) > known; round++ {
			known = len(seen)
			for _, name := range names("/proc") {
				if pid, err := strconv.Atoi(name); err == nil && !seen[pid] {
					if seen[pid] = true; !yield(pid) {
						return
					}
				}
			}
		}
	}
}

// names lists a folder with less garbage than [os.ReadDir].
func names(dir string) []string {
	f, _ := os.Open(dir) // a nil file fails every call
	defer f.Close()
	all, _ := f.Readdirnames(0)
	return all
}

func about(pid int, file string) string { return "/proc/" + strconv.Itoa(pid) + "/" + file }

// A probe reads the files of one process after another into the same memory.
type probe struct{ bytes.Buffer }

// read returns what is valid until the next read.
func (p *probe) read(pid int, file string) ([]byte, error) {
	f, err := os.Open(about(pid, file))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	p.Reset()
	_, err = p.ReadFrom(f)
	return p.Bytes(), err
}

// processesAfter yields the ids that have been given out since first, which is
// quicker than listing every process. The ids must not have wrapped around past
// first since. Some are those of threads, or of processes that have ended.
func processesAfter(first int) iter.Seq[int] {
	const most = 64 // past which a listing is quicker
	return func(yield func(int) bool) {
		for seen := first; ; {
			last := lastProcessID()
			if last < seen || last > first+most {
				processes()(yield)
				return
			}
			if last == seen { // and so nothing has forked during the search
				return
			}
			for ; seen < last; seen++ {
				if !yield(seen + 1) {
					return
				}
			}
		}
	}
}

// lastProcessID returns the id that Linux gave out last, or 0 if it does not say.
func lastProcessID() int {
	text, _ := os.ReadFile("/proc/sys/kernel/ns_last_pid")
	id, _ := strconv.Atoi(string(bytes.TrimSpace(text)))
	return id
}

// marked returns those of candidates that were started with an environment entry.
func marked(entry string, candidates iter.Seq[int]) (pids []int) {
	var p probe
	mark := []byte(entry + "\x00")
	for pid := range candidates {
		if bytes.Contains(p.environment(pid), mark) {
			pids = append(pids, pid)
		}
	}
	return pids
}

// environment waits out an exec, during which a process has a program but
// neither arguments nor an environment.
func (p *probe) environment(pid int) []byte {
	env, err := p.read(pid, "environ")
	if err != nil || len(env) > 0 {
		return env
	}
	for deadline := time.Now().Add(grace); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if _, err := os.Readlink(about(pid, "exe")); err != nil {
			return nil
		}
		if args, _ := p.read(pid, "cmdline"); len(args) > 0 {
			break
		}
	}
	env, _ = p.read(pid, "environ")
	return env
}

// inhabited reports whether a group has a member that is not a zombie, which
// can stay for good in a container that has no init.
func inhabited(group int) bool {
	if syscall.Kill(-group, 0) != nil {
		return false
	}
	zombies := false
	for pid := range processes() {
		if own, err := syscall.Getpgid(pid); err != nil || own != group {
			continue
		}
		stat, err := os.ReadFile(about(pid, "stat"))
		if err == nil && !bytes.HasPrefix(stat[bytes.LastIndexByte(stat, ')')+1:], []byte(" Z")) {
			return true
		}
		zombies = true
	}
	return !zombies
}
