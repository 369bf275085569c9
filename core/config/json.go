package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
)

// readJSON reads another program's file into the struct at target, and returns
// the keys that have no field there. It only warns of a bad file, and keeps
// what could be read of it.
func (l *Loaded) readJSON(path string, target any) (unread []string) {
	data, err := smallfile.Read(path)
	if ignoreMissing(err) != nil {
		l.Warnings = append(l.Warnings, err.Error())
	}
	data = smallfile.Text(data)
	if len(bytes.TrimSpace(data)) == 0 {
		return nil
	}
	if !json.Valid(data) {
		// People leave comments and trailing commas, which should not cost them their rules.
		if data, err = hujson.Standardize(append(data, '\n')); err != nil {
			l.warn(path, "ignored: "+jsonProblem(err))
			return nil
		}
	}
	unread, err = decodeJSON(data, target)
	if err != nil {
		l.warn(path, "ignored in part: "+jsonProblem(err))
	}
	return unread
}

// decodeJSON decodes an object into the struct at target, and returns the keys
// that hold something and have no field there.
func decodeJSON(data json.RawMessage, target any) (unread []string, err error) {
	if len(data) == 0 {
		return nil, nil
	}
	var keys map[string]json.RawMessage
	if err := json.Unmarshal(data, &keys); err != nil {
		return nil, err
	}
	fields := reflect.VisibleFields(reflect.TypeOf(target).Elem())
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		isField := func(f reflect.StructField) bool { return strings.EqualFold(cmp.Or(f.Tag.Get("json"), f.Name), key) }
		empty := slices.Contains([]string{"null", "{}", "[]", `""`}, string(keys[key]))
		if !empty && key != "$schema" && !slices.ContainsFunc(fields, isField) {
			unread = append(unread, key)
		}
	}
	return unread, json.Unmarshal(data, target)
}

func jsonProblem(err error) string {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return shorten(escape(fmt.Sprintf("%s cannot hold a JSON %s", cmp.Or(wrong.Field, "it"), wrong.Value)))
	}
	return "bad JSON: " + shorten(escape(strings.TrimPrefix(err.Error(), "hujson: ")))
}
