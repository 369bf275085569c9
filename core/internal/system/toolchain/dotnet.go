package toolchain

import (
	"path"
	"strings"
)

const (
	dotnetSolutions = "*.sln *.slnx"
	dotnetProjects  = "*.csproj *.fsproj *.vbproj"
)

func isDotnetTestProject(f folder) bool {
	return containsAny(strings.ToLower(f.text(dotnetProjects)), "test.sdk", "vstest", "mstest", "xunit", "nunit", "tunit")
}

func dotnetDeclaresTests(f folder) bool {
	return isDotnetTestProject(f) || containsAny(f.text(dotnetSolutions), "Test.csproj", "Tests.csproj", "Tests.fsproj")
}

func dotnetSuites(f folder) []Suite {
	targets := f.all(dotnetSolutions + " " + dotnetProjects)
	if !f.has(dotnetSolutions) && !isDotnetTestProject(f) {
		if tests := dotnetTestProjects(f); tests != nil {
			return []Suite{f.suite("dotnet test " + strings.Join(tests, " && dotnet test "))}
		}
	}
	if targets == nil {
		return nil
	}
	// dotnet finds the file itself only if there is just one.
	target := ""
	if len(targets) > 1 {
		target = " " + quote(mainSolution(targets))
	}
	return f.testOrBuild(f.suite("dotnet test"+target), f.suite("dotnet build"+target))
}

// mainSolution returns the file of the first kind that has the shortest name.
func mainSolution(files []string) string {
	best := files[0]
	for _, file := range files {
		if path.Ext(file) == path.Ext(best) && len(file) < len(best) {
			best = file
		}
	}
	return best
}

// dotnetTestProjects returns the quoted paths of the test projects below the folder.
func dotnetTestProjects(f folder) (projects []string) {
	for file := range f.walk {
		if matches(dotnetProjects, path.Base(file)) && isDotnetTestProject(f.sub(path.Dir(file))) {
			projects = append(projects, quote(file))
		}
	}
	return projects
}

// dotnetIncludes reports whether the top has a solution that lists the member. With
// no solution, the top is the nearest folder with a test project that refers to it.
func dotnetIncludes(top, member folder) bool {
	project := member.first(dotnetProjects)
	if project == "" || member.has(dotnetSolutions) {
		return false
	}
	if _, found := member.nearest(dotnetSolutions); found {
		return strings.Contains(top.text(dotnetSolutions), project)
	}
	if isDotnetTestProject(member) {
		return false
	}
	for file := range top.walk {
		if matches(dotnetProjects, path.Base(file)) && isDotnetTestProject(top.sub(path.Dir(file))) && strings.Contains(top.read(file), project) {
			return true
		}
	}
	return false
}
