package cli

import (
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/unstable"
)

//go:embed starter.md
var starterInstructions string

func (p *program) initCommand() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a starter AGENTS.md and vtcode.toml",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return p.initWorkspace(force) },
	}
	cmd.Flags().BoolVar(&force, "force", false, "overwrite files that exist")
	return cmd
}

func (p *program) initWorkspace(force bool) error {
	sources, err := unstable.Locate(p.flags.options())
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(sources.Workspace) // so that a link cannot lead the write elsewhere
	if err != nil {
		return err
	}
	defer root.Close()

	starters := []struct{ name, text string }{{"AGENTS.md", starterInstructions}, {"vtcode.toml", config.Starter}}
	var kept []string
	for _, file := range starters {
		if _, err := root.Lstat(file.name); !force && !errors.Is(err, fs.ErrNotExist) {
			kept = append(kept, file.name)
			continue
		}
		if err := replace(root, file.name, file.text); err != nil {
			return fmt.Errorf("cannot write %s: %w", file.name, err)
		}
		printf(p.out, "Wrote %s\n", file.name)
	}
	if len(kept) == len(starters) {
		return fmt.Errorf("%s exist already; pass --force to overwrite them", strings.Join(kept, " and "))
	}
	for _, name := range kept {
		printf(p.out, "Kept %s; --force overwrites it\n", name)
	}
	return nil
}

// replace writes a file whole or not at all. Writing in place would also wait
// on a FIFO, and overwrite whatever a link names.
func replace(root *os.Root, name, text string) error {
	draft := "." + name + rand.Text()
	defer root.Remove(draft) //nolint:errcheck // it is gone once renamed
	if err := root.WriteFile(draft, []byte(text), 0o666); err != nil {
		return err
	}
	return root.Rename(draft, name)
}
