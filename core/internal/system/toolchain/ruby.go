package toolchain

import (
	"slices"
	"strings"
)

// loadRubyTests runs Minitest or test-unit where there is no Rakefile for it.
const loadRubyTests = `ruby -Ilib -Itest -e 'Dir["./{test/**/,}{test_*,*_test}.rb"].sort.each { |file| require file }'`

func rubySuites(f folder) (suites []Suite) {
	runners := rubyRunners(f)
	if runners == nil {
		return nil
	}
	if containsAny(f.text("Gemfile"), "gem ", "gem(", "gemspec") {
		suites = append(suites, f.suite("bundle exec "+strings.Join(runners, " && bundle exec ")))
	}
	return append(suites, f.suite(strings.Join(runners, " && ")))
}

// rubyRunners returns the commands that together run all the tests.
func rubyRunners(f folder) (runners []string) {
	rakefile := f.text("Rakefile")
	hasSpecs := f.has(".rspec spec/spec_helper.rb") || slices.ContainsFunc(f.testFiles(), func(file string) bool { return match("spec/*_spec.rb", file) })
	hasTests := slices.ContainsFunc(f.testFiles(), func(file string) bool { return !strings.HasSuffix(file, "_spec.rb") })
	switch {
	case f.has("bin/rails") && f.has("test"):
		runners = append(runners, "bin/rails test")
	case containsAny(rakefile, "TestTask.new(:spec", "TestTask.new :spec"):
		return []string{"rake spec"}
	case containsAny(rakefile, "TestTask", "task :test", "task test:", "task(:test"):
		runners = append(runners, "rake test")
		hasSpecs = hasSpecs && hasTests && f.has(".rspec")
	case hasTests && (!hasSpecs || f.has("test")):
		runners = append(runners, loadRubyTests)
	case f.hasTests():
		hasSpecs = true
	}
	if hasSpecs {
		runners = append(runners, "rspec")
	}
	return runners
}
