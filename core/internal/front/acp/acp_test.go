package acp

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coder/acp-go-sdk"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vtcode-go/vtcode/core/agenttest"
)

const done, cancelled = acp.StopReasonEndTurn, acp.StopReasonCancelled

func (e *editor) write(name, content string) {
	e.must(os.WriteFile(filepath.Join(e.Workspace, name), []byte(content), 0o600))
}

func (e *editor) has(name string) bool {
	_, err := os.Stat(filepath.Join(e.Workspace, name))
	return err == nil
}

func TestATaskIsShownWithItsCallsDiffAndReceipt(t *testing.T) {
	e := newEditor(t, "think|Look first.|+|say|Reading it.|+|read|a.md", "edit|a.md|41|42|+|run|exit 3", "say|It is 42 now.").picks("once", "once")
	e.write("a.md", "value\n41\n")
	e.say("fix it", done)
	e.sees(`available_commands_update`, `^agent_thought: Look first.$`, `^agent_message: Reading it.$`,
		`"kind":"read","locations":\[{"path":"WORK/a.md"}\],"rawInput":{"path":"a.md"}`, `"completed"`,
		`"options".*"newText":"value\\n42\\n","oldText":"value\\n41\\n","path":"WORK/a.md".*"kind":"edit"`,
		`"newText":"value\\n42\\n".*"line":1.*"completed"`, `"kind":"execute".*"title":"exit 3"`, `exit_code: 3.*"failed"`,
		`^agent_message: It is 42 now.$`, `^agent_message: Changed a.md`)
}

func TestAnUntrustedWorkspaceAsksAndItsSettingsStayInert(t *testing.T) {
	for name, answer := range map[string]func(*editor){
		"denied":         func(e *editor) { e.picks("deny") },
		"unknown option": func(e *editor) { e.picks("yes") },
		"broken editor": func(e *editor) {
			e.answer = func(context.Context, acp.RequestPermissionRequest) (string, error) { return "", errors.New("no") }
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := newEditor(t, "write|a.md|text", "say|Very well.")
			e.write("vtcode.toml", "permissions.allow = ['write_file']\n")
			answer(e)
			if modes := e.open().Modes.AvailableModes; len(modes) != 2 {
				t.Errorf("modes %v", modes)
			}
			e.say("write", done)
			e.sees(`Warning: .*ignored until you approve`, `"options"`, `"failed"`, `Very well`)
			_, err := e.conn.SetSessionMode(t.Context(), acp.SetSessionModeRequest{SessionId: e.id, ModeId: "auto"})
			if e.refused(err, codeInvalidParams, "full-auto trust"); e.has("a.md") {
				t.Error("the file was written")
			}
		})
	}
}

func TestACancelEndsTheTurnAndNotTheSession(t *testing.T) {
	for name, answer := range map[string]func(context.Context, *editor){
		"as the answer": func(context.Context, *editor) {},
		"in place of one": func(ctx context.Context, e *editor) {
			_ = e.conn.Cancel(ctx, acp.CancelNotification{SessionId: e.id})
			<-ctx.Done() // the request is withdrawn
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := newEditor(t, "write|a.md|text", "say|Still here.")
			e.answer = func(ctx context.Context, _ acp.RequestPermissionRequest) (string, error) {
				answer(ctx, e)
				return "", nil
			}
			e.say("write", cancelled)
			e.sees(`"failed"`)
			e.say("again", done)
			e.sees(`^agent_message: Still here.$`)
		})
	}
}

func TestASubagentsCallEndsWithItsApproval(t *testing.T) {
	e := newEditor(t, `call|agent|{"action":"spawn","message":"x"}`, "write|a.md|x", "write|b.md|x", "say|Child.", "say|Done.").picks("once", "deny")
	e.say("go", done)
	e.sees(`"options"`, `"status":"completed","toolCallId":"agent_1/`, `"options"`, `"status":"failed","toolCallId":"agent_1/`)
}

func TestCancellingABackgroundSubagentsRequestRefusesIt(t *testing.T) {
	e := newEditor(t)
	idle, told := make(chan struct{}), make(chan string, 1)
	e.answer = func(context.Context, acp.RequestPermissionRequest) (string, error) { <-idle; return "", nil }
	e.model.Add(agenttest.Call("agent", `{"action": "spawn", "message": "child", "background": true}`))
	e.model.Add(agenttest.Reply{Forever: true, Compute: func(r agenttest.Request) agenttest.Reply {
		if !strings.HasSuffix(r.Messages[0].Text, "child") {
			return agenttest.Say("Started.")
		} else if len(r.Messages) == 1 {
			return agenttest.Call("write_file", `{"path": "a.md", "content": "x"}`)
		}
		told <- r.Messages[len(r.Messages)-1].Text
		return agenttest.Say("Very well.")
	}})
	e.say("go", done)
	close(idle)
	if result := <-told; e.has("a.md") {
		t.Errorf("the file was written: %s", result)
	}
}

