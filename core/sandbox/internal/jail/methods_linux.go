package jail

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// The Linux methods, whose names are also the roles of their keepers.
const (
	namespaces = "namespaces"
	bubblewrap = "bubblewrap"
	landlock   = "landlock"
)

const unsupervisedLine = "limited: vtcode cannot answer system calls inside another sandbox that does, " +
	"so no port leads in or out but the proxy's, and Git's settings may be read-only"

// self still names this program after an update has replaced its file.
const self = "/proc/self/exe"

// devicesFD is a keeper's descriptor of the host's /dev. A command's terminal lies
// there, and is opened again by the name /dev/stdout.
const devicesFD = controlFD + 1

// spawnKeeper starts a helper under a plan. started is called first, if set.
func spawnKeeper(cmd *exec.Cmd, plan Plan, started func(pid int) error) (*helper, error) {
	devices, err := os.OpenFile("/dev", unix.O_PATH, 0)
	if err != nil {
		return nil, err
	}
	defer devices.Close()
	cmd.ExtraFiles = append([]*os.File{devices}, cmd.ExtraFiles...)
	return spawn(cmd, func(h *helper) error {
		if started != nil {
			if err := started(cmd.Process.Pid); err != nil {
				return err
			}
		}
		return h.update(plan)
	})
}

func methods() []Method {
	sockets := sync.OnceValue(hostSockets)
	hideSockets := func(plan Plan) (Plan, error) { return hide(plan, sockets()), nil }
	return []Method{
		{Name: namespaces, Nests: true, Mounts: true, adapt: hideSockets, start: startNamespaces, remounts: true, describe: describeMounts},
		{Name: bubblewrap, Nests: true, Mounts: true, adapt: hideSockets, start: startBubblewrap, describe: describeBubblewrap},
		{Name: landlock, adapt: grants, start: startLandlock, describe: describeLandlock},
	}
}

func startNamespaces(plan Plan) (*helper, error) {
	cmd := exec.Command(self, roleFlag, namespaces)
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC,
		AmbientCaps: append(keptCapabilities(), unix.CAP_SYS_ADMIN, unix.CAP_SYS_CHROOT, unix.CAP_NET_ADMIN),
	}
	if !plan.Network {
		cmd.SysProcAttr.Cloneflags |= unix.CLONE_NEWNET
	}
	if plan.Overlay != nil { // which works on its layers with the powers of its mounter
		cmd.SysProcAttr.AmbientCaps = append(cmd.SysProcAttr.AmbientCaps, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER)
	}
	return spawnKeeper(cmd, plan, mapIDs)
}

// mapIDs lets every id that we may map stand for itself in the keeper's user
// namespace: all of them for root, else our own.
//
// The child of a process that is not dumpable has maps that only root can write,
// until it has run exec. So they are written here, after the start, and ambient
// capabilities carry the keeper's powers over that exec.
func mapIDs(pid int) error {
	write := func(name, text string) error {
		return os.WriteFile(fmt.Sprintf("/proc/%d/%s", pid, name), []byte(text), 0)
	}
	for name, own := range map[string]int{"uid_map": os.Geteuid(), "gid_map": os.Getegid()} {
		ours, err := os.ReadFile("/proc/self/" + name)
		if err != nil {
			return err
		}
		var all []byte
		for span := range slices.Chunk(strings.Fields(string(ours)), 3) {
			all = fmt.Appendln(all, span[0], span[0], span[2])
		}
		if os.Geteuid() == 0 && write(name, string(all)) == nil {
			continue
		}
		_ = write("setgroups", "deny") // needed only before the map of groups
		if err := write(name, fmt.Sprintln(own, own, 1)); err != nil {
			return err
		}
	}
	return nil
}

// startBubblewrap looks only in the system's folders, as one on PATH may be writable.
func startBubblewrap(plan Plan) (*helper, error) {
	for _, path := range []string{"/usr/bin/bwrap", "/usr/local/bin/bwrap", "/run/current-system/sw/bin/bwrap"} {
		if _, err := os.Stat(path); err != nil {
			continue
		}
		program, err := os.Open(self) // by name it might be hidden, or gone
		if err != nil {
			return nil, err
		}
		defer program.Close()
		args, err := bubblewrapArgs(plan)
		if err != nil {
			return nil, err
		}
		cmd := exec.Command(path, append(args, fmt.Sprint("/proc/self/fd/", devicesFD+1), roleFlag, bubblewrap)...)
		cmd.ExtraFiles = []*os.File{program}
		return spawnKeeper(cmd, plan, nil)
	}
	return nil, errors.New("bwrap is not installed")
}

func bubblewrapArgs(plan Plan) ([]string, error) {
	args := strings.Fields("--unshare-pid --as-pid-1 --unshare-ipc --ro-bind / / --dev /dev --proc /proc")
	if !plan.Network {
		args = append(args, "--unshare-net")
	}
	if os.Geteuid() == 0 {
		args = append(args, "--remount-ro", "/proc")
	}
	var last []string
	for _, rule := range plan.Rules {
		switch {
		case plan.Overlay.covers(rule):
			overlay, err := plan.Overlay.bubblewrapArgs()
			if err != nil {
				return nil, err
			}
			args = append(args, overlay...)
		case rule.Access.Writable():
			args = append(args, "--bind", rule.Path, rule.Path)
		case rule.Access != Hide:
			args = append(args, "--ro-bind", rule.Path, rule.Path)
		case rule.dir:
			args = append(args, "--tmpfs", rule.Path)
			last = append(last, "--remount-ro", rule.Path)
		default:
			args = append(args, "--ro-bind", cmp.Or(rule.StandIn, os.DevNull), rule.Path)
		}
	}
	return append(args, last...), nil
}

func startLandlock(plan Plan) (*helper, error) {
	return spawnKeeper(exec.Command(self, roleFlag, landlock), plan, nil)
}

func describeMounts(plan Plan, supervised bool) []string {
	lines := []string{writesLine, nestedLine, createdLine, enforced + "host processes, terminals and devices are out of sight, and every process dies with vtcode"}
	if plan.Network {
		lines = append(lines, networkLine)
	} else {
		lines = append(lines, proxyLine, enforced+"commands have a loopback of their own")
	}
	if !supervised {
		lines = append(lines, unsupervisedLine)
	}
	abi := landlockABI()
	if abi >= abiSockets {
		lines = append(lines, socketsLine)
	} else {
		lines = append(lines, enforced+"the host's Unix sockets that were open at the start are hidden", laterSocketsLine)
	}
	if abi < abiScopes && plan.Network {
		lines = append(lines, missing+"the host's abstract Unix sockets can be reached")
	}
	if abi < abiRefer {
		return append(lines, missing+"a named pipe on the host can be written, as this kernel's Landlock is off or too old")
	}
	return append(lines, enforced+"named pipes outside the writable folders cannot be written")
}

func describeBubblewrap(plan Plan, supervised bool) []string {
	return append(describeMounts(plan, supervised), missing+"when a protected file is replaced or appears, later commands get a new loopback")
}
