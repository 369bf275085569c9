package main

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// unpack copies a sample's config, state and work folders to where they were when
// it was stored, with the script's own paths and server in place of the sample's.
func unpack(ts *testscript.TestScript, _ bool, args []string) {
	root, err := filepath.EvalSymlinks(ts.MkAbs("."))
	ts.Check(err)
	work := filepath.Join(root, "work")
	state := stateFolderOf(ts.Getenv("STATE"), work)
	relocate := strings.NewReplacer(
		stateFolderOf("/sample/home/.local/state/vtcode", "/sample/work"), state,
		"/sample/work", work,
		"http://127.0.0.1:8099", ts.Getenv("URL"),
	)
	for folder, target := range map[string]string{"config": filepath.Dir(ts.Getenv("CONFIG")), "state": state, "work": work} {
		sample := os.DirFS(filepath.Join("testdata", args[0], folder))
		ts.Check(fs.WalkDir(sample, ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			if entry.IsDir() {
				return os.MkdirAll(filepath.Join(target, name), 0o700)
			}
			data, err := fs.ReadFile(sample, name)
			if err != nil {
				return err
			}
			path := filepath.Join(target, name)
			err = os.WriteFile(path, []byte(relocate.Replace(string(data))), 0o600)
			if err == nil && folder == "work" {
				err = os.Chmod(path, 0o644) // as the snapshots have it, whatever the umask
			}
			return err
		}))
	}
	ts.Check(ts.Chdir(work))
}

// stateFolderOf does not ask package config, so that a change of the folder's name
// there, which would hide all that is stored, fails a test.
func stateFolderOf(state, workspace string) string {
	hash := sha256.Sum256([]byte(workspace))
	return fmt.Sprintf("%s/workspaces/%s-%x", state, filepath.Base(workspace), hash[:8])
}
