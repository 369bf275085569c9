package jail

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
)

const (
	harmless = unix.MOUNT_ATTR_NOSUID | unix.MOUNT_ATTR_NODEV
	readOnly = harmless | unix.MOUNT_ATTR_RDONLY
)

// devices are the only ones of the host that commands may open.
func devices() []string {
	return []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"}
}

// A tree is the file system as commands see it: a read-only copy of the host's
// mounts, with the rules mounted on top. It lies over the keeper's own root,
// which stays as it was and is the source of every later mount.
type tree struct {
	root    int
	mounted []Rule
	overlay *Overlay
}

// newTree sets up the namespaces that the keeper was born into.
func newTree(plan Plan) (*tree, error) {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return nil, fmt.Errorf("mount in a user namespace: %w", err)
	}
	root, err := clone("/", readOnly)
	if err == nil {
		err = unix.MoveMount(root, "", unix.AT_FDCWD, "/", unix.MOVE_MOUNT_F_EMPTY_PATH)
	}
	if err != nil {
		return nil, fmt.Errorf("copy the root mount: %w", err)
	}
	t := &tree{root: root, overlay: plan.Overlay}
	if err := t.mountProc(); err != nil {
		return nil, fmt.Errorf("mount /proc: %w", err)
	}
	if err := t.mountDev(plan.Rules); err != nil {
		return nil, fmt.Errorf("mount /dev: %w", err)
	}
	if !plan.Network {
		if err := raiseLoopback(); err != nil {
			return nil, fmt.Errorf("bring loopback up: %w", err)
		}
	}
	return t, t.mount(plan.Rules)
}

func (t *tree) mountProc() error {
	attributes := harmless
	if os.Geteuid() == 0 {
		attributes = readOnly // root needs no capability to write the kernel's settings
	}
	return t.at("/proc")(create("proc", attributes))
}

// mountDev gives commands their own terminals and shared memory, and no disks.
func (t *tree) mountDev(rules []Rule) error {
	points := []Rule{{Path: "/dev/pts", dir: true}, {Path: "/dev/shm", dir: true}}
	for _, device := range devices() {
		points = append(points, Rule{Path: device})
	}
	dev, err := emptyFolder("/dev", append(points, rules...))
	if err != nil {
		return err
	}
	errs := []error{unix.Fchmodat(dev, "shm", 0o1777, 0)}
	for name, target := range map[string]string{"ptmx": "pts/ptmx", "fd": "/proc/self/fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2"} {
		errs = append(errs, unix.Symlinkat(target, dev, name))
	}
	errs = append(errs, t.at("/dev")(dev, nil), t.at("/dev/pts")(create("devpts", 0, "ptmxmode=0666")))
	for _, device := range devices() {
		errs = append(errs, ignoreMissing(t.at(device)(clone(device, unix.MOUNT_ATTR_RDONLY))))
	}
	return errors.Join(errs...)
}

// mount brings the tree in line with the rules. It mounts those that are new or
// whose file was replaced, which detached the old mount, and all below them.
func (t *tree) mount(rules []Rule) error {
	var fresh []Rule
	for _, rule := range rules {
		covered := slices.ContainsFunc(fresh, func(r Rule) bool { return fspath.Within(rule.Path, r.Path) })
		if !covered && slices.Contains(t.mounted, rule) {
			continue
		}
		fresh = append(fresh, rule)
		if err := ignoreMissing(t.at(rule.Path)(t.source(rule, rules))); err != nil {
			return fmt.Errorf("mount %s: %w", rule.Path, err)
		}
	}
	t.mounted = rules
	return nil
}

// ignoreMissing forgives a file that has gone since the plan was made.
func ignoreMissing(err error) error {
	if errors.Is(err, unix.ENOENT) {
		return nil
	}
	return err
}