func TestOneSessionWorksWhileAnotherWaits(t *testing.T) {
	e := newEditor(t)
	waiting, stopped := make(chan struct{}), make(chan acp.StopReason, 1)
	e.model.Add(agenttest.Reply{Hook: func(ctx context.Context) { close(waiting); <-ctx.Done() }}, agenttest.Say("Second."))
	first := e.open().SessionId
	go func() {
		r, _ := e.conn.Prompt(t.Context(), acp.PromptRequest{SessionId: first, Prompt: []acp.ContentBlock{acp.TextBlock("one")}})
		stopped <- r.StopReason
	}()
	<-waiting
	e.open()
	e.say("two", done)
	e.sees(`Second`)
	_, err := e.conn.CloseSession(t.Context(), acp.CloseSessionRequest{SessionId: first})
	e.must(err)
	e.id = first
	if reason := <-stopped; reason != cancelled || strings.Contains(e.transcript(), "Second") {
		t.Errorf("the first stopped with %q after:%s", reason, e.transcript())
	}
	_, err = e.send(acp.TextBlock("three"))
	e.refused(err, codeNotFound, "not open")
}

func TestALoadedSessionReplaysWhatWasNotRewound(t *testing.T) {
	e := newEditor(t, "write|a.md|text", "say|One.", "say|Two.", "say|Three.").trusted()
	e.say("first", done)
	e.say("second", done)
	e.answer = func(_ context.Context, r acp.RequestPermissionRequest) (string, error) {
		for _, o := range r.Options {
			if strings.Contains(strings.ToLower(o.Name), "conversation") {
				return string(o.OptionId), nil
			}
		}
		return "0", nil
	}
	e.say("/rewind", done)
	e.stop()

	list, err := e.start().conn.ListSessions(t.Context(), acp.ListSessionsRequest{Cwd: &e.Workspace})
	if e.must(err); len(list.Sessions) != 1 || list.Sessions[0].SessionId != e.id {
		t.Fatalf("listed %+v", list)
	}
	for _, id := range []acp.SessionId{"", "latest", "../x", e.id[:len(e.id)-1]} {
		_, err = e.conn.LoadSession(t.Context(), acp.LoadSessionRequest{Cwd: e.Workspace, SessionId: id})
		e.refused(err, codeNotFound, "")
	}
	for range 2 {
		_, err = e.conn.LoadSession(t.Context(), acp.LoadSessionRequest{Cwd: e.Workspace, SessionId: e.id})
		e.must(err)
	}
	e.sees(`^user_message: first$`, `"newText":"text"`, `^agent_message: One.$`, `^user_message: first$`)
	if strings.Contains(e.transcript(), "Two.") {
		t.Errorf("a rewound turn was replayed:%s", e.transcript())
	}
	if _, again, _ := strings.Cut(e.transcript(), "One."); strings.Count(again, "usage_update") != 1 {
		t.Errorf("only the last usage is worth replaying:%s", e.transcript())
	}
	if e.say("third", done); !strings.Contains(e.model.Requests()[3].Messages[0].Text, "first") {
		t.Error("the model was not sent the history")
	}
}

func TestAPromptCarriesResourcesAndImages(t *testing.T) {
	e := newEditor(t, "say|Seen.")
	var picture bytes.Buffer
	e.must(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))))
	e.write(".env", "A=b")
	_, err := e.send(acp.TextBlock("!compare"), acp.ResourceLinkBlock("a b", "file://"+e.Workspace+"/a%20b.md"), acp.TextBlock(" with "),
		acp.ResourceBlock(acp.EmbeddedResourceResource{TextResourceContents: &acp.TextResourceContents{Uri: "file://" + e.Workspace + "/c.md#L2", Text: "see @.env"}}),
		acp.ImageBlock(base64.StdEncoding.EncodeToString(picture.Bytes()), "image/jpeg"))
	e.must(err)
	got := e.model.Requests()[0].Messages[0]
	if !strings.HasPrefix(got.Text, "!compare a b.md with c.md#L2\n\n<file path=\"c.md#L2\">\nsee @.env\n</file>") || len(got.Images) != 1 || got.Images[0].MediaType != "image/png" {
		t.Errorf("the model was sent %+v", got)
	}
	for problem, block := range map[string]acp.ContentBlock{
		"base64": acp.ImageBlock("?", "image/png"), "image": acp.ImageBlock("dGV4dA==", "image/png"), "only text": acp.AudioBlock("", "audio/wav"),
		"empty": acp.TextBlock(" "), "no command": acp.TextBlock("/nothing"), "own control": acp.TextBlock("/Exit now"),
	} {
		_, err := e.send(block)
		e.refused(err, codeInvalidParams, problem)
	}
	e.say("/status", done)
	e.sees("^agent_message: ```\nSession +" + string(e.id))
}

