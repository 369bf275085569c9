package overwrite

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// copyAttributes makes the extended attributes of to those of from. They include
// the access control list and the SELinux label.
func copyAttributes(to, from string) error {
	want, err := attributes(from)
	have, err2 := attributes(to)
	err = cmp.Or(err, err2)
	for name := range have {
		if _, ok := want[name]; !ok { // as when the folder gives new files an ACL
			err = cmp.Or(err, unix.Lremovexattr(to, name))
		}
	}
	for name, value := range want {
		if old, ok := have[name]; !ok || old != value {
			err = cmp.Or(unix.Lsetxattr(to, name, []byte(value), 0), err)
		}
	}
	return err
}

// attributes leaves out those that vouch for a file's content, which the kernel
// too drops or works out anew when that changes.
func attributes(path string) (map[string]string, error) {
	vouching := []string{"security.capability", "security.evm", "security.ima"}
	buffer := make([]byte, 64<<10) // the kernel's limit for the names, and for a value
	n, err := unix.Llistxattr(path, buffer)
	if errors.Is(err, unix.ENOTSUP) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	all := map[string]string{}
	for name := range strings.SplitSeq(string(buffer[:n]), "\x00") {
		if name == "" || slices.Contains(vouching, name) {
			continue
		}
		if n, err = unix.Lgetxattr(path, name, buffer); err != nil {
			return nil, err
		}
		all[name] = string(buffer[:n])
	}
	return all, nil
}
