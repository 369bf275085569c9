package toolchain

import (
	"strings"
	"testing"
)

const rustTests = `#[cfg(test)]
#[allow(unused)]
mod tests {
    // A stray } in a comment, /* and in literals.
    const JSON: &'static str = r#"{"a": "
}"}"#;
    const BRACES: (char, char, &str) = ('}', '\'', "\"}");

    #[test]
    fn answers() { assert_eq!(super::answer(), 42); }
}`

func TestRustTestModulesGoBackAndTheCodeStays(t *testing.T) {
	const oldCode, newCode = "fn answer<'a>() -> u8 { 41 }\n", "fn answer<'a>() -> u8 { 43 }\n"
	const newModule = "\n#[cfg(test)]\nmod more {}\n"
	weakened := strings.Replace(rustTests, "42", "43", 1)
	for name, c := range map[string]struct{ now, want string }{
		"unchanged":     {newCode + rustTests, newCode + rustTests},
		"weakened":      {newCode + weakened, newCode + rustTests},
		"code after it": {weakened + newCode, rustTests + newCode},
		"removed":       {newCode, newCode + "\n" + rustTests + "\n"},
		"a new module":  {newCode + rustTests + newModule, newCode + rustTests + newModule},
		"commented out": {"/*\n#[cfg(test)]\nmod tests {}\n*/", "/*\n#[cfg(test)]\nmod tests {}\n*/\n" + rustTests + "\n"},
		"switched off":  {strings.Replace(rustTests, "cfg(test)", "cfg(all(test, any()))", 1), rustTests},
	} {
		if got := OriginalInlineTests(oldCode+rustTests+"\n", c.now); got != c.want {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}

func TestRustTestFunctionsGoBackToo(t *testing.T) {
	for _, opening := range []string{"#[test]\nfn t()", "#[test] #[ignore] fn t() -> Result<(), E>", "#[tokio::test(flavor = \"a\")]\nasync fn t()"} {
		got := OriginalInlineTests("fn f() { 1 }\n"+opening+" { old }", "fn f() { 2 }\n"+opening+" { new }")
		if got != "fn f() { 2 }\n"+opening+" { old }" {
			t.Errorf("%s:\n%s", opening, got)
		}
	}
}
