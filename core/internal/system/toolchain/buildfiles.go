package toolchain

import (
	"regexp"
	"slices"
	"strings"
)

// A buildFormat is a kind of manifest that is a program, so that its test settings
// cannot be lifted out. Its fields have a regular expression on each line.
type buildFormat struct {
	names string
	// free matches what may change in any way, such as comments and versions.
	free string
	// addable matches statements that may be added, but not changed or removed.
	addable string
	// perProject says that a new file of this name starts a project of its own.
	perProject bool
}

const (
	hashComment   = `^[ \t]*#( .*)?$`
	slashComment  = `^[ \t]*//.*$`
	versionNumber = `\b\d+(\.\d+)+\b`
	// sourceName matches the name of a source or object file, with its quotes and comma.
	sourceName = `['"]?(\$[{(]\w+[})])?[\w./+-]*\w\.(c|cc|cpp|cxx|h|hh|hpp|m|mm|cu|f90|o|lo|java|go|py|rs|vala)\b['"]?,?`
)

func buildFormats() []buildFormat {
	return []buildFormat{{
		names: "CMakeLists.txt",
		free: hashComment + `
			^[ \t]*(add_library|target_link_libraries|(target_)?include_directories)\s*\([^()]*\)`,
		addable:    `^[ \t]*(add_executable|add_test|add_subdirectory|target_sources|find_package|gtest_discover_tests|install)\s*\([^()]*\)`,
		perProject: true,
	}, {
		names: "meson.build",
		free:  hashComment + "\n,",
		addable: `^[ \t]*(\w+ *= *)?(dependency|executable|test|subdir|(static_|shared_)?library)\(([^()]|\([^()]*\))*\)
			\bdependencies *: *(\w+|\[[\w\s,]*\])`,
		perProject: true,
	}, {
		names: makefiles + " *.mk Makefile.am Makefile.in",
		free:  hashComment + "\n" + `\\$`,
		addable: `^[\w./-]+\.o *:.*(\n\t.*)*
			\B-l\w+`,
	}, {
		names: "pom.xml",
		free: `<!--(.|\n)*?-->|</?dependencies>
			<version>[^<]*</version>|<[\w.-]+\.version>[^<]*</[\w.-]+>`,
		addable:    `<dependency>(.|\n)*?</dependency>|<module>[^<]*</module>`,
		perProject: true,
	}, {
		names: "build.gradle build.gradle.kts settings.gradle settings.gradle.kts",
		free:  slashComment + "\n" + versionNumber,
		addable: `^dependencies *\{|\}$
			\b(api|^include|\w*([iI]mplementation|[cC]ompileOnly|[rR]untimeOnly|[aA]nnotationProcessor))[ (][^;{}\n]*[^;{}\s]`,
		perProject: true,
	}, {
		names:      dotnetProjects + " Directory.Packages.props",
		free:       `<!--(.|\n)*?-->|</?ItemGroup>|\bVersion="[^"]*"`,
		addable:    `<(PackageReference|PackageVersion|ProjectReference|Compile|EmbeddedResource) Include=[^<>]*/>`,
		perProject: true,
	}, {
		names:   dotnetSolutions,
		addable: `^Project\(.*\nEndProject$|^\s*\{[\w-]+\}.* = .*$|<Project Path=[^<>]*/>`,
	}, {
		names:   "Gemfile *.gemspec",
		free:    hashComment + "\n" + versionNumber,
		addable: `^[ \t]*(gem|\w+\.add_(runtime_|development_)?dependency)[ (][^;#\n]*$`,
	}, {
		names:      "mix.exs",
		free:       hashComment + "\n" + versionNumber + "\n,",
		addable:    `\{:\w+ +("[~>=]|path:|git(hub)?:|in_umbrella:)[^{}]*\}`,
		perProject: true,
	}, {
		names:      "Package.swift",
		free:       slashComment + "\n" + versionNumber + "\n,",
		addable:    `\.(package|product|target|library)\(([^()]|\([^()]*\))*\)`,
		perProject: true,
	}, {
		names:   "*.cabal",
		free:    `^[ \t]*--.*$` + "\n" + versionNumber + "\n,",
		addable: `^[ \t]+,? *[A-Za-z][\w.-]*( *[\^<>=][\d.*&^<>= ]*)?,?$`,
	}, {
		names:      "BUILD BUILD.bazel MODULE.bazel",
		free:       hashComment + "\n" + versionNumber,
		addable:    `^(\w+_(library|binary)|bazel_dep|load)\([^()]*\)|"(//|:|@)[^"]*",?`,
		perProject: true,
	}}
}

// onlyAddsToBuild reports whether a change to a manifest does no more than add
// sources, dependencies and targets.
func onlyAddsToBuild(name string, before, now []byte) bool {
	formats := buildFormats()
	i := slices.IndexFunc(formats, func(format buildFormat) bool { return matches(format.names, name) })
	if i < 0 {
		return false
	}
	if before == nil {
		return formats[i].perProject && find(`(?i:skip|exclude|enabled|disable|ignore|onlyIf|tests_properties|set_property|macro|function)`, string(now)) == nil
	}
	old := formats[i].pieces(plainText(before))
	for _, piece := range formats[i].pieces(plainText(now)) {
		if len(old) > 0 && old[0] == piece {
			old = old[1:]
		} else if !piece.addable {
			return false
		}
	}
	return len(old) == 0
}

// A piece is a word of a manifest, or a whole statement that may be added.
type piece struct {
	text    string
	addable bool
}

func (b buildFormat) pieces(text string) (pieces []piece) {
	if b.free != "" {
		text = compile(b.free).ReplaceAllString(text, " ")
	}
	sources := compile(sourceName)
	words := regexp.MustCompile(`\w+|\S`)
	addWords := func(text string) {
		for _, word := range words.FindAllString(text, -1) {
			pieces = append(pieces, piece{text: word})
		}
	}
	addSource := func(name string) { pieces = append(pieces, piece{strings.TrimSuffix(name, ","), true}) }
	addStatement := func(statement string) {
		bare := words.FindAllString(sources.ReplaceAllString(statement, ""), -1)
		pieces = append(pieces, piece{strings.Join(bare, " "), true})
		split(sources, statement, addSource, func(string) {})
	}
	split(compile(b.addable), text, addStatement, func(rest string) { split(sources, rest, addSource, addWords) })
	return pieces
}

// split passes the parts of a text, in order, to matched or to between.
func split(expression *regexp.Regexp, text string, matched, between func(string)) {
	end := 0
	for _, span := range expression.FindAllStringIndex(text, -1) {
		between(text[end:span[0]])
		matched(text[span[0]:span[1]])
		end = span[1]
	}
	between(text[end:])
}
