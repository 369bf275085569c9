//go:build unix

package main

import (
	"regexp"
	"strings"
	"testing"
)

// visit runs a command line, and waits for its session to show the texts.
func (p *pane) visit(line string, texts ...string) {
	p.Helper()
	p.enter(`clear; export VTCODE_TRUST_WORKSPACE=full-auto; ` + line + `; echo "status $?"`)
	p.sees(append(texts, "!status ")...)
}

// exchange sends a message, and waits until the turn has ended with the reply.
func (p *pane) exchange(message, reply string) {
	p.Helper()
	p.model("say", reply)
	p.enter(message)
	p.sees(reply, idle)
}

// leave exits the session, and returns the last command to carry on that was printed.
func (p *pane) leave(texts ...string) (command string) {
	p.Helper()
	p.enter("/exit")
	p.sees(append(texts, "status 0")...)
	for _, found := range regexp.MustCompile(`To carry on: (.*)`).FindAllStringSubmatch(p.tmux("capture-pane", "-p", "-J"), -1) {
		command = strings.TrimSpace(found[1])
	}
	return command
}

// told checks the user's messages in the last request.
func (p *pane) told(want string) {
	p.Helper()
	var messages []string
	requests := p.server.Requests()
	for i, m := range requests[len(requests)-1].Messages {
		if i%2 == 0 {
			typed, _, _ := strings.Cut(m.Text, "\n\n<vtcode>")
			messages = append(messages, typed)
		}
	}
	if got := strings.Join(messages, " "); got != want {
		p.Errorf("the model was told %q, want %q", got, want)
	}
}

func TestTerminalExitLeavesTheWayBack(t *testing.T) {
	p := newPane(t)
	p.visit("vtcode", idle)
	p.leave("!carry on")

	p.visit("vtcode", idle)
	p.exchange("one", "Alpha.")
	command := p.leave("Alpha.", "!No files changed")
	for _, line := range []string{command, strings.Replace(command[:len(command)-3], "resume ", "resume=", 1), "vtcode continue",
		"vtcode --continue", "vtcode resume --last", strings.Replace(command, "--resume", "resume", 1), strings.Replace(command, "--resume", "-r", 1)} {
		p.visit(line, "Alpha.", idle)
		if again := p.leave("!Alpha."); again != command {
			t.Errorf("%s led to %q, want %q", line, again, command)
		}
	}
	p.model("say", "Beta.")
	p.visit(command+" two", "Beta.", idle)
	p.told("one two")
}

func TestTerminalMovesBetweenSessions(t *testing.T) {
	p := newPane(t)
	p.visit("vtcode", idle)
	p.exchange("one", "Alpha.")
	p.enter("/new")
	p.sees(idle, "!Alpha.")
	p.exchange("two", "Beta.")
	p.told("two")
	p.enter("/resume")
	p.choose("Choose a session", "Enter")
	p.sees("Alpha.", idle, "!Beta.")
	p.exchange("three", "Gamma.")
	source := p.leave()

	p.visit("vtcode fork")
	p.choose("Choose a session", "Enter")
	p.sees("Gamma.", idle)
	p.exchange("four", "Delta.")
	p.told("one three four")
	if fork := p.leave(); fork == source {
		t.Errorf("the fork is its source: %s", fork)
	}
	p.visit(source, "Gamma.", idle, "!Delta.")
}

func TestTerminalRemembersOnceConfirmed(t *testing.T) {
	p := newPane(t)
	p.visit("vtcode", idle)
	p.model("say", `{"add": ["Use pnpm."]}`)
	p.enter("remember that we use pnpm")
	p.choose("Remember: Use pnpm.", "Enter")
	p.sees("Updated the memory.", idle)
	p.enter("/memory")
	p.sees("- Use pnpm.")
}

func TestTerminalResumesInItsWorktree(t *testing.T) {
	p := newPane(t)
	p.visit(`git init -q; git commit -q --allow-empty -m one; XDG_DATA_HOME="$HOME/it's" vtcode --worktree`, idle)
	p.exchange("one", "Alpha.")
	p.visit(p.leave("on branch vtcode/"), "Alpha.", idle)
	p.enter("/rename cart")
	p.sees("now named cart")
	p.leave()
	p.visit("vtcode resume cart", "Alpha.", idle)
	p.leave()
	p.visit("vtcode", idle, "!Alpha.")
	p.enter("/resume cart")
	p.sees("Alpha.", idle)
	p.exchange("two", "Beta.")
	if requests := p.server.Requests(); !requests[1].Extends(requests[0]) || !strings.Contains(requests[1].System, "it's/vtcode/worktrees") {
		t.Errorf("sent %s", requests[1].Body)
	}
}

func TestTerminalRemovesOnlyAWorktreeThatWasNeverUsed(t *testing.T) {
	p := newPane(t)
	p.visit("git init -q; git commit -q --allow-empty -m one; vtcode -w unused", idle)
	p.leave("!The work is")
	p.visit("vtcode -w touched", idle)
	p.enter("!touch mine")
	p.sees("Ran touch mine")
	p.enter("/quit")
	p.sees("on branch vtcode/touched", "status 0")
	p.enter("clear; git branch")
	p.sees("vtcode/touched", "!unused")
}
