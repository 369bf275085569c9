package core_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
)

func TestSecretsReachNeitherTheModelNorTheLog(t *testing.T) {
	token, pasted := "ghp_"+strings.Repeat("a1B2", 9), "glpat-"+strings.Repeat("x9Y", 7)
	keyLine := strings.Repeat("Mx9+", 16)
	b := newBench(t,
		shell(`cat .env apps/*/.e*; echo "$DEPLOY_TOKEN"; . ./.env; echo "${#DB_PASSWORD} characters"`),
		call("read_file", "path", "notes.txt"),
		shell("sed -n 2p certs/server.key; echo TOKEN=made-$((6*7))-later >.env.new; cat .env.new"),
		agenttest.Say("done"),
	)
	b.Env = append(b.Env, "DEPLOY_TOKEN=variable-77")
	b.write(".env", "PORT=3000\r\nDB_PASSWORD=root-secret-1\nREDIS_URL=redis://:tiny@h\n")
	b.write("apps/web/.env.local", "SESSION_SECRET='nested-secret-2'\n")
	b.write("notes.txt", "use "+token+"\n")
	b.write("certs/server.key", "-----BEGIN "+"PRIVATE KEY-----\n"+keyLine+"\n-----END "+"PRIVATE KEY-----\n")
	b.write("mine.txt", "AKIA"+strings.Repeat("Q7", 8))
	b.say("!cat mine.txt")
	b.say("why is " + pasted + " refused?")
	b.close()

	sent := fmt.Sprint(b.model.Requests())
	for _, shown := range []string{"PORT=3000", "DB_PASSWORD=[redacted key]", "13 characters"} {
		if !strings.Contains(sent, shown) {
			t.Errorf("the model was not sent %q", shown)
		}
	}
	var logs strings.Builder
	b.must(filepath.WalkDir(b.home, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".jsonl" {
			data, _ := os.ReadFile(path)
			logs.Write(data)
		}
		return err
	}))
	for _, secret := range []string{"root-secret-1", "tiny", "nested-secret-2", "variable-77", "made-42", token, pasted, keyLine, "Q7Q7"} {
		if inLog := strings.Contains(logs.String(), secret); inLog || logs.Len() == 0 || strings.Contains(sent, secret) {
			t.Errorf("%s got out (to a log: %t)", secret, inLog)
		}
	}
}

func TestATokenIsMaskedWhereverTheUserTypesIt(t *testing.T) {
	token := func(n int) string { return fmt.Sprint("ghp_", strings.Repeat("a1B2", 9), n) }
	ask := agenttest.Call("request_user_input", `{"questions": [{"id": "q", "header": "Q", "question": "Which?", "options": [{"label": "a"}, {"label": "b"}]}]}`)
	b := newBench(t, fine, shell("touch a"), ask, fine).attended().set("permissions.ask=exec_command")
	b.respond(func(r event.Record) core.Input {
		switch r := r.(type) {
		case event.ApprovalRequested:
			return core.Answer{CallID: r.CallID, Decision: event.Deny, Message: "use " + token(1)}
		case event.QuestionAsked:
			return core.Choices{ID: r.ID, Answers: map[string]event.Choice{"q": {Other: token(2)}}}
		}
		return nil
	})
	b.say("/btw is " + token(3) + " valid?")
	awaitRecord(b, func(note event.Note) bool { return note.Question != "" })
	b.say("!true " + token(4))
	b.say("go")
	_, log := b.close()

	if len(only[event.ApprovalResolved](log)) != 1 || len(only[event.QuestionAnswered](log)) != 1 {
		t.Fatalf("the answers were not given: %+v", log)
	}
	for n := 1; n <= 4; n++ {
		if strings.Contains(fmt.Sprint(b.model.Requests(), log), token(n)) {
			t.Errorf("token %d got out", n)
		}
	}
}

func TestACommandCannotWriteTheMarkerOverASecret(t *testing.T) {
	b := newBench(t,
		shell("cat >.env <<'END'\nDB_PASSWORD=[redacted key]\nPORT=1\nEND"),
		shell("echo PORT=2 >>.env"),
		agenttest.Say("done"),
	)
	b.write(".env", "DB_PASSWORD=root-secret-1\n")
	b.say("add the port")
	if got := b.read(".env"); got != "DB_PASSWORD=root-secret-1\nPORT=2\n" {
		t.Errorf(".env holds %q", got)
	}
}
