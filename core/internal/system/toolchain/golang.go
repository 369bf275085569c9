package toolchain

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

func goSuites(f folder) []Suite {
	prefix, packages := "", "./..."
	if f.has("go.work") {
		// "./..." does not reach into other modules, so each is named.
		var patterns []string
		for _, module := range goWorkspaceModules(f) {
			patterns = append(patterns, quote("./"+path.Join(module, "...")))
		}
		packages = strings.Join(patterns, " ")
	} else if top, found := f.nearest("go.work"); found && !goWorkspaceUses(top, f) {
		// The go command refuses to run in a module that the go.work leaves out.
		prefix = "GOWORK=off "
	}
	if packages == "" {
		return nil
	}
	return []Suite{
		f.suite(prefix+"go test "+packages, "go"),
		standIn(f.suite(prefix+"go build -o /dev/null "+packages, "go")),
	}
}

func goWorkspaceUses(top, member folder) bool {
	return slices.Contains(goWorkspaceModules(top), top.pathTo(member))
}

// goWorkspaceModules returns the modules below the folder that its go.work uses.
func goWorkspaceModules(f folder) (modules []string) {
	work, err := modfile.ParseWork("go.work", []byte(f.text("go.work")), nil)
	if err != nil {
		return nil
	}
	for _, use := range work.Use {
		if dir := path.Clean(use.Path); fs.ValidPath(dir) && f.isFile(path.Join(dir, "go.mod")) {
			modules = append(modules, dir)
		}
	}
	return modules
}

// ignoredByModule returns the folders that a go.mod keeps out of "./...".
func ignoredByModule(data []byte) (dirs string) {
	module, err := modfile.ParseLax("go.mod", []byte(plainText(data)), nil)
	if err != nil {
		return ""
	}
	for _, ignore := range module.Ignore {
		dirs += ignore.Path + "\n"
	}
	return dirs
}
