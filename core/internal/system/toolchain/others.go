package toolchain

import (
	"path"
	"slices"
	"strings"
)

func haskellSuites(f folder) (suites []Suite) {
	if f.has("cabal.project *.cabal") {
		suites = f.testOrBuild(f.suite("cabal test all --enable-tests --test-show-details=direct"), f.suite("cabal build all"))
	}
	if !f.has("stack.yaml") {
		return suites
	}
	stack := f.testOrBuild(f.suite("stack test"), f.suite("stack build"))
	if f.has(".stack-work package.yaml") {
		return append(stack, suites...)
	}
	return append(suites, stack...)
}

func dartSuites(f folder) []Suite {
	program := "dart"
	if strings.Contains(f.text("pubspec.yaml"), "sdk: flutter") {
		program = "flutter"
	}
	return f.testOrBuild(f.suite(program+" test"), f.suite(program+" analyze"))
}

func perlSuites(f folder) []Suite {
	if !f.has("t") || !f.hasTests() {
		return nil
	}
	s := f.suite("prove -lr t")
	if f.has("*.xs") && f.has("Makefile.PL") {
		s = f.suite("perl Makefile.PL && make test", "perl", "make")
	}
	s.needs = strings.Join(strings.FieldsFunc(strings.ToLower(f.text(f.toolchain.markers)), func(r rune) bool { return !isNameLetter(r) && r != ':' }), " ")
	return []Suite{s}
}

// batsSuites names the folders that hold tests. A recursive run would also take
// the tests of bats itself and of its helpers, which projects keep beside their own.
func batsSuites(f folder) []Suite {
	var dirs []string
	for file := range f.walk {
		dir := quote(path.Dir(file))
		if path.Ext(file) == ".bats" && !inFolder(file, "bats bats-* test_helper libs") && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	if dirs == nil {
		return nil
	}
	args := " " + strings.Join(dirs, " ")
	if own := f.first("test/bats/bin/bats test/libs/bats/bin/bats node_modules/.bin/bats"); own != "" {
		return []Suite{f.suite(own + args)}
	}
	return []Suite{f.suite("bats" + args)}
}
