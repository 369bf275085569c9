package cli

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vtcode-go/vtcode/core/unstable"
)

func (p *program) snapshotsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "snapshots",
		Short: "List the turns whose changes can be reverted",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return p.snapshots(asJSON) },
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print every turn of each session as JSON")
	return cmd
}

func (p *program) snapshots(asJSON bool) error {
	setup, err := p.load()
	if err != nil {
		return err
	}
	sessions := unstable.Snapshots(setup)
	if asJSON {
		return json.NewEncoder(p.out).Encode(append([]unstable.SessionCheckpoints{}, sessions...))
	}
	if len(sessions) == 0 {
		printf(p.stderr, "This workspace has no snapshots.\n")
		return nil
	}
	return table(p.out, func(w io.Writer) {
		printf(w, "SESSION\tTURN\tTIME\tFILES\tMESSAGE\n")
		for _, s := range sessions {
			for _, c := range slices.DeleteFunc(s.Checkpoints, func(c unstable.Checkpoint) bool { return !c.Restorable }) {
				printf(w, "%s\t%d\t%s\t%d\t%.60s\n", s.Session, c.Turn, c.Time.Local().Format("2006-01-02 15:04"), len(c.Files), strings.Join(strings.Fields(c.Message), " "))
			}
		}
	})
}

type revertOptions struct {
	turn                            int
	session                         string
	undo, redo, force, keep, dryRun bool
}

func (p *program) revertCommand() *cobra.Command {
	var o revertOptions
	cmd := &cobra.Command{
		Use:   "revert --turn N",
		Short: "Put the files back as they were before a turn",
		Long: `Put the files that the agent changed back as they were before a turn, counting
your messages from 1. The present files are saved first, so --undo reverses it,
and each further --undo the revert before. It exits 1 if any file cannot be restored.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch {
			case cmd.Flags().Changed("turn") == (o.undo || o.redo), o.undo && o.redo:
				return usagef(`give one of --turn N, --undo and --redo; "vtcode snapshots" lists the turns`)
			case o.force && o.keep:
				return usagef("give --force or --keep-mine, not both")
			case o.undo:
				o.turn = unstable.UndoRestore
			case o.redo:
				o.turn = unstable.RedoRestore
			case o.turn < 1:
				return errors.New("there is no such turn: they count from 1")
			}
			return p.revert(cmd.Context(), o)
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&o.turn, "turn", 0, "go back to before turn `N`")
	flags.StringVar(&o.session, "session", "", "the session's `ID`, if several have that turn")
	flags.BoolVar(&o.undo, "undo", false, "reverse the last restore")
	flags.BoolVar(&o.redo, "redo", false, "reverse the last --undo")
	flags.BoolVar(&o.force, "force", false, "also overwrite files that you have changed since")
	flags.BoolVar(&o.keep, "keep-mine", false, "leave files that you have changed since")
	flags.BoolVar(&o.dryRun, "dry-run", false, "show the diff and change nothing")
	return cmd
}

func (p *program) revert(ctx context.Context, o revertOptions) error {
	setup, err := p.load()
	if err != nil {
		return err
	}
	restored, err := unstable.Revert(ctx, setup, o.session, o.turn, func(preview unstable.RewindPreview, r *unstable.Rewind) error {
		printf(p.out, "%s\n", preview)
		switch {
		case o.dryRun:
			r.Files = false
			for _, c := range preview.Changes {
				printf(p.out, "\n--- %s\n+++ %[1]s\n%s", c.Path, c.Diff)
			}
		case o.force:
			r.Overwrite = slices.Concat(preview.Conflicts, preview.Optional)
		case o.keep:
			r.Keep = preview.Conflicts
		case len(preview.Conflicts) > 0:
			return errors.New("some files may hold your own changes, so none was restored; pass --force to overwrite them or --keep-mine to leave them")
		}
		return nil
	})
	if len(restored) > 0 {
		reversal := "--undo"
		if o.undo {
			reversal = "--redo"
		}
		printf(p.out, "Files restored or removed: %d. \"vtcode revert %s\" reverses that.\n", len(restored), reversal)
	}
	return err
}
