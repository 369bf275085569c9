package toolchain

import (
	"path"
	"strings"
)

// ownBuildFolder is where a build goes if Git ignores no folder of the usual names.
const ownBuildFolder = "build-check"

// buildFolder returns a folder for CMake or Meson that Git will not show, and what
// must run first to make it so. other is a file that marks a build of the other tool.
func buildFolder(f folder, other string) (name, prepare string) {
	for _, name := range []string{"build", "builddir", "_build"} {
		if ignoresFolder(f, name) && !f.has(name+"/"+other) && !f.isFile(name) {
			return name, ""
		}
	}
	return ownBuildFolder, "mkdir -p " + ownBuildFolder + " && echo '*' > " + ownBuildFolder + "/.gitignore && "
}

// ignoresFolder reports whether the folder's own .gitignore names a subfolder.
func ignoresFolder(f folder, name string) bool {
	for line := range strings.Lines(f.text(".gitignore")) {
		if matched, _ := path.Match(strings.Trim(line, "/ \n"), name); matched {
			return true
		}
	}
	return false
}

func isCMakeProject(f folder) bool {
	return containsAny(strings.ToLower(f.text("CMakeLists.txt")), "project(", "project (")
}

func cmakeSuites(f folder) []Suite {
	if !isCMakeProject(f) && f.workspaceTop().dir != f.dir {
		return nil
	}
	if f.has("Package.swift") && strings.Contains(f.text("CMakeLists.txt"), "Swift") {
		return nil // this is only a second way to build the package
	}
	dir, prepare := buildFolder(f, "meson-info")
	build := prepare + "cmake -B " + dir + cmakeTestOptions(f) + " && cmake --build " + dir + " -j 4"
	test := build + " && ctest --test-dir " + dir + " --output-on-failure"
	return f.testOrBuild(f.suite(test, "cmake", "ctest"), f.suite(build, "cmake"))
}

// cmakeTestOptions returns the flags that turn on tests which are off by default.
func cmakeTestOptions(f folder) (flags string) {
	const names = "BUILD_TEST* *_BUILD_TEST *BUILD_TESTS *BUILD_TESTING *ENABLE_TESTS *ENABLE_TESTING WITH_TESTS *_WITH_TESTS *BuildTests"
	for _, option := range strings.Split(f.text("CMakeLists.txt"), "option(")[1:] {
		option, _, _ = strings.Cut(option, ")\n")
		words := strings.Fields(option)
		if len(words) > 1 && matches(names, words[0]) && words[len(words)-1] == "OFF" {
			flags += " " + quote("-D"+words[0]) + "=ON"
		}
	}
	return flags
}

func cmakeIncludes(top, member folder) bool {
	text := top.text("CMakeLists.txt")
	return text != "" && (!isCMakeProject(member) || strings.Contains(text, "add_subdirectory("+top.pathTo(member)))
}

func isMesonProject(f folder) bool {
	return containsAny("\n"+f.text("meson.build"), "\nproject(", "\nproject (")
}

func mesonSuites(f folder) []Suite {
	if !isMesonProject(f) {
		return nil
	}
	dir, prepare := buildFolder(f, "CMakeCache.txt")
	setup := prepare + "{ test -f " + dir + "/build.ninja || meson setup " + dir + "; } && "
	return f.testOrBuild(f.suite(setup+"meson test -C "+dir+" --print-errorlogs", "meson"), f.suite(setup+"meson compile -C "+dir, "meson"))
}

func mesonIncludes(top, member folder) bool {
	return top.has("meson.build") && !isMesonProject(member)
}

func autotoolsSuites(f folder) []Suite {
	const configure = "{ test -f configure || autoreconf -i; } && { test -f Makefile || ./configure; } && "
	programs := []string{"make"}
	if !f.has("configure") {
		programs = append(programs, "autoreconf")
	}
	target := "check"
	// Without Automake, the project chooses the name.
	if template := "\n" + f.text("Makefile.in"); !f.has("Makefile.am") && strings.Contains(template, "\ntest:") {
		target = "test"
	}
	build := standIn(f.suite(configure+"make", programs...))
	if !f.declaresTests() {
		return []Suite{build} // "make check" would pass and say nothing
	}
	return []Suite{f.suite(configure+"make "+target+" VERBOSE=1", programs...), build}
}

func autotoolsDeclaresTests(f folder) bool {
	rules := "Makefile.in *.mk"
	if f.has("Makefile.am") {
		rules = "*.am" // what Automake generates always has a rule for tests
	}
	for file := range f.walk {
		if matches(rules, path.Base(file)) && containsAny("\n"+f.read(file), "\nTESTS ", "\nTESTS=", "\nTESTS\t", "check-local", "\ncheck:", "\ntest:") {
			return true
		}
	}
	return false
}

func bazelSuites(f folder) []Suite {
	program := "bazel"
	if !f.installed(program) && f.installed("bazelisk") {
		program = "bazelisk"
	}
	// Its links to the output would be litter.
	const flags = " --symlink_prefix=/ //..."
	return f.testOrBuild(f.suite(program+" test --test_output=errors"+flags), f.suite(program+" build"+flags))
}

func bazelDeclaresTests(f folder) bool {
	if f.shallow {
		return true // its tests can be anywhere
	}
	filesLeft := maxSourcesRead
	for file := range f.walk {
		if matches("BUILD BUILD.bazel", path.Base(file)) {
			filesLeft--
			if filesLeft == 0 || strings.Contains(f.read(file), "_test(") {
				return true
			}
		}
	}
	return false
}
