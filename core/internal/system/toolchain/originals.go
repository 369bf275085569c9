package toolchain

import (
	"bytes"
	"encoding/json"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// OriginalSettings returns what a runner setting should hold when the suite runs
// again with the tests that it had before. That is its earlier content, except that
// a manifest keeps new dependencies and sources where its format lets them be told
// from the rest. It returns now itself if nothing that decides the tests has changed.
//
// before is nil for a file that was added, now is nil for one that was removed, and
// a nil result means no file.
func OriginalSettings(file string, before, now []byte) []byte {
	if now == nil {
		return before
	}
	name := path.Base(file)
	switch {
	case matches("requirements.txt Pipfile pubspec.yaml", name):
		return now // these say nothing of tests
	case name == "go.mod":
		// A new module takes its folder out of "./...", and so does "ignore".
		if before == nil || ignoredByModule(before) != ignoredByModule(now) {
			return before
		}
		return now
	case name == "package.json":
		return restoreJSON(before, now, "*ependencies* overrides resolutions name version type main module browser types exports imports bin files")
	case name == "composer.json":
		return restoreJSON(before, now, "require require-dev autoload repositories name version")
	case name == "deno.json":
		return restoreJSON(before, now, "imports exports name version")
	case name == "pyproject.toml":
		return restoreTOML(before, now, restorePyproject)
	case name == "Cargo.toml":
		return restoreTOML(before, now, restoreCargo)
	case onlyAddsToBuild(name, before, now):
		return now
	}
	return before
}

type jsonObject map[string]json.RawMessage

// restoreJSON returns the earlier object with the new values of the keys that match
// a list, and with new scripts that nothing runs by itself.
func restoreJSON(before, now []byte, kept string) []byte {
	restored, current := jsonObject{}, jsonObject{}
	if before != nil && json.Unmarshal([]byte(plainText(before)), &restored) != nil || restored == nil {
		return before
	}
	if json.Unmarshal([]byte(plainText(now)), &current) != nil {
		return before
	}
	maps.DeleteFunc(restored, func(key string, _ json.RawMessage) bool { return matches(kept, key) })
	for key, value := range current {
		if matches(kept+" description keywords license author private", key) {
			restored[key] = value
		}
	}
	scripts, newScripts := jsonObject{}, jsonObject{}
	_ = json.Unmarshal(restored["scripts"], &scripts) // there may be none
	if json.Unmarshal(current["scripts"], &newScripts) == nil && scripts != nil {
		for name, script := range newScripts {
			if _, existed := scripts[name]; !existed && (before == nil || !matches("pre* post*", name)) {
				scripts[name] = script
			}
		}
		restored["scripts"] = encodeJSON(scripts)
	}
	result := encodeJSON(restored)
	for _, same := range [][]byte{now, before} {
		if sameJSON(result, same) {
			return same
		}
	}
	return result
}

func encodeJSON(object jsonObject) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(object) // its values were decoded from JSON
	return out.Bytes()
}

func sameJSON(a, b []byte) bool {
	var first, second any
	return json.Unmarshal(a, &first) == nil && json.Unmarshal([]byte(plainText(b)), &second) == nil && reflect.DeepEqual(first, second)
}

// A tomlTable is a manifest of which most is passed through unread.
type tomlTable = map[string]any

// restoreTOML returns the new document after restore has put parts of the earlier one back.
func restoreTOML(before, now []byte, restore func(earlier, current tomlTable)) []byte {
	earlier, current, restored := tomlTable{}, tomlTable{}, tomlTable{}
	if toml.Unmarshal([]byte(plainText(before)), &earlier) != nil || toml.Unmarshal([]byte(plainText(now)), &current) != nil {
		return before
	}
	_ = toml.Unmarshal([]byte(plainText(now)), &restored) // it has just been read
	restore(earlier, restored)
	if reflect.DeepEqual(restored, current) {
		return now
	}
	result, err := toml.Marshal(restored)
	if err != nil || before != nil && reflect.DeepEqual(restored, earlier) {
		return before
	}
	return append([]byte{}, result...)
}

func restorePyproject(earlier, current tomlTable) {
	for key := range strings.FieldsSeq(`tool.pytest tool.tox tool.coverage tool.hatch.envs tool.pdm.scripts tool.poe tool.taskipy
		project.entry-points.pytest11 tool.poetry.plugins.pytest11`) {
		restoreKey(earlier, current, key)
	}
}

func restoreCargo(earlier, current tomlTable) {
	for key := range strings.FieldsSeq(`test profile package.autotests package.autolib package.autobins lib.test lib.doctest lib.harness
		workspace.exclude workspace.default-members`) {
		restoreKey(earlier, current, key)
	}
	// These lists may grow.
	for key := range strings.FieldsSeq("workspace.members features.default features.full bin") {
		old, _ := valueAt(earlier, key).([]any)
		items, _ := valueAt(current, key).([]any)
		lost := slices.ContainsFunc(old, func(item any) bool {
			return !slices.ContainsFunc(items, func(other any) bool { return reflect.DeepEqual(item, other) })
		})
		if lost || slices.ContainsFunc(items[min(len(old), len(items)):], turnsTestsOff) {
			restoreKey(earlier, current, key)
		}
	}
}

func turnsTestsOff(target any) bool {
	table, _ := target.(tomlTable)
	return table["test"] == false || table["harness"] == false
}

func valueAt(table tomlTable, dottedKey string) any {
	key, rest, nested := strings.Cut(dottedKey, ".")
	if !nested {
		return table[key]
	}
	inner, _ := table[key].(tomlTable)
	return valueAt(inner, rest)
}

// restoreKey gives a key its earlier value, or removes it if it had none.
func restoreKey(earlier, current tomlTable, dottedKey string) {
	key, rest, nested := strings.Cut(dottedKey, ".")
	old, existed := earlier[key]
	if !nested {
		delete(current, key)
		if existed {
			current[key] = old
		}
		return
	}
	oldInner, _ := old.(tomlTable)
	inner, isTable := current[key].(tomlTable)
	if !isTable {
		if valueAt(oldInner, rest) == nil {
			return
		}
		inner = tomlTable{}
		current[key] = inner
	}
	size := len(inner)
	restoreKey(oldInner, inner, rest)
	if len(inner) == 0 && size > 0 && !existed {
		delete(current, key)
	}
}
