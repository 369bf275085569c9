package webmcp

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
)

func (s *site) holds(want testtree.Tree) {
	s.Helper()
	if got := testtree.Read(s, s.root); !maps.Equal(got, want) {
		s.Errorf("the files are %q, want %q", got, want)
	}
}

func TestPageSeesOnlyPlainFilesThatTheRulesAllow(t *testing.T) {
	s := newSite(t, testtree.Tree{
		"src/a.go": "a", ".env.example": "", ".gitignore": "built\n", "built": "", "link": "-> src/a.go", "dir": "-> src", "dangling": "-> nowhere",
		".git/config": "", "sub/.Git/HEAD": "", ".env": "", "src/.ENV.local": "", "tls/server.key": "", ".ssh/config": "", "vault/a": "", "asked": "",
	})
	s.rules.Deny, s.rules.Ask, s.rules.Allow = []string{"read_file(vault/**)"}, []string{"read_file(asked)"}, []string{"read_file(.env)"}
	p := s.paired()
	if got := p.want("", "workspace.list_files", nil).Files; !slices.Equal(got, []string{".env.example", ".gitignore", "src/a.go"}) {
		t.Errorf("got %q", got)
	}
	for _, path := range []string{
		"", "..", "../a", "src/../src/a.go", "./src/a.go", "src/", s.root.Abs("src/a.go"), "a\x00", "a\nb", "link", "dir/a.go", "dir/new", "dangling",
		".git/config", "sub/.Git/HEAD", ".git./config", ".env", "src/.ENV.local", "tls/server.key", ".ssh/config", "vault/a", "vault/new", "asked",
		strings.Repeat("a/", 100_000) + "a",
	} {
		p.want(denied, "workspace.read_file", fields{"path": path})
		p.want(denied, "patch.propose", proposal(fields{"path": path, "content": "x"}))
	}
	s.rules.Deny = []string{"read_file"}
	p.want(denied, "workspace.list_files", nil)
	p.want(denied, "workspace.read_file", fields{"path": "src/a.go"})
}

func TestReadGivesTextAndTheDigestOfTheBytes(t *testing.T) {
	s := newSite(t, testtree.Tree{
		"abc": "abc", "bom": "\ufeffa\r\n", "wide": "\xff\xfea\x00", "latin": "caf\xe9", "keyed": "k=" + testKey,
		"binary": "\x00\x01", "huge": strings.Repeat("a", maxFileSize+1), "folder/": "",
	})
	p := s.paired()
	for path, want := range map[string]string{"bom": "a\r\n", "wide": "a", "latin": "caf\ufffd", "keyed": "k=" + secret.Marker} {
		if got := p.want("", "workspace.read_file", fields{"path": path}).Content; got != want {
			t.Errorf("%s: got %q", path, got)
		}
	}
	if got := p.want("", "workspace.read_file", fields{"path": "abc"}).Digest; got != "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad" {
		t.Errorf("got %s", got)
	}
	for path, code := range map[string]errorCode{"binary": invalid, "huge": invalid, "folder": invalid, ".": invalid, "missing": notFound} {
		p.want(code, "workspace.read_file", fields{"path": path})
	}
}

func TestApplyKeepsTheFormatAndRevertRestoresTheBytes(t *testing.T) {
	before := testtree.Tree{"dos": "\ufeffa\r\nb\r\n", "mixed": "a\r\nb\nc\r\n", "run.sh": "old"}
	s := newSite(t, before)
	testtree.Must(t, os.Chmod(s.root.Abs("run.sh"), 0o750))
	p := s.paired()
	proposed := p.want("", "patch.propose", proposal(p.edit("dos", "a\nB\n"), p.edit("mixed", ""), p.edit("run.sh", "new"), fields{"path": "made", "content": "m\n"}))
	for _, part := range []string{"--- a/dos\n+++ b/dos\n@@", "\n-b\r\n+B\r\n", "--- /dev/null\n+++ b/made\n"} {
		if !strings.Contains(proposed.Diff, part) {
			t.Errorf("%q is not in %q", part, proposed.Diff)
		}
	}
	s.holds(before)
	applied := p.want("", "patch.apply", fields{"proposal_id": proposed.ProposalID})
	s.holds(testtree.Tree{"dos": "\ufeffa\r\nB\r\n", "mixed": "", "run.sh": "new", "made": "m\n"})
	p.want(stale, "patch.apply", fields{"proposal_id": proposed.ProposalID})
	p.want("", "patch.revert", fields{"change_id": applied.ChangeID})
	s.holds(before)
	if info, err := os.Stat(s.root.Abs("run.sh")); err != nil || info.Mode().Perm() != 0o750 {
		t.Errorf("got %v, %v", info.Mode(), err)
	}
}

