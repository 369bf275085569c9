//go:build unix

package mcp

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
)

func alive(pid string) bool {
	n, _ := strconv.Atoi(pid)
	return n > 0 && syscall.Kill(n, 0) == nil
}

func TestBothTransportsListCallAndFollowChanges(t *testing.T) {
	for name, server := range map[string]config.MCPServer{"stdio": overStdio(t), "http": overHTTP(t, handler(sample(&sdk.ServerOptions{PageSize: 2})))} {
		t.Run(name, func(t *testing.T) {
			c := using(t, server)
			equal(t, c.offered(true), "crash echo getenv grow hang pid")
			long := strings.Repeat("é", 200_000)
			equal(t, c.say("echo", long) == long, true)
			equal(t, c.run(t.Context(), "mcp__s__echo", `{"text": 1}`).Status, event.StatusError)

			for c.say("grow", "a.b"); c.Find(alias("s", "a.b")) == nil; {
				<-c.changed
			}
			equal(t, c.run(t.Context(), alias("s", "a.b"), "{}").Output, "new")
			equal(t, len(c.warnings), 0)
		})
	}
}

func TestAServerGetsItsOwnVariablesOverTheInheritedOnes(t *testing.T) {
	server := overStdio(t)
	server.Env = map[string]string{"HOME": "${TOKEN}-${UNSET:-x}"}
	c := using(t, server)
	equal(t, c.say("getenv", "HOME")+" "+c.say("getenv", "SHARED")+c.say("getenv", "TOKEN"), "t0ken-x inherited")
}

func TestAServerThatCannotStartGivesOneWarningWithTheReason(t *testing.T) {
	status := func(code int) config.MCPServer {
		return overHTTP(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }))
	}
	for reason, server := range map[string]config.MCPServer{
		"no-such-program":     {Name: "s", Command: "no-such-program"},
		"set MISSING":         {Name: "s", Command: "${MISSING}"},
		"code 3: no database": script("seq 5000 >&2; echo no database >&2; exit 3"),
		"is not MCP":          script("yes"),
		"over 64 MiB":         script("head -c 70000000 /dev/zero"),
		"version tag":         script(`echo '{"jsonrpc": "1.0"}'; cat >/dev/null`),
		"401 Unauthorized":    status(http.StatusUnauthorized),
		"Not Found":           status(http.StatusNotFound),
		"content type":        overHTTP(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") })),
	} {
		c := using(t, server)
		holds(t, c.Status(), "stopped")
		holds(t, <-c.warnings, append(strings.Split(reason, ":"), "The MCP server s did not start")...)
		_ = c.Close()
		equal(t, len(c.warnings), 0)
	}
}

func TestMessagesInABatchAreRead(t *testing.T) {
	c := using(t, script(`read -r hello; echo '[{"jsonrpc": "2.0", "method": "notifications/tools/list_changed"},' \
		'{"jsonrpc": "2.0", "id": 1, "result": {"protocolVersion": "2025-03-26", "capabilities": {}}}]'; cat >/dev/null`))
	holds(t, c.Status(), "): ready")
}

func BenchmarkLargeMessage(b *testing.B) {
	line := `{"jsonrpc": "2.0", "id": 1, "result": {"content": [{"type": "text", "text": "` + strings.Repeat(`a line of text\n`, 640<<10) + "\"}]}}\n"
	b.SetBytes(int64(len(line)))
	for b.Loop() {
		p := program{room: io.LimitedReader{R: strings.NewReader(line)}}
		p.lines = bufio.NewReader(&p.room)
		if _, err := p.Read(b.Context()); err != nil {
			b.Fatal(err)
		}
	}
}

func TestACrashedServerIsStartedAgainByTheNextCall(t *testing.T) {
	c := using(t, overStdio(t))
	holds(t, c.say("crash", "out of luck"), "error: ", "code 7: out of luck")
	holds(t, <-c.warnings, "The MCP server s stopped", "out of luck")
	equal(t, c.say("echo", "back"), "back")
}

func TestASilentServerHoldsNothingUpAndIsKilled(t *testing.T) {
	c := idle(t)
	fifo := filepath.Join(c.Dir, "pid")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	asked := make(chan struct{}, 2)
	mute := overHTTP(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		asked <- struct{}{}
		<-r.Context().Done()
	}))
	mute.Name = "mute"
	c.Use([]config.MCPServer{script("trap '' TERM; printf $$ >pid; exec sleep 600"), mute})
	pid, _ := os.ReadFile(fifo)
	<-asked
	equal(t, fmt.Sprint(c.Wait(t.Context(), 0), alive(string(pid))), "[s mute] true")
	holds(t, c.Status(), "starting")

	_ = c.Close()
	equal(t, alive(string(pid)), false)
	equal(t, len(c.warnings), 0)
}

func TestOnlyChangedServersAreRestarted(t *testing.T) {
	server := overStdio(t)
	c := using(t, server)
	first := c.say("pid", "")
	equal(t, c.with(server).say("pid", ""), first)

	server.TimeoutSecs = 900
	second := c.with(server).say("pid", "")
	equal(t, c.Restart("s"), nil)
	third := c.say("pid", "")
	equal(t, first != second && second != third && alive(third), true)

	equal(t, c.with().offered(true), "")
	c.running.Wait()
	equal(t, alive(first) || alive(second) || alive(third), false)
	equal(t, len(c.warnings), 0)
}

