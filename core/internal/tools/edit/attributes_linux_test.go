package edit

import (
	"errors"
	"maps"
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
)

func TestExtendedAttributesAndACLsSurvive(t *testing.T) {
	// The version, then user::rw- user:1234:rw- group::--- mask::rw- other::---.
	const acl = "\x02\x00\x00\x00" + "\x01\x00\x06\x00\xff\xff\xff\xff" + "\x02\x00\x06\x00\xd2\x04\x00\x00" +
		"\x04\x00\x00\x00\xff\xff\xff\xff" + "\x10\x00\x06\x00\xff\xff\xff\xff" + "\x20\x00\x00\x00\xff\xff\xff\xff"
	marks := map[string]string{"user.origin": "https://example.com", "user.empty": "", "system.posix_acl_access": acl}
	w := tree{"edited": "a\n", "moved": "a\n", "both": "a\n", "d/plain": "a\n"}.Make(t)
	err := unix.Setxattr(w.Abs("d"), "system.posix_acl_default", []byte(acl), 0)
	for _, path := range []string{"edited", "moved", "both"} {
		for name, value := range marks {
			err = errors.Join(err, unix.Setxattr(w.Abs(path), name, []byte(value), 0))
		}
	}
	if errors.Is(err, unix.ENOTSUP) || errors.Is(err, unix.EINVAL) {
		t.Skip("the file system cannot hold these attributes:", err)
	}
	before, err2 := os.Stat(w.Abs("edited"))
	testtree.Must(t, errors.Join(err, err2))

	testtree.Must(t, apply(w, updates("edited", "a", "b")+updates("d/plain", "a", "b")+moves("moved", "moved2")+moves("both", "both2")+"-a\n+b\n"))
	for path, want := range map[string]map[string]string{"edited": marks, "moved2": marks, "both2": marks, "d/plain": nil} {
		got := map[string]string{}
		for name := range marks {
			value := make([]byte, 256)
			if n, err := unix.Getxattr(w.Abs(path), name, value); err == nil {
				got[name] = string(value[:n])
			}
		}
		if !maps.Equal(got, want) {
			t.Errorf("%s has %q", path, got)
		}
	}
	if after, err := os.Stat(w.Abs("edited")); err != nil || os.SameFile(before, after) || after.Mode() != before.Mode() {
		t.Errorf("the file was not replaced in one step, or its mode changed: %v", err)
	}
}
