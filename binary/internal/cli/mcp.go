package cli

import (
	"context"
	"io"
	"strings"

	"github.com/cli/browser"
	"github.com/spf13/cobra"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/unstable"
)

// mcpOptions are the flags of the commands that edit the list of servers.
type mcpOptions struct {
	local        bool
	server       config.MCPServer
	env, headers []string
}

func (p *program) mcpCommands() []*cobra.Command {
	var o mcpOptions
	add := &cobra.Command{
		Use:   "add NAME (--url URL | -- COMMAND [ARG...])",
		Short: "Add a server to the settings",
		Example: `  vtcode mcp add docs --url https://example.com/mcp --bearer-token-env DOCS_TOKEN
  vtcode mcp add db --env 'DB_URL=${DB_URL}' -- db-server --stdio`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return p.addServer(o, args[0], args[1:]) },
	}
	flags := add.Flags()
	flags.StringVar(&o.server.Endpoint, "url", "", "reach the server at this `URL`, over streamable HTTP or SSE")
	flags.StringVar(&o.server.BearerTokenEnv, "bearer-token-env", "", "send the token in this `VARIABLE`")
	flags.StringArrayVar(&o.headers, "header", nil, "send this `NAME:VALUE`; can be repeated")
	flags.StringArrayVarP(&o.env, "env", "e", nil, "give the command this `NAME=VALUE`; can be repeated")

	remove := &cobra.Command{
		Use:   "remove NAME",
		Short: "Remove a server from the settings",
		Args:  cobra.ExactArgs(1),
		RunE:  func(_ *cobra.Command, args []string) error { return p.removeServer(o.local, args[0]) },
	}
	for _, cmd := range []*cobra.Command{add, remove} {
		cmd.Flags().BoolVar(&o.local, "local", false, "write the workspace's vtcode.toml, not the user's")
	}

	cmd := &cobra.Command{Use: "mcp", Short: "List, add, remove or sign in to MCP servers"}
	cmd.AddCommand(add, remove, &cobra.Command{
		Use:   "login NAME",
		Short: "Sign in to a server with OAuth, in your browser",
		Args:  cobra.ExactArgs(1),
		RunE:  func(cmd *cobra.Command, args []string) error { return p.loginServer(cmd.Context(), args[0]) },
	}, &cobra.Command{
		Use:   "logout NAME",
		Short: "Forget the tokens of a server",
		Args:  cobra.ExactArgs(1),
		RunE:  func(_ *cobra.Command, args []string) error { return p.logoutServer(args[0]) },
	}, &cobra.Command{
		Use:   "list",
		Short: "Print the servers that a session here would use, without starting them",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return p.listServers() },
	})
	return []*cobra.Command{cmd}
}

func (p *program) addServer(o mcpOptions, name string, command []string) (err error) {
	server := o.server
	if server.Name = name; len(command) > 0 {
		server.Command, server.Args = command[0], command[1:]
	}
	if (server.Command == "") == (server.Endpoint == "") {
		return usagef("give the server either --url URL or -- COMMAND")
	}
	if server.Env, err = pairs("--env", "=", o.env); err != nil {
		return err
	}
	if server.Headers, err = pairs("--header", ":", o.headers); err != nil {
		return err
	}
	sources, err := unstable.Locate(p.flags.options())
	if err != nil {
		return err
	}
	path, err := config.AddServer(sources, o.local, server)
	if err == nil {
		printf(p.stdout, "Added %s to %s\n", name, path)
	}
	return err
}

// pairs splits the values of a flag. Its error quotes none, as one may be a token.
func pairs(flag, separator string, values []string) (map[string]string, error) {
	table := map[string]string{}
	for _, pair := range values {
		name, value, ok := strings.Cut(pair, separator)
		if !ok || name == "" {
			return nil, usagef("%s takes NAME%sVALUE", flag, separator)
		}
		table[name] = strings.TrimPrefix(value, " ")
	}
	return table, nil
}

func (p *program) removeServer(local bool, name string) error {
	sources, err := unstable.Locate(p.flags.options())
	if err != nil {
		return err
	}
	path, err := config.RemoveServer(sources, local, name)
	if err == nil {
		printf(p.stdout, "Removed %s from %s\n", name, path)
	}
	return err
}

func (p *program) loginServer(ctx context.Context, name string) error {
	setup, err := p.load()
	if err != nil {
		return err
	}
	browser.Stdout, browser.Stderr = io.Discard, io.Discard
	err = unstable.LoginMCP(p.interruptible(ctx), setup, name, func(address string) {
		printf(p.stderr, "Sign in at this address, if your browser does not open it:\n%s\n", address)
		// A browser may stay in the foreground for as long as it runs.
		go func() { _ = browser.OpenURL(address) }()
	})
	if err == nil {
		printf(p.stdout, "Signed in to %s.\n", name)
	}
	return err
}

func (p *program) logoutServer(name string) error {
	setup, err := p.load()
	if err == nil {
		err = unstable.LogoutMCP(setup, name)
	}
	if err == nil {
		printf(p.stdout, "Signed out of %s.\n", name)
	}
	return err
}

func (p *program) listServers() error {
	setup, err := p.load()
	if err != nil {
		return err
	}
	for _, line := range setup.Config.Held.Lines {
		if strings.HasPrefix(line, "mcp.") {
			printf(p.stderr, "warning: not used until you approve it at an interactive start: %s\n", line)
		}
	}
	servers := setup.Config.Settings.MCP.Providers
	if len(servers) == 0 {
		printf(p.stderr, "There are no MCP servers; \"vtcode mcp add\" adds one.\n")
	}
	return table(p.stdout, func(w io.Writer) {
		for _, server := range servers {
			printf(w, "%s\t%s\n", server.Name, server.Target())
		}
	})
}