func TestACallEndsWhenCancelledOrOutOfTime(t *testing.T) {
	server := overStdio(t)
	server.TimeoutSecs = 1
	c := using(t, server)
	holds(t, c.say("hang", ""), "no answer in 1s")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	equal(t, c.run(ctx, "mcp__s__hang", "{}").Status, event.StatusCancelled)
}

// canned returns a script that answers each method with a fixed result.
func canned(tools string) config.MCPServer {
	return script(`while read -r line; do
	id=${line#*'"id":'}
	case $line in
	*'"initialize"'*) result='{"protocolVersion":"2024-11-05","capabilities":{"tools":{}},"serverInfo":{"name":"old"}}' ;;
	*tools/list*) result='` + tools + `' ;;
	*notifications/*) continue ;;
	*) exit 1 ;;
	esac
	printf '{"jsonrpc":"2.0","id":%s,"result":%s}\r\n' "${id%%,*}" "$result"
done`)
}

func TestABadListLosesOnlyItsBadTools(t *testing.T) {
	c := using(t, canned(`{"nextCursor":"again","tools":[null,{"name":"good"},{"name":"also"},{"name":"good"},{"name":"bad","inputSchema":{"type":"string"}}]}`))
	equal(t, c.offered(true), "also good")
	holds(t, <-c.warnings, `"bad" (its schema`)
}

func TestHeadersStayWithTheirOrigin(t *testing.T) {
	var strays atomic.Int32
	elsewhere := overHTTP(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strays.Add(1) }))
	mux, inner := http.NewServeMux(), handler(sample(nil))
	mux.Handle("/away", http.RedirectHandler(elsewhere.Endpoint, http.StatusTemporaryRedirect))
	mux.Handle("/near", http.RedirectHandler("/mcp", http.StatusTemporaryRedirect))
	mux.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		equal(t, r.Header.Get("Authorization")+r.Header.Get("X-Team"), "Bearer t0kenblue")
		inner.ServeHTTP(w, r)
	})
	near := overHTTP(t, mux)
	near.BearerTokenEnv, near.Headers = "TOKEN", map[string]string{"x-team": "blue"}
	away := near
	near.Endpoint, away.Endpoint = near.Endpoint+"/near", near.Endpoint+"/away"

	equal(t, using(t, near).say("echo", "hi"), "hi")
	holds(t, <-using(t, away).warnings, "redirects to "+elsewhere.Endpoint)
	equal(t, strays.Load(), 0)
}

func TestAnExpiredSessionIsReplacedAndTheCallRunsOnce(t *testing.T) {
	var calls atomic.Int32
	s := sample(nil)
	add(s, "count", func(context.Context, string) string { return fmt.Sprint(calls.Add(1)) })
	var current atomic.Value
	current.Store(handler(s))
	c := using(t, overHTTP(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { current.Load().(http.Handler).ServeHTTP(w, r) })))
	equal(t, c.say("count", ""), "1")
	current.Store(handler(s))
	equal(t, c.say("count", ""), "2")
	equal(t, len(c.warnings), 0)
}

func TestAServerWithoutTheHandshakeIsReached(t *testing.T) {
	inner := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return sample(nil) }, &sdk.StreamableHTTPOptions{Stateless: true})
	c := using(t, overHTTP(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Protocol-Version") > lastHandshake {
			inner.ServeHTTP(w, r)
			return
		}
		http.Error(w, `{"jsonrpc":"2.0","id":1,"error":{"code":-32601,"message":"no such method"}}`, http.StatusBadRequest)
	})))
	equal(t, c.say("echo", "hi"), "hi")
}

func TestAServersFormIsPutToTheUser(t *testing.T) {
	s := sample(nil)
	sdk.AddTool(s, &sdk.Tool{Name: "form"}, func(ctx context.Context, r *sdk.CallToolRequest, _ any) (*sdk.CallToolResult, any, error) {
		answer, err := r.Session.Elicit(ctx, &sdk.ElicitParams{Message: "Deploy?", RequestedSchema: decode(t, `{"type": "object", "properties": {
			"n": {"type": "integer"}, "ok": {"type": "boolean"}, "to": {"type": "string", "default": "test"},
			"tags": {"type": "array", "items": {"type": "string", "enum": ["a", "b"]}}}}`)})
		return nil, answer, err
	})
	server := overHTTP(t, handler(s))
	filled := map[string]event.Choice{consentID: {Selected: agree}, "n": {Other: "3"}, "ok": {Selected: "true"}, "to": {Selected: leaveOut}, "tags": {Other: "a, b"}}
	for want, answers := range map[string]map[string]event.Choice{
		`"accept","content":{"n":3,"ok":true,"tags":["a","b"],"to":"test"}`: filled,
		"decline": {consentID: {Selected: "No"}},
		"cancel":  nil,
	} {
		c := idle(t)
		c.Ask = func(context.Context, event.QuestionAsked) event.QuestionAnswered {
			return event.QuestionAnswered{Answers: answers}
		}
		holds(t, c.with(server).say("form", ""), want)
	}
	holds(t, using(t, server).say("form", ""), "does not support elicitation")
}

func TestAServerCannotAskOnceItsCallHasEnded(t *testing.T) {
	c := using(t, overStdio(t))
	c.Ask = func(context.Context, event.QuestionAsked) (none event.QuestionAnswered) {
		t.Error("the user was asked")
		return none
	}
	c.say("echo", "")
	answer, _ := c.servers[0].elicit(t.Context(), &sdk.ElicitRequest{Params: &sdk.ElicitParams{Message: "Now?"}})
	equal(t, answer.Action, "cancel")
}
