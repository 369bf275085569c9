// Package highlight colours source code.
package highlight

//go:generate go run generate.go

import (
	"archive/zip"
	_ "embed"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v2"

	"github.com/vtcode-go/vtcode/ui/styled"
	"github.com/vtcode-go/vtcode/ui/theme"
)

// maxLine is the longest line that is coloured. Some lexers take quadratic
// time on a line, and a longer one is data, not code.
const maxLine = 500

// packed holds lexers from chroma (MIT licence). Importing chroma's own
// package of them would add 2.5 MB, and parse them all at every start.
//
//go:embed lexers.zip
var packed string

var registry = sync.OnceValue(func() *chroma.LexerRegistry {
	archive, err := zip.NewReader(strings.NewReader(packed), int64(len(packed)))
	if err != nil {
		panic(err)
	}
	lexers := chroma.NewLexerRegistry()
	for _, file := range archive.File {
		if path.Ext(file.Name) == ".xml" {
			lexers.Register(chroma.MustNewXMLLexer(archive, file.Name))
		}
	}
	return lexers
})

// Lines returns the lines of code, coloured if language is a known name or
// file extension. It is slow, so callers pass only what is on screen.
func Lines(language, code string) []styled.Line {
	if language == "" {
		return colour(nil, code)
	}
	return colour(registry().Get(language), code)
}

// ForFile returns a function that colours one line of a file, by itself. The
// language is looked up at the first call.
func ForFile(name string) func(line string) styled.Line {
	lexer := sync.OnceValue(func() chroma.Lexer { return registry().Match(path.Base(name)) })
	return func(line string) styled.Line {
		// Many lexers end a comment only at a line break.
		return styled.Join(colour(lexer(), line+"\n")...)
	}
}

func colour(lexer chroma.Lexer, code string) []styled.Line {
	lines := []styled.Line{nil}
	for _, token := range tokens(lexer, code) {
		for text := range strings.Lines(token.Value) {
			text, ended := strings.CutSuffix(text, "\n")
			last := &lines[len(lines)-1]
			*last = append(*last, styled.Text(text, style(token.Type))...)
			if ended {
				lines = append(lines, nil)
			}
		}
	}
	if last := len(lines) - 1; lines[last] == nil {
		return lines[:last]
	}
	return lines
}

func tokens(lexer chroma.Lexer, code string) []chroma.Token {
	plain := []chroma.Token{{Type: chroma.Text, Value: code}}
	if lexer == nil || slices.ContainsFunc(strings.Split(code, "\n"), func(line string) bool { return len(line) > maxLine }) {
		return plain
	}
	tokens, err := chroma.Tokenise(chroma.Coalesce(lexer), &chroma.TokeniseOptions{State: "root"}, code)
	// A lexer can lose text that is not valid in its language.
	if err != nil || strings.TrimSuffix(chroma.Stringify(tokens...), "\n") != strings.TrimSuffix(code, "\n") {
		return plain
	}
	return tokens
}

func style(t chroma.TokenType) theme.Style {
	switch {
	case t == chroma.KeywordType, t == chroma.NameBuiltin, t == chroma.NameClass:
		return theme.Code
	case t == chroma.KeywordConstant, t.InSubCategory(chroma.LiteralNumber):
		return theme.Literal
	case t.InCategory(chroma.Keyword):
		return theme.Keyword
	case t.InSubCategory(chroma.LiteralString):
		return theme.Quoted
	case t.InCategory(chroma.Comment):
		return theme.Muted
	case t == chroma.NameFunction, t == chroma.NameTag:
		return theme.Function
	case t == chroma.GenericInserted:
		return theme.Success
	case t == chroma.GenericDeleted:
		return theme.Failure
	}
	return theme.Plain
}
