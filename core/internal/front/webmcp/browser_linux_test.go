package webmcp_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
)

var screenshot = flag.String("screenshot", "", "save a PNG `file` of the example page")

// A browser is a headless Chromium with one tab. It takes the DevTools protocol
// on two pipes, as JSON messages that each end in a NUL.
type browser struct {
	*testing.T
	commands *os.File
	replies  *bufio.Reader
	tab      string
	lastID   int
}

func newBrowser(t *testing.T, chromium string) *browser {
	theirCommands, commands, err := os.Pipe()
	replies, theirReplies, err2 := os.Pipe()
	testtree.Must(t, errors.Join(err, err2))
	// In the namespace the user is root, as whom Chromium needs --no-sandbox.
	cmd := exec.Command(chromium, "--headless", "--no-sandbox", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--remote-debugging-pipe", "--window-size=1200,1000", "--user-data-dir="+os.Getenv("HOME")+"/profile")
	cmd.ExtraFiles = []*os.File{theirCommands, theirReplies}
	testtree.Must(t, errors.Join(cmd.Start(), theirCommands.Close(), theirReplies.Close()))
	t.Cleanup(func() { _, _, _ = commands.Close(), cmd.Wait(), replies.Close() })
	b := &browser{T: t, commands: commands, replies: bufio.NewReader(replies)}
	target := b.call("Target.createTarget", fields{"url": "about:blank"}).TargetID
	b.tab = b.call("Target.attachToTarget", fields{"targetId": target, "flatten": true}).SessionID
	b.call("Page.enable", nil)
	return b
}

type message struct {
	ID     int
	Method string
	Error  json.RawMessage
	Result result
}

type result struct {
	TargetID, SessionID string
	Data                []byte
	ExceptionDetails    json.RawMessage
}

func (b *browser) next() (m message) {
	data, err := b.replies.ReadBytes(0)
	testtree.Must(b, err)
	testtree.Must(b, json.Unmarshal(data[:len(data)-1], &m))
	return m
}

func (b *browser) call(method string, params fields) result {
	b.Helper()
	b.lastID++
	command := fields{"id": b.lastID, "method": method, "params": params}
	if b.tab != "" {
		command["sessionId"] = b.tab
	}
	data, _ := json.Marshal(command)
	_, err := b.commands.Write(append(data, 0))
	testtree.Must(b, err)
	m := b.next()
	for m.ID != b.lastID {
		m = b.next()
	}
	if m.Error != nil || m.Result.ExceptionDetails != nil {
		b.Fatalf("%s %v: %s%s", method, params, m.Error, m.Result.ExceptionDetails)
	}
	return m.Result
}

// run runs a script in the page, with args as JSON in place of its verbs.
func (b *browser) run(script string, args ...any) {
	b.Helper()
	for i, arg := range args {
		args[i], _ = json.Marshal(arg)
	}
	b.call("Runtime.evaluate", fields{"expression": fmt.Sprintf(script, args...), "awaitPromise": true})
}

// waitFor returns once an element shows a text.
func (b *browser) waitFor(id, text string) {
	b.Helper()
	b.run(`new Promise((resolve, reject) => {
		const shown = e => e?.tagName === "TEXTAREA" ? e.value : e?.textContent;
		const look = () => shown(document.getElementById(%s))?.includes(%s) && resolve();
		new MutationObserver(look).observe(document, {subtree: true, childList: true, characterData: true, attributes: true});
		setTimeout(() => reject(new Error(document.body.innerText)), 120000);
		look();
	})`, id, text)
}

func (b *browser) fill(id, value string) {
	b.Helper()
	b.run(`for (const type of ["input", "change"]) Object.assign(document.getElementById(%s), {value: %s}).dispatchEvent(new Event(type))`, id, value)
}

func (b *browser) click(id string) { b.run(`document.getElementById(%s).click()`, id) }

func (b *browser) pair(origin string, i invitation) {
	b.call("Page.navigate", fields{"url": origin})
	b.waitFor("origin", origin)
	b.fill("url", i.url)
	b.fill("code", i.code)
	b.click("pair")
}

func (b *browser) open(path string) {
	b.Helper()
	b.waitFor("files", path)
	b.fill("files", path)
	b.waitFor("path", path)
}

func exampleSite(t *testing.T) string {
	site := httptest.NewServer(http.FileServer(http.Dir("../../../../examples/webmcp")))
	t.Cleanup(site.Close)
	return site.URL
}

func TestExamplePageWorksInABrowser(t *testing.T) {
	chromium := testenv.StrictProgram(t, "chromium")
	if !testenv.Offline(t, "-screenshot="+*screenshot) {
		return
	}
	site, stranger := exampleSite(t), exampleSite(t)

	const hostile = `<img src=x onerror="window.harmed=1">`
	const name, content = hostile + ".txt", "</textarea><script>window.harmed=1</script>\n" + hostile + "\nvalue = 41\n"
	change, _ := json.Marshal(fields{"path": name, "old_string": "41", "new_string": "42"})
	u := newTerminal(t, testtree.Tree{name: content, "README.md": "", "src/main.go": "", ".env": ""},
		agenttest.Call("edit_file", string(change)), agenttest.Say("It is 42 now. "+hostile))
	invited, b := u.invite(site), newBrowser(t, chromium)

	b.pair(stranger, invited)
	b.waitFor("error", "refused")

	b.pair(site, invited)
	b.waitFor("status", "Paired.")
	b.open(name)
	b.run(`if (document.getElementById("content").value !== %s) throw "the file is not shown as it is"`, content)
	edited := strings.Replace(content, "41", "42", 1)
	b.fill("content", edited)
	b.click("propose")
	b.waitFor("diff", hostile+"-value = 41+value = 42")
	b.fill("prompt", "Make this change")
	b.click("ask")
	b.waitFor("events", "permission.requested")
	u.submit(core.Answer{CallID: shown[event.ApprovalRequested](u).CallID, Decision: event.AllowOnce})
	b.waitFor("events", "It is 42 now. "+hostile)
	b.waitFor("events", "turn.completed")
	b.run(`if (window.harmed || document.querySelectorAll("img, script").length > 1) throw "text became markup"`)
	if got := files(t, u.options)[name]; got != edited || !strings.Contains(u.model.Requests()[0].LastUserText(), "+value = 42") {
		t.Errorf("the file holds %q, and the model was sent %+v", got, u.model.Requests()[0])
	}
	if *screenshot != "" {
		testtree.Must(t, os.WriteFile(*screenshot, b.call("Page.captureScreenshot", nil).Data, 0o600))
	}

	_, err := u.Close()
	testtree.Must(t, err)
	b.waitFor("error", "ended the pairing")
}

func TestExamplePageKeepsDraftsPromptsAndErrors(t *testing.T) {
	chromium := testenv.StrictProgram(t, "chromium")
	if !testenv.Offline(t) {
		return
	}
	site, began := exampleSite(t), make(chan struct{})
	u := newTerminal(t, testtree.Tree{"a.txt": "one\r\n", "b.txt": "two\n"},
		agenttest.Call("exec_command", `{"cmd": "cat b.txt"}`), hold(began))
	b := newBrowser(t, chromium)
	b.pair(site, u.invite(site))
	b.waitFor("status", "Paired.")

	b.fill("code", "WRON-GONE")
	b.click("pair")
	b.waitFor("error", "no code is open")

	b.open("a.txt")
	b.fill("content", "a draft\n")
	b.open("b.txt")
	b.open("a.txt")
	b.waitFor("content", "a draft")
	b.click("propose")
	b.waitFor("diff", "+a draft")
	b.fill("content", "one\n")
	for _, prompt := range []string{"first", "second", "third"} {
		b.fill("prompt", prompt)
		b.click("ask")
		b.waitFor("turns", prompt)
	}
	<-began
	b.waitFor("events", "cat b.txt\ntwo")
	if told := u.model.Requests()[0].LastUserText(); strings.Contains(told, "a draft") {
		t.Errorf("an edit that was undone was sent: %s", told)
	}

	testtree.Must(t, os.WriteFile(filepath.Join(u.options.Workspace, "a.txt"), []byte("changed\n"), 0o600))
	b.run(`for (const button of [...document.querySelectorAll("#turns button")].reverse()) button.click()`)
	b.waitFor("error", "The turn did not complete")
	b.waitFor("content", "changed")
	if u.idle(); len(u.model.Requests()) != 2 {
		t.Errorf("a cancelled prompt was sent: %d requests", len(u.model.Requests()))
	}
}

func TestExamplePageAppliesChecksAndReverts(t *testing.T) {
	chromium := testenv.StrictProgram(t, "chromium")
	if !testenv.Offline(t) {
		return
	}
	site, o := exampleSite(t), fullAuto(t, testtree.Tree{"value": "41\r\n"})
	o.Origins = []string{site}
	invitations, _ := serve(t, o)
	b := newBrowser(t, chromium)
	b.pair(site, <-invitations)
	b.open("value")
	b.fill("content", "42\n")
	b.click("propose")
	b.waitFor("diff", "+42")
	b.click("apply")
	b.waitFor("status", "Applied.")
	if got := files(t, o.Options)["value"]; got != "42\r\n" {
		t.Errorf("the file holds %q", got)
	}

	b.fill("command", "cat value absent")
	b.click("check")
	b.waitFor("status", "failed with exit code 1")
	b.waitFor("output", "42")
	b.fill("command", "sleep 600")
	b.click("check")
	b.click("stop")
	b.waitFor("status", "did not finish")

	b.click("revert")
	b.waitFor("content", "41")
	if got := files(t, o.Options)["value"]; got != "41\r\n" {
		t.Errorf("the file holds %q", got)
	}
}
