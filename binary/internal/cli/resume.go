package cli

import (
	"context"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/unstable"
	"github.com/vtcode-go/vtcode/ui/app"
)

// picked stands in for the ID of a session that the user is to choose.
const picked = "choose"

// An opening says which session the terminal starts with, and what is said first.
type opening struct {
	// session names a saved one, or is empty for a new one.
	session string
	fork    bool
	prompt  string
}

// named reads the arguments "[ID [PROMPT]]".
func named(args []string) opening {
	if len(args) == 0 || args[0] == "" {
		return opening{session: picked}
	}
	return opening{session: args[0], prompt: strings.Join(args[1:], " ")}
}

// newest reads the argument "[PROMPT]".
func newest(args []string) opening {
	return opening{session: core.Latest, prompt: strings.Join(args, " ")}
}

func (p *program) addResumeFlags(root *cobra.Command) {
	var id string
	var latest bool
	root.Flags().BoolVar(&latest, "continue", false, "carry on this workspace's newest session")
	root.Flags().StringVarP(&id, "resume", "r", "", "carry on the session with this `ID`, or one that you choose")
	flag := root.Flags().Lookup("resume")
	// A flag whose value is optional gets it only after "=". Otherwise it is an argument.
	flag.NoOptDefVal = picked

	fresh := root.RunE
	root.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case !flag.Changed && !latest:
			return fresh(cmd, args)
		case p.flags.print:
			return usagef(`--print cannot carry on a session; use "vtcode exec resume"`)
		case latest && flag.Changed:
			return usagef("give --continue or --resume, not both")
		case latest:
			return p.attend(cmd.Context(), newest(args))
		case id != picked:
			args = append([]string{id}, args...)
		}
		return p.attend(cmd.Context(), named(args))
	}
}

func (p *program) continueCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "continue [PROMPT]",
		Short: "Carry on this workspace's newest session",
		RunE: func(cmd *cobra.Command, args []string) error {
			return p.attend(cmd.Context(), newest(args))
		},
	}
}

func (p *program) resumeCommand() *cobra.Command {
	var last bool
	cmd := &cobra.Command{
		Use:   "resume [--last|ID] [PROMPT]",
		Short: "Carry on a saved session",
		Long:  "Carry on a saved session. With no ID, choose one.",
		RunE: func(cmd *cobra.Command, args []string) error {
			if last {
				return p.attend(cmd.Context(), newest(args))
			}
			return p.attend(cmd.Context(), named(args))
		},
	}
	cmd.Flags().BoolVar(&last, "last", false, "carry on this workspace's newest session")
	return cmd
}

func (p *program) forkCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "fork [ID [PROMPT]]",
		Short: "Carry on in a copy of a session",
		Long:  "Carry on in a copy of a session, which stays as it is and may be open elsewhere. With no ID, choose one.",
		RunE: func(cmd *cobra.Command, args []string) error {
			o := named(args)
			o.fork = true
			return p.attend(cmd.Context(), o)
		},
	}
}

// find returns the ID of the saved session that an opening names, or "".
func (p *program) find(ctx context.Context, archive unstable.Archive, o opening) (string, error) {
	switch {
	case o.session == "":
		return "", nil
	case p.worktree.wanted:
		return "", errWorktreeIsNew
	case o.session != picked:
		return archive.Holding(o.session).Find(o.session)
	}
	options, ids, err := archive.Choices(math.MaxInt, "")
	if err != nil {
		return "", err
	}
	var shown []app.Option
	for _, option := range options {
		shown = append(shown, app.Option{Label: option.Label, Detail: option.Description})
	}
	i, err := p.choose(ctx, "Choose a session", "", shown...)
	if err != nil {
		return "", err
	}
	return ids[options[i].Label], nil
}

// nameSession says how to carry on a session that has closed, if it was saved.
func (p *program) nameSession(session *unstable.Session) {
	if !session.Saved() {
		return
	}
	status, where := session.Status(), ""
	if p.flags.workspace != "" || p.worktree.Worktree != nil {
		where = " --workspace " + quote(status.Workspace)
	}
	printf(p.stderr, "To carry on: vtcode%s --resume %s\n", where, status.ID)
}

// quote makes a path one word of a shell's command line.
func quote(path string) string {
	if strings.Trim(strings.ToLower(path), "abcdefghijklmnopqrstuvwxyz0123456789/._-") == "" {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
