package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"
)

// binary puts the program alone in a folder.
func (b build) binary(folder string) error {
	program, err := b.compile(host)
	if err != nil {
		return err
	}
	return program.write(folder)
}

func (b build) install(prefix string) error {
	support, err := b.native()
	if err != nil {
		return err
	}
	for _, f := range support {
		err = cmp.Or(err, f.write(prefix))
	}
	if err == nil {
		err = b.binary(filepath.Join(prefix, "bin"))
	}
	if err != nil {
		return fmt.Errorf("%w; choose a PREFIX that you can write to", err)
	}
	return nil
}

// write replaces the file under folder by a rename, which a running vtcode
// survives, and prints its path.
func (f file) write(folder string) error {
	path := filepath.Join(folder, f.name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := maybe.WriteFile(path, f.data, f.mode); err != nil {
		return err
	}
	fmt.Println(path)
	return os.Chmod(path, f.mode) // whatever the umask or the old file had
}
