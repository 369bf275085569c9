package toolchain

import (
	"cmp"
	"encoding/json"
	"strings"
)

const phpunitSettings = "phpunit.xml phpunit.xml.dist phpunit.dist.xml"

// readComposer reads the scripts of composer.json, each a command or a list of them.
func (l *taskList) readComposer(f folder) {
	var manifest struct{ Scripts map[string]json.RawMessage }
	_ = json.Unmarshal([]byte(f.text("composer.json")), &manifest) // a broken one has no scripts
	l.files = f.all("composer.json")
	for name, raw := range manifest.Scripts {
		commands := []string{""}
		if json.Unmarshal(raw, &commands[0]) != nil {
			_ = json.Unmarshal(raw, &commands)
		}
		var t task
		for _, command := range commands {
			other, _, _ := strings.Cut(strings.TrimPrefix(command, "@"), " ")
			if _, isScript := manifest.Scripts[other]; isScript && strings.HasPrefix(command, "@") {
				t.needs = append(t.needs, other)
			} else {
				t.script += strings.TrimPrefix(command, "@") + "\n"
			}
		}
		l.tasks[name] = t
	}
}

func phpDeclaresTests(f folder) bool {
	return f.has(phpunitSettings) || composerRunsTests(f)
}

func composerRunsTests(f folder) bool {
	_, found := f.tasksOf("composer").tasks["test"]
	return found && f.trace("composer test").mayTest()
}

func phpSuites(f folder) (suites []Suite) {
	if composerRunsTests(f) {
		// Composer would stop a script after five minutes.
		suites = append(suites, f.suite("COMPOSER_PROCESS_TIMEOUT=0 composer -n test", "composer"))
	}
	if !f.has(phpunitSettings) && !f.hasTests() {
		return suites
	}
	manifest := f.text("composer.json")
	runner := "phpunit"
	if strings.Contains(manifest, `"pestphp/pest"`) {
		runner = "pest"
	}
	args := ""
	if !f.has(phpunitSettings) {
		args = " " + cmp.Or(f.first("tests test"), ".")
	}
	if f.has("artisan") {
		suites = append(suites, f.suite("php artisan test"))
	}
	if f.has("vendor/bin/"+runner) || containsAny(manifest, `"phpunit/phpunit"`, `"pestphp/pest"`) {
		suites = append(suites, f.suite("vendor/bin/"+runner+args, "php"))
	}
	suites = append(suites, f.suite(runner+args))
	if containsAny(manifest, `"require-dev"`, `"autoload"`) {
		for i := range suites {
			suites[i].needs = runner
		}
	}
	return suites
}
