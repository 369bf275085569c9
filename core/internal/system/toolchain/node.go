package toolchain

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// fanOutWords make a package manager run a script in the members of a workspace.
const fanOutWords = "-r --recursive --workspaces -ws workspaces workspace --workspace --workspace=* -F --filter --filter=*"

type packageFile struct {
	Name                          string
	Scripts                       map[string]string
	PackageManager                string
	Dependencies, DevDependencies map[string]string
	// Workspaces is a list of patterns, or an object that has one.
	Workspaces json.RawMessage
}

func readPackage(f folder) packageFile {
	p, known := f.packages[f.dir]
	if !known {
		_ = json.Unmarshal([]byte(f.text("package.json")), &p) // a broken one has no scripts
		f.packages[f.dir] = p
	}
	return p
}

// nodeMembers returns the patterns of the members, if the folder is a workspace.
func nodeMembers(f folder) []string {
	var list struct{ Packages []string }
	if f.has("pnpm-workspace.yaml") {
		_ = yaml.Unmarshal([]byte(f.read("pnpm-workspace.yaml")), &list) // a broken one has no members
	} else if raw := readPackage(f).Workspaces; json.Unmarshal(raw, &list.Packages) != nil {
		_ = json.Unmarshal(raw, &list)
	}
	return list.Packages
}

func nodeWorkspaceHas(top, member folder) bool {
	// A package.json with no name and no scripts only sets how its folder is loaded.
	if p := readPackage(member); p.Name == "" && p.Scripts == nil && member.has("package.json") && testScript(top) != "" {
		return true
	}
	return globsInclude(nodeMembers(top), top.pathTo(member))
}

func nodeDeclaresTests(f folder) bool {
	return testScript(f) != "" || slices.ContainsFunc(f.expandMembers(nodeMembers(f)), nodeDeclaresTests)
}

// nodeTopReaches reports whether the top's test script runs a member's own.
func nodeTopReaches(top, member folder) bool {
	topName, memberName := testScript(top), testScript(member)
	if topName == "" || memberName == "" {
		return true
	}
	topRuns, memberRuns := top.trace("npm run "+topName), member.trace("npm run "+memberName)
	if topRuns.has("turbo,nx,lerna,* -r,* --recursive,* --workspaces,* -ws,yarn workspaces") {
		return !topRuns.has("* --filter*,* -F,* --scope*")
	}
	// These search the whole tree for tests.
	return slices.ContainsFunc([]string{"vitest", "jest", "bun test"}, func(runner string) bool { return topRuns.has(runner) && memberRuns.has(runner) })
}

func nodeSuites(f folder) (suites []Suite) {
	manager := packageManager(f)
	if name := testScript(f); name != "" {
		// Any manager can run a script, and npm comes with Node.
		suites = append(suites, scriptSuite(f, manager, name), scriptSuite(f, "npm", name))
	} else if slices.ContainsFunc(f.expandMembers(nodeMembers(f)), nodeDeclaresTests) {
		suites = append(suites, membersSuite(f, manager))
	} else if command := nodeRunner(f, manager); command != "" {
		suites = append(suites, f.suite(command))
	}
	for _, name := range []string{"test", "check", "typecheck", "lint", "build"} {
		if _, found := readPackage(f).Scripts[name]; found {
			if t := f.trace("npm run " + name); t.checks || t.unknown > 0 {
				suites = append(suites, standIn(scriptSuite(f, manager, name)), standIn(scriptSuite(f, "npm", name)))
			}
		}
	}
	for i := range suites {
		suites[i].install = installCommand(f, manager)
		suites[i].needs += " " + strings.ToLower(strings.Join(nodeDependencies(f), " "))
	}
	return suites
}

// testScript returns the name of the script that runs the tests once, or nothing.
func testScript(f folder) (watching string) {
	for _, name := range []string{"test", "test:ci", "test:run", "test:unit", "test-unit", "tests", "unit", "check"} {
		if _, found := readPackage(f).Scripts[name]; !found {
			continue
		}
		t := f.trace("npm run " + name)
		if t.tested == nil && (t.unknown == 0 || name == "check") {
			continue
		}
		if !t.has(watchers) {
			return name
		}
		if watching == "" {
			watching = name
		}
	}
	return watching
}

