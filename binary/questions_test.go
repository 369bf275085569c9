//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTerminalAsksForTrustOnceAndKeepsToTheAnswer(t *testing.T) {
	p := newPane(t)
	p.enter(launch)
	p.choose("Do you trust this folder?", "Down", "Down", "Enter")
	p.sees(idle)
	p.leave()

	p.model("write", "notes.md", `one\n`)
	p.enter(launch)
	p.sees(idle)
	p.enter("write the notes")
	p.sees("notes.md", "Enter chooses")
	if p.read("notes.md") != "" {
		t.Error("the file was written unasked")
	}
}

func TestTerminalAsksBeforeTheAutoAgentAndAFoldersOwnSettings(t *testing.T) {
	p := newPane(t)
	p.check(os.WriteFile(filepath.Join(p.dir, "vtcode.toml"), []byte(`agent.default_model = "gemini"`), 0o600))
	const auto = `clear; vtcode --sandbox off --full-auto; echo "status $?"`
	p.enter(auto)
	p.choose("Apply this folder's own settings?", "Enter")
	p.choose("Allow auto mode", "Enter")
	p.sees("status 130")

	p.enter(auto)
	p.choose("Apply this folder's own settings?", "Down", "Enter")
	p.choose("Allow auto mode", "Down", "Enter")
	p.sees(idle, "vtcode auto", "gemini")
	p.leave()

	p.model("say", "Trusted.")
	p.enter(`clear; for t in deny ""; do VTCODE_TRUST_WORKSPACE=$t vtcode exec --quiet --sandbox off --full-auto go; printf "[$?]\n"; done`)
	p.sees("[1]\nTrusted.\n[0]")
}

func TestTerminalExplainsAFoldersSettingsAndRemembersNever(t *testing.T) {
	p := newPane(t)
	const settings = `permissions.allow = ["exec_command(make *)"]
mcp.providers = [{name = "db", command = "serve", env = {MODE = "${MODE}"}}]
hooks.lifecycle.pre_tool_use = [{hooks = [{command = "./audit.sh"}]}]
`
	p.check(os.WriteFile(filepath.Join(p.dir, "vtcode.toml"), []byte(settings), 0o600))
	p.visit("vtcode", "shop/vtcode.toml wants to:", `Allow this without asking: "exec_command(make *)"`,
		"Start the MCP server db outside the sandbox: serve, with env", "$MODE", "on pre tool use: ./audit.sh")
	p.choose("Apply this folder's own settings?", "3", "Enter")
	p.sees(idle)
	p.leave()
	p.visit("vtcode", idle)
}

func TestTerminalHidesAKeyAndAsksBeforeAReset(t *testing.T) {
	p := newPane(t)
	p.enter("vtcode secret add groq")
	p.sees("Key for groq:")
	p.enter("gsk-0123456789")
	p.sees("Saved the key", "!gsk-")
	for _, step := range [][2]string{{"", "nothing was changed"}, {"y", "Emptied"}} {
		p.enter("clear; vtcode config reset")
		p.sees("[y/N]", "!nothing was changed")
		p.enter(step[0])
		if p.sees(step[1]); (p.read(userFile) == "") != (step[0] == "y") {
			t.Errorf("after %q the file holds %q", step[0], p.read(userFile))
		}
	}
}

func TestTerminalFollowsItsSettingsAndTracesItsStart(t *testing.T) {
	p := newPane(t)
	p.visit(`VISUAL=false VTCODE_STARTUP_TRACE=1 vtcode -c ui.mouse=false -c 'tools.editor.preferred_editor=echo edited >' 2>../trace`, idle)
	if mouse := p.tmux("display", "-p", "#{mouse_any_flag}"); mouse != "0\n" {
		t.Error("the mouse was taken")
	}
	p.enter("/update")
	p.sees("Not updated: no release repository")
	p.enter("/update stay")
	p.sees("No newer release")
	p.press("C-g")
	p.sees("› edited")
	if trace := p.read("../trace"); !strings.Contains(trace, "first_ui_render") {
		t.Errorf("traced %q", trace)
	}
}

func TestTerminalSignsAnEditorInAndApprovesClaudesHooks(t *testing.T) {
	p := newPane(t)
	p.enter(`clear; SCRIPTED_KEY= vtcode acp --login`)
	p.sees("Key for scripted:")
	p.enter(testKey)
	p.sees("Saved the key for scripted")

	p.check(os.Mkdir(filepath.Join(p.dir, ".claude"), 0o700))
	p.check(os.WriteFile(filepath.Join(p.dir, ".claude", "settings.json"), []byte(`{"hooks": {"Stop": [{"hooks": [{"command": "true"}]}]}}`), 0o600))
	p.enter(`clear; VTCODE_TRUST_WORKSPACE=full-auto vtcode --sandbox off; echo "status $?"`)
	p.choose("Apply these settings from Claude Code and Codex?", "Down", "Enter")
	p.sees(idle)
	p.enter("/status")
	p.sees("stop: true (.claude/settings.json)")
	p.leave()
}
