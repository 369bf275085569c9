package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
)

const (
	maxUnknown = 20 // how many of one layer's unknown keys get a warning each
	modelKey   = "agent.default_model"
)

// Loaded is the result of merging the layers.
type Loaded struct {
	Settings Settings
	Warnings []string // one line each, on keys that were ignored
	// Unused names, a line for each file, what Claude Code's and Codex's files
	// hold that vtcode has no use for.
	Unused []string
	Held   Held

	origins        map[string][]layer // by dotted key; several only for a list that adds up
	modelsProvider string             // the provider that was in force where a file set the model
	added          []addition
	inServersFile  map[string]bool // the workspace's servers that are in .mcp.json
	heldServers    []MCPServer
	items          [2][]string // the digests of what other programs' files loosen, by scope
}

// A Value is the effective value of one key.
type Value struct {
	Key   string
	Text  string // one line of TOML
	Layer string // default, user, workspace, --config, -c or a flag's name; several, if a list adds up
}

type layer struct {
	name  string
	file  string // if it is one
	typed bool   // on the command line
}

// Defaults returns the settings that apply when no layer sets anything.
func Defaults() Settings { return schema().fresh().Interface().(Settings) }

// Load reads and merges the layers. A missing file is an empty layer, unless
// it is s.File. An error is one line that names the file or flag.
func Load(s Sources) (Loaded, error) {
	l := newLoaded()
	for _, load := range []func(Sources) error{l.loadUser, l.loadProject, l.loadCommandLine, l.loadForeign, l.loadOrigin} {
		if err := load(s); err != nil {
			return Loaded{}, err
		}
	}
	l.dropStaleModel()
	l.Settings.MCP.Providers = l.keepServers(formatPath(serversPath()), l.Settings.MCP.Providers)
	return *l, nil
}

// Values returns each key's effective value, in the order of [Settings]. The
// parts that can hold a credential are masked.
func (l Loaded) Values() []Value {
	l.Settings = l.Settings.masked()
	var values []Value
	for _, s := range schema().leaves(nil, l.root()) {
		key := formatPath(s.path)
		var layers []string
		for _, from := range l.origins[key] {
			layers = append(layers, from.name)
		}
		// A number or a pointer that is unset has no value to print.
		if layers == nil && s.unset() && s.key.Kind != String && s.key.Kind != List {
			continue
		}
		values = append(values, Value{key, s.key.format(s.value), cmp.Or(strings.Join(slices.Compact(layers), ", "), "default")})
	}
	return values
}

// FromFlag reports whether a flag or an override set the dotted key.
func (l Loaded) FromFlag(key string) bool {
	return slices.ContainsFunc(l.origins[key], func(from layer) bool { return from.typed })
}

func newLoaded() *Loaded {
	return &Loaded{Settings: Defaults(), origins: map[string][]layer{}, inServersFile: map[string]bool{}}
}

func (l *Loaded) root() reflect.Value { return reflect.ValueOf(&l.Settings).Elem() }

func (l *Loaded) loadUser(s Sources) error {
	settings, err := l.read(s, s.userFile(), decoder{home: s.Dirs.Home})
	l.merge(layer{name: "user", file: s.userFile()}, settings)
	return ignoreMissing(err)
}

// loadProject loads the file named on the command line, or else the workspace's.
func (l *Loaded) loadProject(s Sources) error {
	if s.File != "" {
		settings, err := l.read(s, s.File, decoder{home: s.Dirs.Home})
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("the config file %s does not exist: create it, or give a setting as KEY=VALUE", s.File)
		}
		l.merge(layer{name: "--config", file: s.File}, settings)
		return err
	}
	if s.Dirs.Config != "" && filepath.Clean(s.Workspace) == filepath.Clean(s.Dirs.Config) {
		return nil // the file here is the user's
	}
	settings, err := l.read(s, s.workspaceFile(), decoder{home: s.Dirs.Home, workspace: true})
	l.merge(layer{name: "workspace", file: s.workspaceFile()}, l.screen(s, l.withServers(s, settings)))
	return ignoreMissing(err)
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (l *Loaded) read(s Sources, path string, d decoder) ([]setting, error) {
	data, err := smallfile.Read(path)
	if err != nil {
		return nil, err
	}
	table, err := parseFile(path, smallfile.Text(data))
	if err != nil {
		return nil, err
	}
	// Were a path in the user's file relative to the workspace, a link there
	// could choose where it leads.
	if d.base, err = filepath.Abs(filepath.Dir(path)); err != nil {
		return nil, err
	}
	return l.decode(s, path, d, nil, table)
}

