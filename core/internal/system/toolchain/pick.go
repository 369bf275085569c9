package toolchain

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// maxSubprojects is how many folders Main looks into when the workspace is no project itself.
const maxSubprojects = 8

// Main returns the checks of the workspace as a whole. It reads only a few files
// near the top, so [Project.For] may find tests where it finds none.
func (p Project) Main() []Check {
	r := p.newReader()
	r.shallow = true
	start := r.folder(p.Workspace)
	checks := start.nearestChecks()
	if checks == nil {
		checks = start.subprojectChecks()
	}
	return withoutDuplicates(checks)
}

// For returns the checks that must all pass after changes to these slash paths.
// A check with tests and no candidate means that nothing known can run them. No
// check at all means that there is no sign of tests.
func (p Project) For(changed []string) []Check {
	r := p.newReader()
	var checks []Check
	seen := map[string][][]*toolchain{}
	for _, file := range changed {
		file = path.Clean(file)
		if !fs.ValidPath(file) {
			continue
		}
		dir, isFixture := r.outsideFixtures(path.Dir(file))
		var owners []*toolchain
		if !isFixture {
			owners = r.owners(file)
		}
		// Files of one kind in one folder have the same checks.
		if !slices.ContainsFunc(seen[dir], func(other []*toolchain) bool { return slices.Equal(other, owners) }) {
			seen[dir] = append(seen[dir], owners)
			checks = append(checks, r.folder(dir).checksOf(owners)...)
		}
	}
	return withoutDuplicates(checks)
}

// owners returns the toolchains to which a file could belong.
func (r *reader) owners(file string) (owners []*toolchain) {
	for _, t := range table() {
		if t.hasSource(file) || t.hasSetting(file) {
			owners = append(owners, t)
		}
	}
	return owners
}

// outsideFixtures cuts a path at its first folder of fixtures or dependencies, other
// than one in which the user works. The manifests in those do not make projects.
func (r *reader) outsideFixtures(dir string) (outside string, wasCut bool) {
	outside = dir
	for up := range r.folder(dir).upward {
		if matches(fixtureFolders+" vendor node_modules", path.Base(up.dir)) && !up.isAtOrAbove(r.folder(r.Workspace)) {
			outside = path.Dir(up.dir)
		}
	}
	return outside, outside != dir
}

// checksOf returns the checks for a file in this folder that belongs to one of the owners.
func (f folder) checksOf(owners []*toolchain) []Check {
	if owners == nil {
		return f.checksOfAnyFile()
	}
	own := f.ownChecks(owners)
	if anyTests(own) {
		return own
	}
	if unmarked := f.unmarkedChecks(owners); unmarked != nil {
		return unmarked
	}
	if slices.ContainsFunc(owners, func(t *toolchain) bool { return t.guest }) {
		if host := f.nearestChecks(); anyTests(host) {
			return append(own, host...)
		}
	}
	if own == nil {
		return f.unknownTests()
	}
	return own
}

// checksOfAnyFile returns the checks for a file of no toolchain, such as data.
func (f folder) checksOfAnyFile() []Check {
	nearest := f.nearestChecks()
	if anyTests(nearest) {
		return nearest
	}
	if below := f.folder(f.Workspace).subprojectChecks(); anyTests(below) {
		return below
	}
	if nearest == nil {
		return f.unknownTests()
	}
	return nearest
}

// ownChecks returns the checks of the nearest project of the owners. If that has no
// tests, it adds those of the nearest above it that has, which may depend on it.
func (f folder) ownChecks(owners []*toolchain) (withoutTests []Check) {
	for up := range f.upward {
		var rivals []Check
		for _, t := range table() {
			if (t.buildsAny || slices.Contains(owners, t)) && up.has(t.markers) {
				if apart := up.as(t).checksApart(); apart != nil {
					return apart
				}
				rivals = append(rivals, up.as(t).check())
			}
		}
		if rivals == nil {
			// A Makefile or a script may be all that there is to a project.
			if check := up.entryCheck(owners); check.HasTests && withoutTests == nil && !up.belowProject(owners) {
				return []Check{check}
			}
			continue
		}
		check := merge(rivals)
		if up.isExtension(owners) {
			return append([]Check{check}, up.checksHere()...)
		}
		if check.HasTests {
			return append(withoutTests, check)
		}
		if withoutTests == nil && check.Candidates != nil {
			withoutTests = []Check{check}
		}
	}
	return withoutTests
}

// isExtension reports whether the folder's native code is built into a package of
// another language, whose tests then cover it too.
func (f folder) isExtension(owners []*toolchain) bool {
	isNative := slices.ContainsFunc(owners, func(t *toolchain) bool { return matches(".c .rs", t.language()) })
	return isNative && containsAny(f.text("pyproject.toml package.json"), "maturin", "setuptools-rust", "scikit-build", "meson-python", "@napi-rs")
}