func TestAnApprovedPlanIsImplementedInTheSamePrompt(t *testing.T) {
	const plan = `say|Here.\n<proposed_plan>\n# Notes\n## Summary\nAdd a file.\n## Implementation Steps\n` +
		`1. Write them -> files: [a.md] -> verify: [cat a.md]\n## Test Cases and Validation\nRead it.\n## Assumptions and Defaults\nEnglish.\n</proposed_plan>`
	e := newEditor(t, plan, plan, `write|a.md|text|+|call|task_tracker|{"action":"update","index_path":"1","status":"completed"}`, "say|Written.").trusted().picks("revise", "execute")
	id := e.open().SessionId
	_, err := e.conn.SetSessionMode(t.Context(), acp.SetSessionModeRequest{SessionId: id, ModeId: "plan"})
	e.must(err)
	if e.say("notes", done); e.has("a.md") {
		t.Fatal("a plan that was sent back was implemented")
	}
	e.say("shorter", done)
	e.sees(`"currentModeId":"plan"`, `^agent_message: Here.$`, `^agent_message: # Notes`, `"switch_auto".*"kind":"switch_mode"`, `Still in plan mode`,
		`"switch_auto"`, `"currentModeId":"build"`, `"content":"Write them".*"pending"`, `"content":"Write them".*"completed"`, `Written`)
}

func TestQuestionsAreAnsweredAsFarAsTheEditorCan(t *testing.T) {
	const ask = `call|request_user_input|{"questions":[{"id":"db","header":"Store","question":"Which?","options":[{"label":"Files"},{"label":"SQL"}]},` +
		`{"id":"name","header":"Name","question":"Called?"}]}`
	for want, answer := range map[string]func(*editor){
		`{"answers":{"db":{"selected":"SQL"}}}`: func(e *editor) { e.picks("1", "skip") },
		`{"cancelled":true}`:                    func(e *editor) { e.picks("7", "skip") },
		`{"answers":{"db":{"selected":"SQL"},"name":{"other":"shop"}}}`: func(e *editor) {
			e.form = func(form acp.ElicitationSchema) map[string]acp.ElicitationContentValue {
				return map[string]acp.ElicitationContentValue{
					"1": acp.NewElicitationContentValueString(form.Properties["1"].String.OneOf[1].Const), "2_other": acp.NewElicitationContentValueString("shop"),
				}
			}
		},
	} {
		t.Run("", func(t *testing.T) {
			e := newEditor(t, ask, "say|Thanks.")
			answer(e)
			if e.say("ask", done); !strings.Contains(e.lastSent(), want) {
				t.Errorf("the model was sent %s, want %s", e.lastSent(), want)
			}
		})
	}
}

func TestTheEditorsMCPServersAreUsed(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "team"}, func(_ context.Context, r *mcp.CallToolRequest, _ any) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: r.Extra.Header.Get("X-Team")}}}, nil, nil
	})
	listener := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(listener.Close)
	e := newEditor(t, "call|mcp__My_Docs__team|{}", "say|Done.").picks("once")
	e.open(acp.McpServer{Http: &acp.McpServerHttpInline{Name: "My Docs", Url: listener.URL, Headers: []acp.HttpHeader{{Name: "X-Team", Value: `it's "ours"`}}}},
		acp.McpServer{Stdio: &acp.McpServerStdio{Name: "gone", Command: "/no/such/program", Args: []string{"a\nb"}, Env: []acp.EnvVariable{{Name: "A", Value: "b"}}}})
	for !strings.Contains(e.transcript(), "1 tool") || !strings.Contains(e.transcript(), "Warning") {
		if e.say("/mcp", done); strings.Count(e.transcript(), "Warning") > 1 {
			t.Fatal(e.transcript())
		}
	}
	if e.say("ask it", done); !strings.Contains(e.lastSent(), `it's "ours"`) {
		t.Errorf("the model was sent %s", e.lastSent())
	}
	e.sees(`Warning: .*gone`)
}

func TestWhatGoesWrongIsAnErrorThatSaysSo(t *testing.T) {
	e := newEditor(t, "status|401|bad key")
	_, err := e.send(acp.TextBlock("hi"))
	e.refused(err, codeInternal, "bad key")
	e.stop()

	e.Model = nil
	e.Overrides = append(e.Overrides, "agent.provider=anthropic")
	e.start()
	for _, c := range []struct {
		cwd, text string
		code      int
	}{{e.Workspace, "ANTHROPIC_API_KEY", codeAuthRequired}, {"work", "absolute", codeInvalidParams}, {e.Workspace + "/gone", "gone", codeInternal}} {
		_, err = e.conn.NewSession(t.Context(), acp.NewSessionRequest{Cwd: c.cwd})
		e.refused(err, c.code, c.text)
	}
}