// source makes the detached mount that enforces one of the rules.
func (t *tree) source(rule Rule, rules []Rule) (int, error) {
	switch {
	case t.overlay.covers(rule):
		mount, err := t.overlay.mount()
		if err != nil { // not wrapped, so that it is never taken for a missing file
			return -1, errors.New("overlay: " + err.Error())
		}
		return mount, nil
	case rule.Access.Writable():
		return clone(rule.Path, harmless)
	case rule.Access != Hide:
		return clone(rule.Path, readOnly)
	case !rule.dir:
		// The device cannot be opened. An empty file could be committed.
		return clone(cmp.Or(rule.StandIn, os.DevNull), readOnly)
	}
	mount, err := emptyFolder(rule.Path, rules)
	if err != nil {
		return -1, err
	}
	return limit(mount, readOnly)
}

// emptyFolder makes a detached mount for path that holds nothing but mount
// points for the rules below it.
func emptyFolder(path string, rules []Rule) (int, error) {
	mount, err := create("tmpfs", harmless, "mode=0755")
	if err != nil {
		return -1, err
	}
	for _, rule := range rules {
		name, below := strings.CutPrefix(rule.Path, path+"/")
		if !below {
			continue
		}
		point := fmt.Sprintf("/proc/self/fd/%d/%s", mount, name)
		if rule.dir {
			err = os.MkdirAll(point, 0o755)
		} else if err = os.MkdirAll(filepath.Dir(point), 0o755); err == nil {
			err = os.WriteFile(point, nil, 0o644)
		}
		if err != nil {
			unix.Close(mount)
			return -1, err
		}
	}
	return mount, nil
}

// at returns a function that attaches a newly made mount at path and closes it.
func (t *tree) at(path string) func(mount int, err error) error {
	return func(mount int, err error) error {
		if err != nil {
			return err
		}
		defer unix.Close(mount)
		point, err := openExactly(t.root, "."+path)
		if err != nil {
			return err
		}
		defer unix.Close(point)
		return unix.MoveMount(mount, "", point, "", unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_EMPTY_PATH)
	}
}

// enter makes the tree the root of the calling thread alone. Nothing leads back
// out, since the tree covers the old root.
func (t *tree) enter() error {
	if err := unix.Unshare(unix.CLONE_FS); err != nil {
		return err
	}
	top, err := openExactly(t.root, "..") // differs only if / itself is writable
	if err != nil {
		return err
	}
	defer unix.Close(top)
	return errors.Join(unix.Fchdir(top), unix.Chroot("."))
}

// openExactly refuses links, which a running command may have put in the way.
func openExactly(dir int, path string) (int, error) {
	return unix.Openat2(dir, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
}

// clone makes a detached copy of the host's mounts at path.
func clone(path string, attributes uint64) (int, error) {
	file, err := openExactly(unix.AT_FDCWD, path)
	if err != nil {
		return -1, err
	}
	defer unix.Close(file)
	mount, err := unix.OpenTree(file, "", unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE|unix.AT_EMPTY_PATH)
	if err != nil {
		return -1, err
	}
	return limit(mount, attributes)
}

// limit sets attributes on a detached mount, or closes it.
func limit(mount int, attributes uint64) (int, error) {
	err := unix.MountSetattr(mount, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: attributes})
	if err != nil {
		unix.Close(mount)
	}
	return mount, err
}

// create makes a detached mount of a new file system. Options are KEY=VALUE or FLAG.
func create(kind string, attributes int, options ...string) (int, error) {
	fs, err := unix.Fsopen(kind, unix.FSOPEN_CLOEXEC)
	if err != nil {
		return -1, err
	}
	defer unix.Close(fs)
	for _, option := range options {
		if key, value, hasValue := strings.Cut(option, "="); hasValue {
			err = unix.FsconfigSetString(fs, key, value)
		} else {
			err = unix.FsconfigSetFlag(fs, key)
		}
		if err != nil {
			return -1, err
		}
	}
	if err := unix.FsconfigCreate(fs); err != nil {
		return -1, err
	}
	return unix.Fsmount(fs, unix.FSMOUNT_CLOEXEC, attributes)
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	loopback, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	loopback.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback)
}