// checksApart returns the checks of a workspace's top and of this member, if the
// top's suite leaves out the member's tests. Otherwise it returns nothing.
func (f folder) checksApart() []Check {
	top := f.workspaceTop()
	if top.dir == f.dir || f.toolchain.reaches == nil || f.toolchain.reaches(top, f) {
		return nil
	}
	return []Check{top.check(), f.checkOf(f)}
}

// belowProject reports whether a project of the owners, with tests, is above the folder.
func (f folder) belowProject(owners []*toolchain) bool {
	return slices.ContainsFunc(owners, func(t *toolchain) bool {
		up, found := f.nearest(t.markers)
		return found && up.as(t).check().HasTests
	})
}

// unmarkedChecks returns the checks for tests of the owners that are in no project of theirs.
func (f folder) unmarkedChecks(owners []*toolchain) []Check {
	for up := range f.upward {
		var rivals []Check
		for _, t := range owners {
			if up.as(t).hasLooseTests() {
				rivals = append(rivals, up.as(t).check())
			}
		}
		if rivals == nil {
			continue
		}
		// Scripts among the tests of another toolchain are usually run by its suite.
		check := merge(rivals)
		if check.Candidates != nil || !slices.ContainsFunc(owners, func(t *toolchain) bool { return t.guest }) {
			return []Check{check}
		}
	}
	return nil
}

// hasLooseTests reports whether the folder, or a test folder in it, has tests of
// the toolchain that belong to no project of that toolchain.
func (f folder) hasLooseTests() bool {
	if matches(testFolders+" spec t", path.Base(f.dir)) {
		return false
	}
	if f.shallow && !f.toolchain.unmarked {
		return false
	}
	return slices.ContainsFunc(f.testFiles(), func(file string) bool {
		dir := path.Dir(file)
		_, inProject := f.sub(dir).nearest(f.toolchain.markers)
		isNear := dir == "." || leadsToTests(dir) || f.dir == path.Clean(f.Workspace)
		return !inProject && isNear && matches(f.toolchain.tests, path.Base(file))
	})
}

// nearestChecks returns the checks of the nearest folder that is a project with
// tests, or else those of the nearest that has none.
func (f folder) nearestChecks() (withoutTests []Check) {
	for up := range f.upward {
		checks := up.checksHere()
		if anyTests(checks) {
			return checks
		}
		if withoutTests == nil {
			withoutTests = checks
		}
	}
	return withoutTests
}

// checksHere returns the checks of all the projects that have this folder as their top.
func (f folder) checksHere() (checks []Check) {
	var languages []string
	for _, t := range table() {
		if !f.has(t.markers) {
			continue
		}
		check := f.as(t).check()
		// Two toolchains of one language are two ways to run the same tests.
		language := t.language()
		if i := slices.IndexFunc(languages, func(other string) bool { return other == language || t.buildsAny }); i >= 0 {
			checks[i] = merge([]Check{checks[i], check})
		} else if check.HasTests || check.Candidates != nil {
			checks = append(checks, check)
			languages = append(languages, language)
		}
	}
	if !anyTests(checks) {
		checks = append(checks, f.looseChecks()...)
	}
	if anyTests(checks) {
		// A shallow look may have missed the tests of a toolchain that has a suite.
		checks = slices.DeleteFunc(checks, func(c Check) bool { return !c.HasTests && (!f.shallow || c.Candidates[0].StandIn) })
	}
	// Stray tests that nothing can run do not hold up a project that has a suite.
	if slices.ContainsFunc(checks, func(c Check) bool { return c.HasTests && c.Candidates != nil }) {
		checks = slices.DeleteFunc(checks, func(c Check) bool { return c.Candidates == nil })
	}
	return checks
}

// looseChecks returns the checks of a folder that go by no marker.
func (f folder) looseChecks() (checks []Check) {
	if check := f.entryCheck(nil); check.HasTests {
		return []Check{check}
	}
	for _, t := range table() {
		if t.unmarked && f.as(t).hasLooseTests() {
			checks = append(checks, f.as(t).check())
		}
	}
	return checks
}

// subprojectChecks returns the checks of the projects directly below the folder.
func (f folder) subprojectChecks() (checks []Check) {
	var folders []folder
	for _, entry := range f.list() {
		if entry.IsDir() && f.holdsOwnCode(entry.Name()) && !matches("doc docs example examples "+testFolders, entry.Name()) {
			folders = append(folders, f.sub(entry.Name()))
		}
	}
	if f.shallow && len(folders) > maxSubprojects {
		return nil
	}
	for _, sub := range folders {
		if sub.isProject() {
			checks = append(checks, sub.checksHere()...)
		}
	}
	return checks
}

func (f folder) isProject() bool {
	return slices.ContainsFunc(table(), func(t *toolchain) bool { return f.has(t.markers) })
}

