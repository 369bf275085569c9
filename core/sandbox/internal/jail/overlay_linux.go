package jail

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
)

// mount makes the overlay as a detached mount, in the keeper's own namespace.
func (o *Overlay) mount() (int, error) {
	if err := o.checkLower(); err != nil {
		return -1, err
	}
	if mount, err := o.mountLayers(); err == nil {
		return mount, nil
	}
	if err := unix.Mount("tmpfs", string(o.Layers), "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=0700"); err != nil {
		return -1, err
	}
	return o.mountLayers()
}

func (o *Overlay) mountLayers() (int, error) {
	upper, work, err := o.makeLayers()
	if err != nil {
		return -1, err
	}
	// Without "volatile", unmounting would sync the whole of the upper file system.
	options := []string{"userxattr", "volatile"}
	// Descriptors spare the paths the escaping and the length limit of mount options.
	for option, path := range map[string]string{"lowerdir": string(o.Path), "upperdir": upper, "workdir": work} {
		folder, err := openExactly(unix.AT_FDCWD, path)
		if err != nil {
			return -1, err
		}
		defer unix.Close(folder)
		options = append(options, fmt.Sprintf("%s=/proc/self/fd/%d", option, folder))
	}
	return create("overlay", harmless, options...)
}

// bubblewrapArgs returns the options that mount the overlay. A bwrap older than
// 0.11 refuses them.
func (o *Overlay) bubblewrapArgs() ([]string, error) {
	if err := o.checkLower(); err != nil {
		return nil, err
	}
	path := string(o.Path)
	if upper, work, err := o.makeLayers(); err == nil {
		return []string{"--overlay-src", path, "--overlay", upper, work, path}, nil
	}
	return []string{"--overlay-src", path, "--tmp-overlay", path}, nil
}

// makeLayers makes the two folders that an overlay writes to. It fails on a file
// system that cannot hold them.
func (o *Overlay) makeLayers() (upper, work string, err error) {
	var system unix.Statfs_t
	if err := unix.Statfs(string(o.Layers), &system); err != nil {
		return "", "", err
	}
	if system.Type == unix.OVERLAYFS_SUPER_MAGIC {
		return "", "", errors.New("one overlay cannot be the upper layer of another")
	}
	lower, err := os.Stat(string(o.Path))
	if err != nil {
		return "", "", err
	}
	upper, work = filepath.Join(string(o.Layers), "upper"), filepath.Join(string(o.Layers), "work")
	err = errors.Join(
		os.MkdirAll(work, 0o700),
		os.MkdirAll(upper, 0o700),
		os.Chmod(upper, lower.Mode().Perm()),
		// An overlay mounts without these attributes, and then cannot replace a folder.
		unix.Setxattr(work, "user.vtcode", nil, 0),
	)
	return upper, work, err
}

// checkLower fails for a folder that an overlay would show only in part, or
// could not change.
func (o *Overlay) checkLower() error {
	path := string(o.Path)
	if fspath.Within(string(o.Layers), path) {
		return errors.New("the layers lie in the folder itself")
	}
	mounts, err := os.ReadFile("/proc/self/mountinfo")
	if err != nil {
		return err
	}
	const mountPointField = 4
	below := strings.NewReplacer(" ", `\040`, "\t", `\011`, "\n", `\012`, `\`, `\134`).Replace(path) + "/"
	for line := range strings.Lines(string(mounts)) {
		if fields := strings.Split(line, " "); len(fields) > mountPointField && strings.HasPrefix(fields[mountPointField], below) {
			return errors.New("another file system is mounted at " + fields[mountPointField])
		}
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	// An ordinary user's namespace knows no other owner or group.
	owner := info.Sys().(*syscall.Stat_t)
	if os.Geteuid() != 0 && (int(owner.Uid) != os.Geteuid() || int(owner.Gid) != os.Getegid()) {
		return errors.New("the folder belongs to another user or group")
	}
	return nil
}
