package tool

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
)

// Decode fills the struct that dst points to from a call's arguments. Fields
// that the call omits or sets to null keep their values, so dst can carry the
// defaults.
//
// A field is named by its json tag, in any letter case and with or without its
// underscores. The tag required:"true" makes it mandatory, and alias:"a,b" lists
// other names that models use for it. A value whose meaning is plain is
// accepted: "10" or 10.0 for an integer, "true" for a boolean, 7 for a string.
// An error names the field.
func Decode(args json.RawMessage, dst any) error {
	_, err := decode(args, dst)
	return err
}

// WithArgs decodes a call's arguments over defaults, as [Decode] does, and has
// prepare work out the action. Its result tells the model of any argument that
// was ignored.
func WithArgs[Args any](raw json.RawMessage, defaults Args, prepare func(Args) (Action, error)) (Action, error) {
	ignored, err := decode(raw, &defaults)
	if err != nil {
		return Action{}, err
	}
	action, err := prepare(defaults)
	if err != nil || len(ignored) == 0 {
		return action, err
	}
	run := action.Run
	action.Run = func(ctx context.Context, progress func(string)) event.Result {
		result := run(ctx, progress)
		result.Header = strings.TrimSpace(fmt.Sprintf("%s\nignored arguments: %.200s", result.Header, strings.Join(ignored, ", ")))
		return result
	}
	return action, nil
}

// decode also returns the names of the arguments that no field took.
func decode(args json.RawMessage, dst any) (ignored []string, err error) {
	var given map[string]json.RawMessage
	if err := json.Unmarshal(args, &given); err != nil {
		return nil, errors.New("the arguments must be a JSON object")
	}
	maps.DeleteFunc(given, func(_ string, raw json.RawMessage) bool { return string(raw) == "null" })
	for field, value := range reflect.ValueOf(dst).Elem().Fields() {
		name, ok := argumentName(field)
		if !ok {
			continue
		}
		raw := take(given, name+","+field.Tag.Get("alias"))
		if raw == nil {
			if field.Tag.Get("required") == "true" {
				return nil, fmt.Errorf("the argument %q is required", name)
			}
			continue
		}
		if json.Unmarshal(raw, value.Addr().Interface()) == nil {
			continue
		}
		if json.Unmarshal(respell(raw, field.Type), value.Addr().Interface()) != nil {
			return nil, fmt.Errorf("the argument %q must be %s, not %.60s", name, describe(field.Type), raw)
		}
	}
	return slices.Sorted(maps.Keys(given)), nil
}

func argumentName(field reflect.StructField) (string, bool) {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return cmp.Or(name, field.Name), field.IsExported() && name != "-"
}

// take removes and returns the argument with the first of these names. One that
// is spelt exactly comes before any other.
func take(given map[string]json.RawMessage, names string) json.RawMessage {
	keys := slices.Sorted(maps.Keys(given))
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, sameWords} {
		for name := range strings.SplitSeq(names, ",") {
			if i := slices.IndexFunc(keys, func(key string) bool { return name != "" && same(key, name) }); i >= 0 {
				raw := given[keys[i]]
				delete(given, keys[i])
				return raw
			}
		}
	}
	return nil
}

func sameWords(a, b string) bool {
	return strings.EqualFold(strings.ReplaceAll(a, "_", ""), strings.ReplaceAll(b, "_", ""))
}

// respell rewrites a value of the wrong JSON type as one that may fit want.
func respell(raw json.RawMessage, want reflect.Type) json.RawMessage {
	text := string(raw)
	_ = json.Unmarshal(raw, &text) // unquotes a string and leaves the rest as typed
	text = strings.TrimSpace(text)
	number, err := strconv.ParseFloat(text, 64)
	switch want.Kind() {
	case reflect.Pointer:
		return respell(raw, want.Elem())
	case reflect.String:
		if err == nil {
			return []byte(strconv.Quote(text))
		}
		return raw
	case reflect.Bool:
		return []byte(strings.ToLower(text))
	case reflect.Int, reflect.Int64:
		if err == nil && number == math.Trunc(number) {
			return strconv.AppendFloat(nil, number, 'f', 0, 64)
		}
	}
	return []byte(text)
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem())
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Int64:
		return "an integer"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "a list, each item " + describe(t.Elem())
	default:
		return "an object"
	}
}
