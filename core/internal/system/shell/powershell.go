package shell

import (
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

const (
	// powerShellAnd stands for &&, which Windows PowerShell 5.1 lacks.
	powerShellAnd = "; if (-not $?) { exit 1 }; "
	enterFolder   = "Push-Location -LiteralPath "
)

// toPowerShell translates a plain bash command, or several joined by &&.
func toPowerShell(stmt *syntax.Stmt) (string, bool) {
	if stmt.Negated || stmt.Background || len(stmt.Redirs) > 0 {
		return "", false
	}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.BinaryCmd:
		first, firstOK := toPowerShell(cmd.X)
		second, secondOK := toPowerShell(cmd.Y)
		return first + powerShellAnd + second, firstOK && secondOK && cmd.Op == syntax.AndStmt
	case *syntax.CallExpr:
		return callToPowerShell(cmd)
	}
	return "", false
}

func callToPowerShell(call *syntax.CallExpr) (string, bool) {
	var words []string
	for _, assign := range call.Assigns {
		value, ok := fixedText(assign.Value)
		if !ok {
			return "", false
		}
		words = append(words, "$env:"+assign.Name.Value+" = "+quotePowerShell(value)+";")
	}
	for i, arg := range call.Args {
		text, ok := fixedText(arg)
		switch {
		case !ok:
			return "", false
		case text == "/dev/null":
			words = append(words, "NUL")
		case isBareInPowerShell(text):
			words = append(words, text)
		case i == 0:
			words = append(words, "&", quotePowerShell(text))
		default:
			words = append(words, quotePowerShell(text))
		}
	}
	return strings.Join(words, " "), len(call.Args) > 0
}

// fixedText returns a word without its quotes, unless bash would expand it.
func fixedText(word *syntax.Word) (text string, ok bool) {
	if word == nil {
		return "", false
	}
	for node := range syntax.Preorder(word) {
		switch node.(type) {
		case *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		default:
			return "", false
		}
	}
	for _, part := range word.Parts {
		if bare, isBare := part.(*syntax.Lit); isBare && strings.ContainsAny(bare.Value, "*?[{~") {
			return "", false
		}
	}
	fields, err := expand.Fields(nil, word)
	return strings.Join(fields, ""), err == nil && len(fields) == 1
}

// isBareInPowerShell reports whether PowerShell passes a word on as it is. It splits
// a flag at a dot or a colon, and keeps "--" to itself when it runs a script.
func isBareInPowerShell(word string) bool {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-=/"
	if strings.HasPrefix(word, "-") {
		return word != "--" && strings.Trim(word, plain) == ""
	}
	return word != "" && strings.Trim(word, plain+".:") == ""
}

// quotePowerShell doubles each single quote, and PowerShell counts the curly ones too.
func quotePowerShell(text string) string {
	return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(text) + "'"
}