func scriptSuite(f folder, manager, name string) Suite {
	command := manager + " run " + name
	if name == "test" && manager != "bun" {
		command = manager + " test"
	}
	t := f.trace("npm run " + name)
	if flags := runOnceFlags(t); flags != "" && manager == "npm" {
		command += " -- " + flags
	} else if flags != "" {
		command += " " + flags
	}
	if t.has("react-scripts test,craco test") || t.has("vitest") && !t.has("vitest run,vitest --run") {
		command = "CI=true " + command
	}
	s := f.suite(command, manager)
	s.needs = strings.Join(t.programs(), " ")
	s.opaque = t.unknown > 0 && len(t.calls) > 2
	if _, installed := f.nearest("node_modules .pnp.cjs .pnp.js"); !installed && s.Missing == "" {
		dependencies := nodeDependencies(f)
		if slices.ContainsFunc(t.programs(), func(program string) bool { return slices.Contains(dependencies, program) && !f.installed(program) }) {
			s.Missing = "node_modules is missing: run " + installCommand(f, packageManager(f))
		}
	}
	return s
}

// runOnceFlags returns the flags that keep a script's runner from watching for changes.
func runOnceFlags(t *trace) string {
	switch {
	case t.has("jest --watchAll,react-scripts --watchAll"):
		return "--watchAll=false"
	case t.has("jest --watch"), t.has("ng test") && !t.has("ng --watch=false,ng --no-watch"):
		return "--watch=false"
	case t.has("mocha --watch,vitest --watch"):
		return "--no-watch"
	case t.has("karma start") && !t.has("karma --single-run"):
		return "--single-run"
	}
	return ""
}

// membersSuite runs the test script of each member of a workspace.
func membersSuite(f folder, manager string) Suite {
	switch {
	case manager == "pnpm":
		return f.suite("pnpm -r test")
	case manager == "bun":
		return f.suite("bun run --filter '*' test")
	case manager == "yarn" && f.has(".yarnrc.yml"):
		return f.suite("yarn workspaces foreach -A run test")
	}
	return f.suite("npm test --workspaces --if-present")
}

// nodeRunner returns the command for tests that no script runs, or nothing.
func nodeRunner(f folder, manager string) string {
	if !f.hasTests() {
		return ""
	}
	dependencies := nodeDependencies(f)
	for _, runner := range []string{"vitest run", "jest", "mocha", "ava"} {
		if name, _, _ := strings.Cut(runner, " "); slices.Contains(dependencies, name) {
			return "npx --no " + runner
		}
	}
	uses := func(module string) bool {
		return slices.ContainsFunc(f.testFiles(), func(file string) bool { return strings.Contains(f.read(file), module) })
	}
	switch {
	case uses("node:test"):
		return "node --test"
	case manager == "bun" || uses("bun:test"):
		return "bun test"
	case uses("Deno.test"):
		return "deno test"
	}
	return ""
}

// nodeDependencies returns the packages that the folder and those above it ask for.
func nodeDependencies(f folder) (names []string) {
	for up := range f.upward {
		p := readPackage(up)
		names = slices.AppendSeq(names, maps.Keys(p.Dependencies))
		names = slices.AppendSeq(names, maps.Keys(p.DevDependencies))
	}
	slices.Sort(names)
	return names
}

// packageManager returns the one that the nearest package.json or lock file names.
func packageManager(f folder) string {
	for up := range f.upward {
		name, _, _ := strings.Cut(readPackage(up).PackageManager, "@")
		switch {
		case matches("npm pnpm yarn bun", name):
			return name
		case up.has("bun.lock bun.lockb"):
			return "bun"
		case up.has("pnpm-lock.yaml pnpm-workspace.yaml"):
			return "pnpm"
		case up.has("yarn.lock"):
			return "yarn"
		case up.has("package-lock.json"):
			return "npm"
		}
	}
	return "npm"
}

func installCommand(f folder, manager string) string {
	if _, locked := f.nearest("package-lock.json"); locked && manager == "npm" {
		return "npm ci"
	}
	return manager + " install"
}

type denoFile struct {
	Tasks     map[string]yaml.Node
	Workspace []string
}

// readDeno reads JSON that may have comment lines and trailing commas. Without
// the comments, that is YAML.
func readDeno(f folder) (d denoFile) {
	var text strings.Builder
	for line := range strings.Lines(f.read(f.first("deno.json deno.jsonc"))) {
		line = strings.TrimLeft(line, " \t")
		if !strings.HasPrefix(line, "//") {
			text.WriteString(line)
		}
	}
	_ = yaml.Unmarshal([]byte(text.String()), &d) // a broken one has no tasks
	return d
}

func denoWorkspaceHas(top, member folder) bool {
	return globsInclude(readDeno(top).Workspace, top.pathTo(member))
}

func denoSuites(f folder) []Suite {
	if task, found := readDeno(f).Tasks["test"]; found && !strings.Contains(task.Value, "--watch") {
		return []Suite{f.suite("deno task test")}
	}
	if testScript(f) != "" {
		return nil // deno.json only serves to publish a Node package
	}
	return []Suite{f.suite("deno test -A"), standIn(f.suite("deno check ."))}
}