// decode returns what raw sets at path, and warns of what it leaves out.
func (l *Loaded) decode(s Sources, source string, d decoder, path []string, raw any) ([]setting, error) {
	settings, err := d.settings(schema().find(path...), path, raw)
	if err == nil {
		for i, set := range settings {
			settings[i] = translateOwnRules(set)
		}
		err = s.checkRules(settings...)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	for _, path := range d.refused {
		l.warn(source, "ignored: "+refusal("set", path))
	}
	for i, path := range d.unknown {
		if i == maxUnknown {
			l.warn(source, fmt.Sprintf("%d more unknown keys", len(d.unknown)-i))
			break
		}
		l.warn(source, unknownKey(path))
	}
	return settings, nil
}

func (l *Loaded) warn(source, message string) { l.Warnings = append(l.Warnings, source+": "+message) }

func (l *Loaded) loadCommandLine(s Sources) error {
	if len(s.Overrides)+len(s.Flags) == 0 {
		return nil
	}
	cwd, err := filepath.Abs(".")
	if err != nil {
		cwd = s.Workspace // the current folder has been deleted
	}
	set := func(source, name, text string, read func(*Key, string) any) error {
		path, err := parsePath(name)
		if err != nil {
			return fmt.Errorf("%s: %w", source, err)
		}
		var raw any
		if k := schema().find(path...); k != nil {
			raw = read(k, text)
		}
		settings, err := l.decode(s, source, decoder{home: s.Dirs.Home, base: cwd}, path, raw)
		l.merge(layer{name: source, typed: true}, settings)
		return err
	}
	for _, override := range s.Overrides {
		name, text, ok := strings.Cut(override, "=")
		if !ok {
			return fmt.Errorf("-c: %s has no value: write KEY=VALUE", shorten(quote(override)))
		}
		if err := set("-c", name, strings.TrimSpace(text), overrideValue); err != nil {
			return err
		}
	}
	for _, f := range s.Flags {
		if err := set(f.Name, f.Key, f.Value, flagValue); err != nil {
			return err
		}
	}
	return nil
}

// overrideValue takes a bare string for a list of one, but not a list with a
// slip in it, which would become one rule that matches nothing.
func overrideValue(k *Key, text string) any {
	if k.Kind == List && !strings.HasPrefix(text, "[") {
		return []any{k.Elem.parse(text)}
	}
	return k.parse(text)
}

func flagValue(k *Key, text string) any {
	switch k.Kind {
	case String:
		return text
	case List:
		return []any{flagValue(k.Elem, text)}
	}
	return k.parse(text)
}

// merge lays one layer's settings over those so far.
func (l *Loaded) merge(from layer, settings []setting) {
	for _, s := range settings {
		key := formatPath(s.path)
		if s.key.Adds {
			l.added = append(l.added, addition{s, from})
			s.value = reflect.AppendSlice(schema().get(l.root(), s.path), s.value)
		} else {
			l.origins[key] = nil
		}
		l.origins[key] = append(l.origins[key], from)
		schema().put(l.root(), s.path, s.value)
	}
	if !from.typed && slices.Contains(l.origins[modelKey], from) {
		l.modelsProvider = l.Settings.Agent.Provider
	}
}

// dropStaleModel forgets a model that a file saved for another provider.
func (l *Loaded) dropStaleModel() {
	if l.modelsProvider != "" && !strings.EqualFold(l.modelsProvider, l.Settings.Agent.Provider) && !l.FromFlag(modelKey) {
		l.Settings.Agent.DefaultModel = ""
		delete(l.origins, modelKey)
	}
}
