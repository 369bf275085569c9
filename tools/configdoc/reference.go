package main

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/vtcode-go/vtcode/core/config"
)

const preface = `# Settings

<!-- Generated from the tags in core/config by "make generate". -->

These are the keys of ` + "`vtcode.toml`" + `. [Configuration](configuration.md) says how to set them, and
[explains the Workspace column](configuration.md#what-a-repository-may-set). A + marks a list that adds up across layers.
`

// reference returns the page that describes every key.
func reference(root *config.Key) string { return preface + rows(root) + sections(root, "") }

// A section describes one table.
type section struct {
	heading, doc string
	// prefix starts the names of the tables inside it.
	prefix string
	table  *config.Key
}

// sectionOf returns the section for a key, unless the key is a plain value.
func sectionOf(k *config.Key, prefix string) (s section, ok bool) {
	name := prefix + k.Name
	switch {
	case k.Kind == config.Table:
		return section{"[" + name + "]", k.Doc, name + ".", k}, true
	case k.Elem == nil || k.Elem.Kind != config.Table:
		return section{}, false
	case k.Kind == config.List && k.Adds:
		return section{"[[" + name + "]]", k.Doc + " (+)", name + ".", k.Elem}, true
	case k.Kind == config.List:
		return section{"[[" + name + "]]", k.Doc, name + ".", k.Elem}, true
	}
	return section{"[" + name + ".NAME]", k.Doc, name + ".NAME.", k.Elem}, true
}

// sections describes each table inside a table. A run of tables with the same keys,
// such as the hooks of each event, lists those keys once.
func sections(table *config.Key, prefix string) (text string) {
	var listed section
	for _, k := range table.Fields {
		s, ok := sectionOf(k, prefix)
		if !ok {
			continue
		}
		title := fmt.Sprintf("\n## `%s`\n\n%s", s.heading, s.doc)
		if listed.table != nil && reflect.DeepEqual(listed.table.Fields, s.table.Fields) {
			text += fmt.Sprintf("%s Same keys as `%s`.\n", title, listed.heading)
			continue
		}
		listed = s
		if own := rows(s.table); own != "" {
			text += title + "\n" + own
		}
		text += sections(s.table, s.prefix)
	}
	return text
}

// rows lists a table's plain values.
func rows(table *config.Key) (text string) {
	for _, k := range table.Fields {
		if _, ok := sectionOf(k, ""); !ok {
			doc := strings.ReplaceAll(k.Doc, "|", `\|`)
			text += fmt.Sprintf("| `%s` | %s | %s | %s | %s |\n", k.Name, values(k), code(k.Default), k.Workspace, doc)
		}
	}
	if text == "" {
		return ""
	}
	return "\n| Key | Value | Default | Workspace | Meaning |\n|---|---|---|---|---|\n" + text
}

// values is a short form of [config.Key.Allowed].
func values(k *config.Key) string {
	text := [...]string{
		config.String: "string", config.Integer: "integer", config.Number: "number", config.Boolean: "boolean",
		config.List: "list", config.Map: "table",
	}[k.Kind]
	number := func(n *float64) string { return strconv.FormatFloat(*n, 'f', -1, 64) }
	switch {
	case k.Kind == config.List && k.Adds:
		text += "+"
	case len(k.OneOf) > 0 && k.Kind != config.List:
		text = strings.Join(k.OneOf, ", ")
	case k.Min != nil && k.Max != nil:
		text = number(k.Min) + "–" + number(k.Max)
	case k.Min != nil:
		text += " ≥" + number(k.Min)
	}
	if k.Kind == config.List && len(k.OneOf) > 0 {
		text += " of " + strings.Join(k.OneOf, ", ")
	}
	if k.Unlimited {
		text += "; 0 is unlimited"
	}
	return text
}

func code(text string) string {
	if text == "" {
		return ""
	}
	return "`" + text + "`"
}
