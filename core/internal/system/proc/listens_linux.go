package proc

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
)

// Listens reports whether a process that prints to the job's output is listening
// on a TCP port. The pipe identifies the job's processes even inside a sandbox.
func (j *Job) Listens() bool {
	info, err := j.link.output.Stat()
	if err != nil {
		return false
	}
	pipe := fmt.Sprintf("pipe:[%d]", info.Sys().(*syscall.Stat_t).Ino)
	for pid := range processes() {
		stdout, _ := os.Readlink(about(pid, "fd/1"))
		stderr, _ := os.Readlink(about(pid, "fd/2"))
		if stdout != pipe && stderr != pipe {
			continue
		}
		listening := listeningSockets(pid)
		for _, fd := range names(about(pid, "fd")) {
			if target, _ := os.Readlink(about(pid, "fd/"+fd)); slices.Contains(listening, target) {
				return true
			}
		}
	}
	return false
}

// listeningSockets names those in a process's network, as its fd links would.
func listeningSockets(pid int) (sockets []string) {
	const stateField, inodeField, listen = 3, 9, "0A"
	for _, table := range []string{"net/tcp", "net/tcp6"} {
		rows, _ := os.ReadFile(about(pid, table)) // the process may have gone
		for row := range strings.Lines(string(rows)) {
			if fields := strings.Fields(row); len(fields) > inodeField && fields[stateField] == listen {
				sockets = append(sockets, "socket:["+fields[inodeField]+"]")
			}
		}
	}
	return sockets
}