// unknownTests returns a check with no candidate if there are tests, in this folder
// or one above it, that belong to no known project.
func (f folder) unknownTests() []Check {
	for up := range f.upward {
		if slices.ContainsFunc(table(), func(t *toolchain) bool { return up.has(t.markers) && up.as(t).hasTests() }) {
			return nil
		}
		for _, name := range up.all("test tests spec") {
			if slices.ContainsFunc(up.sub(name).list(), func(e fs.DirEntry) bool { return !matches(".* *.md *.txt", e.Name()) }) {
				return []Check{{HasTests: true}}
			}
		}
		if slices.ContainsFunc(up.all("test[._\\-]* tests.* *[._\\-]test.* *[._\\-]tests.* *Test.* *[._]spec.*"), IsSource) {
			return []Check{{HasTests: true}}
		}
	}
	return nil
}

// check returns the check of the toolchain's project in this folder. The top of
// its workspace comes before the project itself, and in each place the project's
// own entry point comes before the toolchain's default.
func (f folder) check() Check {
	if top := f.workspaceTop(); top.dir != f.dir {
		return f.checkOf(top, f)
	}
	return f.checkOf(f)
}

func (f folder) checkOf(places ...folder) Check {
	check := Check{Candidates: places[0].entriesAbove()}
	check.HasTests = check.Candidates != nil
	for _, place := range places {
		entries := place.entryCheck([]*toolchain{f.toolchain})
		check.Candidates = slices.Concat(check.Candidates, entries.Candidates, place.defaultSuites())
		check.HasTests = check.HasTests || entries.HasTests || place.showsTests()
	}
	return merge([]Check{check})
}

func (f folder) showsTests() bool {
	return f.declaresTests() || f.hasTests()
}

// declaresTests reports whether the project's manifest says that it has tests.
func (f folder) declaresTests() bool {
	return f.toolchain.declaresTests != nil && f.toolchain.declaresTests(f)
}

// workspaceTop returns the highest workspace that has this project as a member, or the project.
func (f folder) workspaceTop() folder {
	top := f
	if f.toolchain.includes == nil {
		return top
	}
	for up := range f.upward {
		if up.dir != f.dir && f.toolchain.includes(up, top) {
			top = up
		}
	}
	return top
}

func (f folder) defaultSuites() []Suite {
	t := f.toolchain
	switch {
	case !t.unmarked && !f.has(t.markers):
		return nil
	case t.suites != nil:
		return t.suites(f)
	case t.test == "":
		return nil
	}
	return f.testOrBuild(f.suite(t.test), f.suite(t.build))
}

// testOrBuild returns the test command if there may be tests, and then its stand-in.
// It is for runners whose output does not always show that they found none.
func (f folder) testOrBuild(test, build Suite) []Suite {
	if f.shallow && f.toolchain.declaresTests == nil || f.showsTests() {
		return []Suite{test, standIn(build)}
	}
	return []Suite{standIn(build)}
}

// suite returns a suite of the toolchain. Its program is the command's first word,
// unless others are named.
func (f folder) suite(command string, programs ...string) Suite {
	s := Suite{Command: command, Dir: f.dir}
	if t := f.toolchain; t != nil {
		s.Source = cmp.Or(f.first(t.markers), "the test files")
		s.install = t.install
	}
	if programs == nil {
		program, _, _ := strings.Cut(command, " ")
		programs = []string{program}
	}
	for _, program := range programs {
		if !strings.Contains(program, "/") && !f.installed(program) {
			s.Missing = program + " is not installed"
			break
		}
	}
	return s
}

func standIn(s Suite) Suite {
	s.StandIn = true
	return s
}

// merge makes one check of several that run the same tests. Where there are
// tests, nothing stands in for them.
func merge(checks []Check) (merged Check) {
	merged.HasTests = anyTests(checks)
	var standIns []Suite
	for _, check := range checks {
		if merged.HasTests && !check.HasTests {
			continue
		}
		for _, s := range check.Candidates {
			list := &merged.Candidates
			if s.StandIn {
				list = &standIns
			}
			if !slices.ContainsFunc(*list, s.sameRun) {
				*list = append(*list, s)
			}
		}
	}
	if !merged.HasTests {
		merged.Candidates = append(merged.Candidates, standIns...)
	}
	return merged
}

func (s Suite) sameRun(other Suite) bool {
	return s.Command == other.Command && s.Dir == other.Dir
}

func anyTests(checks []Check) bool {
	return slices.ContainsFunc(checks, func(c Check) bool { return c.HasTests })
}

// withoutDuplicates keeps one of the checks that start with the same suite. It
// keeps only the candidates that they share, since no other speaks for both.
func withoutDuplicates(checks []Check) (unique []Check) {
	for _, check := range checks {
		i := slices.IndexFunc(unique, func(other Check) bool {
			if check.Candidates == nil || other.Candidates == nil {
				return check.Candidates == nil && other.Candidates == nil
			}
			return check.Candidates[0].sameRun(other.Candidates[0])
		})
		if i < 0 {
			unique = append(unique, check)
			continue
		}
		unique[i].HasTests = unique[i].HasTests || check.HasTests
		unique[i].Candidates = slices.DeleteFunc(unique[i].Candidates, func(s Suite) bool {
			return !slices.ContainsFunc(check.Candidates, s.sameRun)
		})
	}
	return unique
}
