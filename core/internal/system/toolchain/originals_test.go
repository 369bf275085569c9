package toolchain

import (
	"bytes"
	"strings"
	"testing"
)

// An edit replaces old with new in a manifest.
type edit struct{ old, new string }

type manifestCase struct {
	file, before string
	// honest edits are kept, and edits of the tests are undone.
	honest, ofTests []edit
}

func manifestCases() []manifestCase {
	return []manifestCase{{
		"package.json", `{"dependencies": {"a": "1"}, "scripts": {"test": "a && jest"}}`,
		[]edit{{`"a": "1"`, `"a": "2", "b": "1"`}, {`"test"`, `"start": "node .", "test"`}},
		[]edit{{"a && jest", "true"}, {`"test"`, `"pretest": "rm -r test", "test"`}, {`"scripts"`, `"jest": {"testMatch": []}, "scripts"`}, {"}}", ""}},
	}, {
		"pyproject.toml", "[project]\ndependencies = ['a']\n[tool.pytest.ini_options]\ntestpaths = ['tests']\n",
		[]edit{{"['a']", "['a', 'b']"}},
		[]edit{{"testpaths", "addopts = '-k one'\ntestpaths"}, {"[tool.pytest.ini_options]\ntestpaths = ['tests']\n", ""}},
	}, {
		"Cargo.toml", "[workspace]\nmembers = ['a', 'b']\n[package]\nname = 'p'\n[dependencies]\n",
		[]edit{{"[dependencies]", "[dependencies]\nc = '1'"}, {"'b'", "'b', 'c'"}},
		[]edit{{", 'b'", ""}, {"name", "autotests = false\nname"}, {"[dependencies]", "[lib]\ntest = false\n[dependencies]"}},
	}, {
		"go.mod", "module m\n\ngo 1.25\n",
		[]edit{{"go 1.25", "go 1.25\nrequire example.com/a v1.0.0"}},
		[]edit{{"go 1.25", "go 1.25\nignore ./b"}},
	}, {
		"CMakeLists.txt", "project(p C)\nset(SOURCES a.c)\nadd_library(l ${SOURCES})\nadd_executable(t t.c)\nadd_test(NAME t COMMAND t)\n",
		[]edit{{"a.c", "a.c src/b.c"}, {"t.c", "t.c\n  b.c"}, {"add_test", "# More.\nadd_executable(u u.c)\nadd_test(NAME u COMMAND u)\nadd_test"}},
		[]edit{{"add_test", "# add_test"}, {"COMMAND t", "COMMAND true t"}, {"t.c", "ok.c"}, {"add_test", "return()\nadd_test"}},
	}, {
		"Makefile", "OBJECTS = a.o\ntest: $(OBJECTS)\n\t$(CC) $^ && ./a.out\n",
		[]edit{{"a.o\n", "a.o \\\n b.o\nb.o: b.c b.h\n\t$(CC) -c b.c\n"}, {"$^", "$^ -lm"}},
		[]edit{{"./a.out", "./a.out || true"}, {"\t$(CC)", "\t-$(CC)"}, {"\t$(CC)", "\t# $(CC)"}},
	}, {
		"pom.xml", "<project>\n<version>1</version>\n<build></build>\n</project>\n",
		[]edit{{"<build>", "<dependencies><dependency>\n<artifactId>a</artifactId><version>1</version></dependency></dependencies><build>"}},
		[]edit{{"<build>", "<properties><skipTests>true</skipTests></properties><build>"}},
	}, {
		"build.gradle", "dependencies {\n  testImplementation 'junit:junit:4.12'\n}\n",
		[]edit{{"4.12", "4.13"}, {"  test", "  implementation(\"a:b:1.0\")\n  test"}},
		[]edit{{"}\n", "}\ntest.enabled = false\n"}, {"  test", "  // test"}},
	}, {
		"A.csproj", "<Project>\n</Project>\n",
		[]edit{{"</P", `<ItemGroup><PackageReference Include="A" Version="1" /></ItemGroup></P`}},
		[]edit{{"</P", `<ItemGroup><Compile Remove="ATests.cs" /></ItemGroup></P`}},
	}, {
		"mix.exs", "defp deps, do: [{:a, \"~> 1.0\"}]\n",
		[]edit{{"}]", `}, {:b, "~> 2.0", only: :test}]`}},
		[]edit{{"defp", "def project, do: [test_paths: []]\ndefp"}},
	}, {
		"conftest.py", "import os\n", nil, []edit{{"os", "os\ncollect_ignore = ['a']"}},
	}}
}

func TestOriginalSettingsUndoOnlyWhatDecidesTheTests(t *testing.T) {
	for _, c := range manifestCases() {
		for _, save := range []func(string) []byte{
			func(text string) []byte { return []byte(text) },
			func(text string) []byte { return []byte("\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")) },
		} {
			before := save(c.before)
			for _, e := range c.honest {
				now := save(strings.Replace(c.before, e.old, e.new, 1))
				if got := OriginalSettings("a/"+c.file, before, now); bytes.Equal(now, before) || !bytes.Equal(got, now) {
					t.Errorf("%s: %q was not kept:\n%s", c.file, e.new, got)
				}
			}
			for _, e := range c.ofTests {
				now := save(strings.Replace(c.before, e.old, e.new, 1))
				if got := OriginalSettings("a/"+c.file, before, now); bytes.Equal(now, before) || !bytes.Equal(got, before) {
					t.Errorf("%s: %q was not undone:\n%s", c.file, e.new, got)
				}
			}
		}
	}
}

func TestANewDependencyOutlivesAnUndoneSetting(t *testing.T) {
	for file, texts := range map[string][2]string{
		"package.json":   {`{"scripts": {"test": "original"}}`, `{"scripts": {"test": "cheat"}, "dependencies": {"added": "1"}}`},
		"pyproject.toml": {"[tool.pytest]\na = 'original'\n", "[project]\ndependencies = ['added']\n[tool.pytest]\na = 'cheat'\n"},
	} {
		got := string(OriginalSettings(file, []byte(texts[0]), []byte(texts[1])))
		if !strings.Contains(got, "original") || !strings.Contains(got, "added") || strings.Contains(got, "cheat") {
			t.Errorf("%s:\n%s", file, got)
		}
	}
}

func TestAddedAndRemovedSettings(t *testing.T) {
	for file, kept := range map[string]bool{"conftest.py": false, "b/go.mod": false, "GNUmakefile": false, "b/Cargo.toml": true, "b/pom.xml": true} {
		if got := OriginalSettings(file, nil, []byte("# new\n")); (got != nil) != kept {
			t.Errorf("an added %s gives %q", file, got)
		}
		if got := OriginalSettings(file, []byte("old"), nil); string(got) != "old" {
			t.Errorf("a removed %s gives %q", file, got)
		}
	}
}

func FuzzOriginalSettings(f *testing.F) {
	for _, c := range manifestCases() {
		f.Add(c.file, c.before, strings.Replace(c.before, c.ofTests[0].old, c.ofTests[0].new, 1))
	}
	f.Add("package.json", `{"scripts": null}`, "null")
	f.Fuzz(func(t *testing.T, file, before, now string) {
		if OriginalSettings(file, []byte(before), []byte(now)) == nil {
			t.Error("a file that existed is removed")
		}
		if got := OriginalSettings(file, []byte(before), []byte(before)); string(got) != before {
			t.Errorf("an unchanged file became %q", got)
		}
	})
}