func TestRevertKeepsHardLinks(t *testing.T) {
	s := newSite(t, testtree.Tree{"a": "old"})
	testtree.Must(t, os.Link(s.root.Abs("a"), s.root.Abs("twin")))
	p := s.paired()
	apply := fields{"proposal_id": p.want("", "patch.propose", proposal(p.edit("a", "new"))).ProposalID}
	revert := fields{"change_id": p.want("", "patch.apply", apply).ChangeID}
	s.holds(testtree.Tree{"a": "new", "twin": "new"})
	for range 2 {
		p.want("", "patch.revert", revert)
		s.holds(testtree.Tree{"a": "old", "twin": "old"})
	}
}

func TestOneStaleFileRefusesTheWholeRequest(t *testing.T) {
	s := newSite(t, testtree.Tree{"a": "1", "b": "1"})
	p := s.paired()
	both := proposal(p.edit("a", "2"), p.edit("b", "2"))
	apply := fields{"proposal_id": p.want("", "patch.propose", both).ProposalID}

	testtree.Tree{"b": "mine"}.Write(t, s.root)
	p.want(stale, "patch.propose", both)
	p.want(stale, "patch.apply", apply)
	s.holds(testtree.Tree{"a": "1", "b": "mine"})

	testtree.Tree{"b": "1"}.Write(t, s.root)
	revert := fields{"change_id": p.want("", "patch.apply", apply).ChangeID}
	testtree.Tree{"b": "mine"}.Write(t, s.root)
	p.want(stale, "patch.revert", revert)
	s.holds(testtree.Tree{"a": "2", "b": "mine"})
}

func TestBadProposalIsRefused(t *testing.T) {
	tree := testtree.Tree{"a": "1", "empty": "", "keyed": "k=" + testKey + "\n", "vtcode.toml": "", "locked/a": "1"}
	s := newSite(t, tree)
	s.rules.Deny = []string{"edit_file(locked/**)"}
	p := s.paired()
	p.want(invalid, "patch.propose", nil)
	p.want(invalid, "patch.propose", proposal(p.edit("a", "1")))
	p.want(invalid, "patch.propose", proposal(p.edit("a", "2"), p.edit("a", "3")))
	p.want(invalid, "patch.propose", proposal(fields{"path": "a", "base_digest": digestOf("1")}))
	p.want(invalid, "patch.propose", proposal(p.edit("keyed", "k="+secret.Marker+"\nmore\n")))
	p.want(stale, "patch.propose", proposal(fields{"path": "empty", "content": "x"}))
	p.want(stale, "patch.propose", proposal(fields{"path": "gone", "content": "x", "base_digest": digestOf("")}))
	p.want(notFound, "patch.apply", fields{"proposal_id": "x"})
	p.want(notFound, "patch.revert", fields{"change_id": "x"})
	for _, path := range []string{"locked/a", "vtcode.toml"} {
		id := p.want("", "patch.propose", proposal(p.edit("a", "2"), p.edit(path, "2"))).ProposalID
		p.want(denied, "patch.apply", fields{"proposal_id": id})
	}
	s.holds(tree)
}

func TestCheckIsOneCommandWithNothingExpanded(t *testing.T) {
	s := newSite(t, nil)
	s.rules.Deny = []string{"exec_command(make deploy *)"}
	p := s.paired()
	for command, want := range map[string]string{
		`go test  ./...`: `go test ./...`, `echo "a b" $HOME * ~`: `echo 'a b' '$HOME' '*' '~'`, "echo " + testKey: "echo " + secret.Marker,
	} {
		if got := p.want("", "checks.run", fields{"command": command}).Output; got != want {
			t.Errorf("%s: ran %s", command, got)
		}
	}
	for _, command := range []string{"", "a; b", "a && b", "a | b", "a > b", "a < b", "a &", "a $(b)", "a 'b", "a\nb"} {
		p.want(invalid, "checks.run", fields{"command": command})
	}
	for _, command := range []string{"make deploy now", "env A=1 make deploy now", "sh -c 'make deploy now'"} {
		p.want(denied, "checks.run", fields{"command": command})
	}
}
