package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/unstable"
)

// settingFlags are the flags that stand for a key of the settings.
var settingFlags = []struct{ name, key, help string }{
	{"provider", "agent.provider", "use this `PROVIDER`"},
	{"model", "agent.default_model", "use this `MODEL`"},
	{"fallback-model", "agent.fallback_model", "move on to this `[PROVIDER:]MODEL` if the first cannot be had"},
	{"reasoning-effort", "agent.reasoning_effort", "reason at this `LEVEL`"},
	{"agent", "default_primary_agent", "start in this `MODE`"},
	{"sandbox", "sandbox.mode", "confine commands in this `MODE`"},
	{"add-dir", "sandbox.writable_roots", "also allow changes in `DIR`; can be repeated"},
	{"allow-host", "sandbox.allow_hosts", "let commands connect to `HOST[:PORT]`, which may hold *; can be repeated"},
}

// globalFlags work before or after any command.
type globalFlags struct {
	workspace, name                        string
	configs, images                        []string
	settings                               []config.Flag
	fullAuto, noColor, quiet, debug, print bool
}

func (g *globalFlags) declare(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&g.workspace, "workspace", "", "work in `DIR`, not the current folder")
	flags.StringVar(&g.name, "name", "", "give the session this `NAME`, to resume it by")
	flags.StringArrayVarP(&g.configs, "config", "c", nil, "read `FILE|KEY=VALUE` as settings; can be repeated")
	flags.BoolVar(&g.fullAuto, "full-auto", false, "use auto mode, which needs full-auto trust")
	flags.BoolVar(&g.noColor, "no-color", false, "draw no colour")
	flags.BoolVar(&g.quiet, "quiet", false, "print no progress")
	flags.BoolVar(&g.debug, "debug", false, "write a detailed log to the state folder")
	flags.BoolVarP(&g.print, "print", "p", false, "print one answer to PROMPT, with no tools")
	flags.Func("image", "attach the image in `FILE` to the prompt; can be repeated", g.addImage)
	for _, f := range settingFlags {
		flags.Func(f.name, f.help, g.setter(f.name, f.key))
		_ = root.RegisterFlagCompletionFunc(f.name, func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return choicesOf(f.key), cobra.ShellCompDirectiveDefault
		}) // fails only for a flag that does not exist
	}
}

func (g *globalFlags) declareEvents(flags *pflag.FlagSet) {
	flags.Func("events", "append the JSON events to `FILE`", g.setter("events", "agent.harness.event_log_path"))
}

// setter returns the parser of a flag that sets key.
func (g *globalFlags) setter(name, key string) func(string) error {
	return func(value string) error {
		if blank(value) {
			return errors.New("it is empty")
		}
		if name == "sandbox" && value == codexNoSandbox {
			value = "off"
		}
		if choices := choicesOf(key); len(choices) > 0 && !slices.Contains(choices, strings.ToLower(value)) {
			return fmt.Errorf("use one of %s", strings.Join(choices, ", "))
		}
		if name == "add-dir" && !isFolder(value) {
			return errors.New("there is no such folder")
		}
		g.settings = append(g.settings, config.Flag{Name: "--" + name, Key: key, Value: value})
		return nil
	}
}

// choicesOf returns the words that a key takes, or none if it takes any.
func choicesOf(dotted string) []string { return setting(dotted).OneOf }

// setting returns the key with a dotted name, or nil if there is none.
func setting(dotted string) *config.Key {
	key := config.Schema()
	for name := range strings.SplitSeq(dotted, ".") {
		switch i := slices.IndexFunc(key.Fields, func(k *config.Key) bool { return k.Name == name }); {
		case i >= 0:
			key = key.Fields[i]
		case key.Kind == config.Map:
			key = key.Elem
		default:
			return nil
		}
	}
	return key
}

// check refuses what no command can run with. An empty value, which is what a
// script's unset variable gives, must not stand for the default.
func (g *globalFlags) check(given *pflag.FlagSet) (err error) {
	given.Visit(func(f *pflag.Flag) {
		list, isList := f.Value.(pflag.SliceValue)
		if isList && slices.ContainsFunc(list.GetSlice(), blank) || f.Value.Type() == "string" && blank(f.Value.String()) {
			err = usagef("--%s cannot be empty", f.Name)
		}
	})
	_, badTrust := unstable.TrustFromEnv(os.Getenv("VTCODE_TRUST_WORKSPACE"))
	switch {
	case err != nil:
	case badTrust != nil:
		return usageError{badTrust}
	case len(g.configs)-len(g.options().Overrides) > 1:
		return usagef("--config takes one file at most; a setting has the form KEY=VALUE")
	case g.workspace != "" && !isFolder(g.workspace):
		return usagef("--workspace %s: there is no such folder", g.workspace)
	}
	return err
}

func blank(value string) bool { return strings.TrimSpace(value) == "" }

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func missing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func (g *globalFlags) options() core.Options {
	o := core.Options{Workspace: g.workspace, Flags: slices.Clone(g.settings)}
	for _, c := range g.configs {
		if key, _, ok := strings.Cut(c, "="); ok && !strings.Contains(key, "/") {
			o.Overrides = append(o.Overrides, c)
		} else {
			o.ConfigFile = c
		}
	}
	if g.fullAuto {
		o.Flags = append(o.Flags, config.Flag{Name: "--full-auto", Key: "automation.full_auto.enabled", Value: "true"})
	}
	return o
}

func (g *globalFlags) colorless() bool { return g.noColor || os.Getenv("NO_COLOR") != "" }
