package jail

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
)

// grants restates a plan for Landlock alone, which can allow a folder but take
// nothing back below it. To hide a path it allows all that lies around it.
func grants(plan Plan) (Plan, error) {
	if landlockABI() < abiTruncate {
		return plan, errors.New("it needs Linux 6.2 or later, with Landlock turned on")
	}
	granted := Plan{Network: plan.Network, Temp: plan.Temp}
	hidden := []string{"/dev"}
	for _, rule := range plan.Rules {
		vital := rule.Access == Hide || slices.Contains(plan.Vital, rule.Path)
		if vital && rule.dir && plan.covers(rule.Path, Write) {
			return plan, fmt.Errorf("it cannot guard %s inside a writable folder", rule.Path)
		}
		switch {
		case rule.Access == Hide:
			hidden = append(hidden, rule.Path)
		case rule.Access == Read && !plan.covers(rule.Path, Hide):
		case rule.Access != Scratch || !plan.limitsBelow(rule.Path):
			granted.Rules = append(granted.Rules, rule)
		case rule.Path == plan.Temp:
			var err error
			if granted.Temp, err = privateTemp(plan.Temp); err != nil {
				return plan, err
			}
			granted.add(granted.Temp, Write)
		}
	}
	for _, device := range append(devices(), "/dev/ptmx", "/dev/pts", "/dev/shm") {
		granted.add(device, Write)
	}
	granted.readAround("/", hidden)
	return granted, nil
}

// limitsBelow reports whether allowing writes to all of dir would open up a path
// that is closed to them, and that no other grant opens anyway.
func (p Plan) limitsBelow(dir string) bool {
	return slices.ContainsFunc(p.Rules, func(r Rule) bool {
		return !r.Access.Writable() && fspath.Within(r.Path, dir) && !p.covers(r.Path, Write)
	})
}

func (p *Plan) add(path string, access Access) {
	if rule, ok := NewRule(path, access); ok {
		p.Rules = append(p.Rules, rule)
	}
}

// readAround allows reading what lies at path, but for the hidden paths.
func (p *Plan) readAround(path string, hidden []string) {
	switch {
	case slices.Contains(hidden, path) || p.covers(path, Write):
	case !slices.ContainsFunc(hidden, func(h string) bool { return fspath.Within(h, path) }):
		p.add(path, Read)
	default:
		entries, _ := os.ReadDir(path) // what cannot be listed stays closed
		for _, entry := range entries {
			p.readAround(filepath.Join(path, entry.Name()), hidden)
		}
	}
}

func describeLandlock(plan Plan, supervised bool) []string {
	lines := []string{
		writesLine,
		enforced + "hidden files outside the writable folders cannot be read, nor can other processes' memory and environment",
		missing + "protected files inside a writable folder can be changed; the change is undone after the command",
	}
	for _, rule := range plan.Rules {
		if rule.Access == Hide && plan.covers(rule.Path, Write) {
			lines = append(lines, missing+rule.Path+" can be read and changed, as it lies in a writable folder")
		}
	}
	switch {
	case plan.Network:
		lines = append(lines, networkLine)
	case !supervised || landlockABI() < abiNetwork:
		lines = append(lines, enforced+"there is no network, not even loopback: that needs Linux 6.7, and no outer sandbox that answers system calls")
	default:
		lines = append(lines, proxyLine, enforced+"on loopback, commands reach only their own servers and allowed ports",
			missing+"in a container, other machines can connect to a server that listens on every address")
	}
	lines = append(lines, socketsLine)
	if landlockABI() < abiSockets {
		lines = append(lines, enforced+"commands cannot open Unix sockets of their own either, on this kernel")
	}
	if landlockABI() < abiScopes {
		lines = append(lines, missing+"your other processes can be sent signals")
	}
	return append(lines,
		missing+"the modes, owners and times of your files can be changed anywhere",
		missing+"names in hidden folders and the host's process list show, and your terminals and shared memory can be opened")
}
