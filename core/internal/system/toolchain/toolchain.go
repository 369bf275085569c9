// Package toolchain holds all that vtcode knows of languages and their build
// tools: which command runs a project's tests, how to read the result, and which
// files are sources, tests, settings or build output.
//
// The knowledge is in one table, in table.go. The package runs no program, and
// a [Project] reads only through its Files.
package toolchain

import "io/fs"

// A Project is a repository, or a workspace outside one.
type Project struct {
	// Files is rooted at the repository's top, and includes what Git ignores.
	Files fs.FS
	// Workspace is the slash path within Files where the user started vtcode.
	Workspace string
	// Installed reports whether a program is on the commands' PATH.
	Installed func(program string) bool
}

// A Suite is a command that checks a project.
type Suite struct {
	// Command is one shell line. It builds what it needs first.
	Command string
	// Dir is the slash path within [Project.Files] where Command runs.
	Dir string
	// Source tells a person where the command came from, such as "Makefile".
	Source string
	// Named says that the user or the model wrote Command, for the shell in use.
	// Any other is written for bash.
	Named bool
	// StandIn marks a build or a lint run, in a project that has no tests.
	StandIn bool
	// Missing, if set, says why the command cannot start and what would help.
	Missing string

	// needs lists, with spaces between, the programs and packages that the project
	// asked for before any change. The lack of one is not a change's fault.
	needs string
	// install is the command that installs the project's dependencies.
	install string
	// opaque says that the command also runs programs that the table does not know.
	opaque bool
}

// A Check is the candidates for one project, best first. A candidate that cannot
// start or finds no tests gives way to the next.
type Check struct {
	Candidates []Suite
	// HasTests reports that there are signs of tests.
	HasTests bool
}

// A toolchain is a row of the table. Lists of names have spaces between their
// items, and a name may have wildcards. Lists of commands have commas.
type toolchain struct {
	name string
	// markers are the files that make a folder a project.
	markers string
	// sources are the extensions of its source files.
	sources string
	// guest says that projects of other toolchains often hold such sources, as
	// scripts, assets or extensions, and test them with their own suite.
	guest bool
	// buildsAny says that its projects may be in any language.
	buildsAny bool

	// tests are the names of its test files.
	tests string
	// testFolders are the folders in which any of its sources is a sign of tests.
	testFolders string
	// testText lists what marks a test inside a source file.
	testText string
	// declaresTests reports whether a project's manifest says that it has tests.
	declaresTests func(folder) bool
	// settings are the files, beyond the markers, that decide how tests run.
	settings string

	// test and build are the suite and its stand-in, where they never vary.
	test, build string
	// suites returns the candidates of a project, where they do.
	suites func(folder) []Suite
	// includes reports whether top is a workspace that has the member.
	includes func(top, member folder) bool
	// reaches reports whether the suite of a workspace's top runs the member's
	// tests. If it is nil, that is always so.
	reaches func(top, member folder) bool
	// unmarked says that suites also works in a folder that has no marker.
	unmarked bool

	// runners are the commands that run its tests.
	runners string
	// summarizes says that its runners end by counting the tests, in the same
	// process as the code, which can thus end them early with exit code 0.
	summarizes bool
	// checkers are the commands that only build or lint.
	checkers string
	// noTests has a regular expression on each line, for the output of a run that
	// exits 0 having run no test. noTestsError has them for one that exits otherwise.
	noTests, noTestsError string
	// notInstalled has the same for output that says that dependencies are absent.
	notInstalled string
	// install is the usual command that installs them.
	install string

	// dependencies are folders of installed packages, which no project uses for sources.
	dependencies string
	// scratch are folders of caches, which no project uses for sources.
	scratch string
	// outputs are the folders that its builds write beside a marker.
	outputs string
	// outputVariables can send build output to a folder outside the project.
	outputVariables string

	// programs are the toolchain's own programs, beyond its runners.
	programs string
	// caches has a program and its folders on each line. See [Caches].
	caches string
	// home is set for a program that will not start without writing to the home folder.
	home *Home
}
