package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"
)

// A frontEnd is one of vtcode's interfaces. Its run gives the prompt, and returns when the turn is over.
type frontEnd struct {
	name string
	run  func(ctx context.Context, s *subject, name string) (outcome, error)
}

func (f frontEnd) String() string { return f.name }

func frontEnds() []frontEnd {
	return []frontEnd{{"exec", runHeadless}, {"acp", runAsEditor}, {"screen", runOnScreen}}
}

func runHeadless(ctx context.Context, s *subject, name string) (outcome, error) {
	return s.launch(ctx, name, slices.Concat(s.headless, []string{prompt})...)
}

// runOnScreen times the turn until its answer is drawn, as the user can then go on. The CPU
// time includes what follows, such as the final check.
func runOnScreen(ctx context.Context, s *subject, _ string) (o outcome, err error) {
	before := snapshot()
	t, err := s.openTerminal(ctx, slices.Concat(s.tui, []string{prompt}))
	if err != nil {
		return o, err
	}
	defer t.close()
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	if err := t.awaitEnd(ctx, time.Now().Add(s.timeout)); err != nil {
		return o, err
	}
	const quiet = 2 * time.Millisecond
	for spent := before.cpu; snapshot().cpu-spent > quiet && err == nil; err = pause(ctx, 200*time.Millisecond) {
		spent = snapshot().cpu
	}
	return outcome{start: t.start, wall: t.look().ended.Sub(t.start), cpu: snapshot().cpu - before.cpu, output: endMark}, err
}

// An editorMessage is what an editor needs of a message in the Agent Client Protocol.
type editorMessage struct {
	Method string
	Error  *struct{ Message string }
	Result struct{ SessionID string }
	Params struct {
		Update struct {
			SessionUpdate string
			Content       json.RawMessage
		}
	}
}

func runAsEditor(ctx context.Context, s *subject, _ string) (o outcome, err error) {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	cmd := s.command(ctx, s.path, slices.Concat([]string{"acp"}, s.tui)...)
	stdin, stdinErr := cmd.StdinPipe()
	stdout, stdoutErr := cmd.StdoutPipe()
	before := snapshot()
	o.start = time.Now()
	if err := cmp.Or(stdinErr, stdoutErr, cmd.Start()); err != nil {
		return o, err
	}
	messages := json.NewDecoder(stdout)
	ask := func(method, params string) (sessionID string, err error) {
		fmt.Fprintf(stdin, `{"jsonrpc":"2.0","id":%q,"method":%[1]q,"params":%s}`+"\n", method, params)
		for {
			var m editorMessage
			switch err := messages.Decode(&m); {
			case err != nil:
				return "", fmt.Errorf("%s: %w", method, err)
			case m.Error != nil:
				return "", errors.New(m.Error.Message)
			case m.Method == "":
				return m.Result.SessionID, nil
			case m.Params.Update.SessionUpdate == "agent_message_chunk":
				o.output += lenient[item](m.Params.Update.Content).Text
			}
		}
	}
	_, helloErr := ask("initialize", `{"protocolVersion":1}`)
	session, sessionErr := ask("session/new", fmt.Sprintf(`{"cwd":%s,"mcpServers":[]}`, encode(s.repo)))
	_, promptErr := ask("session/prompt", fmt.Sprintf(`{"sessionId":%q,"prompt":[{"type":"text","text":%q}]}`, session, prompt))
	o.wall = time.Since(o.start)
	closeErr := stdin.Close()
	_, drainErr := io.Copy(io.Discard, stdout)
	err = cmp.Or(helloErr, sessionErr, promptErr, closeErr, drainErr, cmd.Wait())
	killTree()
	o.cpu = snapshot().cpu - before.cpu
	return o, err
}
