//go:build unix

package proc

import (
	"fmt"
	"os"
)

// reaperScript keeps the last list of groups that it was sent. At the end of
// its input it kills them, and then whatever carries the mark $1, in rounds
// since a process may fork while it is being looked for. One that is starting
// a program shows no mark, so only a release, whose last word ends no line, lets
// it stop at a round that finds nothing.
const reaperScript = `trap '' HUP INT QUIT TERM
while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done
for round in 1 2 3 4 5; do
	found=$(grep -lsF "$1" /proc/[0-9]*/environ)
	[ "$found" ] || { [ "$line" ] && break; sleep 0.1; }
	for file in $found; do file=${file%/*}; kill -s KILL "${file##*/}"; done
done`

// A reaper is a shell that outlives this process just long enough to kill its
// commands. It waits on a pipe, which the kernel closes however we die. It has
// a session of its own, out of reach of signals to our group, and an empty
// environment.
type reaper struct {
	mark    string // starts the environment entry that every command carries
	process *os.Process
	pipe    *os.File
}

// watch replaces the groups to kill. It starts the shell if there is none, or
// if something has killed it.
func (r *reaper) watch(groups []int) error {
	if r.send(groups) == nil {
		return nil
	}
	r.release()
	if err := r.start(); err != nil {
		return fmt.Errorf("start the shell that cleans up after commands: %w", err)
	}
	return r.send(groups)
}

func (r *reaper) send(groups []int) error {
	var line []byte
	for _, group := range groups {
		line = fmt.Append(line, group, " ")
	}
	_, err := r.pipe.Write(append(line, '\n'))
	return err
}

func (r *reaper) start() error {
	input, pipe, err := os.Pipe()
	if err != nil {
		return err
	}
	defer input.Close()
	process, err := start(Spec{Argv: []string{"/bin/sh", "-c", reaperScript, "reaper", r.mark}, Dir: "/", Stdin: input})
	if err != nil {
		pipe.Close()
		return err
	}
	r.process, r.pipe = process, pipe
	return nil
}

// release lets the shell do its work, and waits until it has.
func (r *reaper) release() {
	if r.process != nil {
		_, _ = r.pipe.WriteString("released") // without it, the shell only takes longer
		r.pipe.Close()
		_, _ = r.process.Wait()
		r.process, r.pipe = nil, nil
	}
}
