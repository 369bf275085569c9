package toolchain

import (
	"path"
	"strings"
)

func mavenSuites(f folder) (suites []Suite) {
	goal := "test"
	if strings.Contains(f.text("pom.xml"), "maven-failsafe-plugin") {
		goal = "verify" // the phase of integration tests
	}
	for _, program := range withWrapper(f, "mvnw", "mvn") {
		suites = append(suites, f.testOrBuild(f.suite(program+" -B "+goal), f.suite(program+" -B compile"))...)
	}
	return suites
}

func mavenHasModule(top, member folder) bool {
	pom, dir := top.text("pom.xml"), top.pathTo(member)
	return containsAny(pom, "<module>"+dir+"<", "<module>"+dir+"/", "<module>./"+dir+"<", "<subproject>"+dir+"<")
}

func gradleSuites(f folder) (suites []Suite) {
	task := "test"
	// "test" leaves out the tests of Kotlin Multiplatform, and suites that a build adds.
	if containsAny(f.text("build.gradle build.gradle.kts gradle/libs.versions.toml"), "multiplatform", "JvmTestSuite") {
		task = "check"
	}
	for _, program := range withWrapper(f, "gradlew", "gradle") {
		// A daemon would outlive the run, and the user's own is outside the sandbox.
		program += " --no-daemon "
		suites = append(suites, f.testOrBuild(f.suite(program+task), f.suite(program+"assemble"))...)
	}
	return suites
}

// gradleIncludes follows Gradle: a project belongs to the nearest settings file.
func gradleIncludes(top, member folder) bool {
	const settings = "settings.gradle settings.gradle.kts"
	return top.has(settings) && !member.has(settings)
}

// withWrapper returns the ways to start a build tool: the project's wrapper script,
// which pins its version, and then the installed program.
func withWrapper(f folder, wrapper, program string) []string {
	up, found := f.nearest(wrapper)
	if !found || !up.isFile(wrapper) {
		return []string{program}
	}
	script := f.pathUpTo(up) + "/" + wrapper
	if up.stat(wrapper).Mode()&0o100 == 0 {
		script = "sh " + path.Clean(script)
	}
	return []string{script, program}
}
