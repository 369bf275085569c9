package verify

import (
	"cmp"
	"context"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/toolchain"
)

const (
	// nameRule is that of the notice which asks the model to name the suite.
	nameRule = "name_the_suite"
	// suiteLabel starts the line in which it answers.
	suiteLabel = "suite:"
)

// naming folds what the model answered when it was asked to name the suite.
type naming struct {
	asked bool
	// listening lasts from the question to the end of its turn.
	listening bool
	command   string
	// answer is the reply that came before the question.
	answer string
}

// Observe implements [event.Observer].
func (n *naming) Observe(record event.Record) {
	switch r := record.(type) {
	case event.SessionEnded:
		n.asked = n.command != ""
	case event.Notice:
		if r.Rule == nameRule {
			n.asked, n.listening = true, true
		}
	case event.TurnEnded:
		n.listening = false
	case event.CallAdmitted:
		if n.listening && r.Effect.Class == event.Verifier && !event.IsCheckCall(r.CallID) {
			n.command = r.Effect.Command // a model that runs a test command has named it
		}
	case event.Reply:
		if !n.listening {
			n.answer = r.Text()
		} else if command, _ := cutSuiteLine(r.Text()); command != "" {
			n.command = command
		}
	}
}

// cutSuiteLine returns the command that a reply names, and the rest of the reply.
func cutSuiteLine(reply string) (command, rest string) {
	const markup = " \t\r\n*`>"
	for line := range strings.Lines(reply) {
		bare := strings.TrimLeft(line, markup)
		if len(bare) < len(suiteLabel) || !strings.EqualFold(bare[:len(suiteLabel)], suiteLabel) {
			rest += line
			continue
		}
		command = strings.TrimRight(strings.TrimLeft(bare[len(suiteLabel):], markup), " \t\r\n`")
	}
	if strings.EqualFold(command, "none") {
		command = ""
	}
	return command, strings.TrimSpace(rest)
}

// finalAnswer returns a reply without the line that names the suite. If that was
// all of it, the answer is the reply before.
func (w *work) finalAnswer(reply string) string {
	if !w.naming.listening {
		return reply
	}
	_, rest := cutSuiteLine(reply)
	return cmp.Or(rest, w.naming.answer)
}

// judgeWithoutSuite judges a target with signs of tests, none of whose candidates
// could run them. It falls back on the command that the model has named.
func (c *check) judgeWithoutSuite(ctx context.Context, t target, skipped []result) result {
	found := result{outcome: event.Unverified, reason: "there are tests, and vtcode knows no command that runs them"}
	if len(skipped) > 0 {
		found = skipped[0]
	}
	if _, userChose := c.userSuite(); userChose {
		return found
	}
	found.reason += c.namingAdvice()
	command := c.work.naming.command
	if command == "" {
		found.needsSuite = true
		return found
	}

	suite := c.suiteOf(command, "chosen by the model")
	named := result{outcome: event.Unverified, command: command, source: suite.Source}
	run, err := c.runSuite(ctx, suite)
	if err != nil {
		return named.cutShort(err)
	}
	named.output = run.output
	switch verdict, _ := c.read(t, suite, run); verdict {
	case toolchain.Failed:
		return c.judgeNamed(ctx, suite, c.judgeFailure(ctx, t, suite, run, named))
	case toolchain.Passed:
		return c.judgeNamed(ctx, suite, c.judgePass(ctx, t, suite, named))
	}
	return found
}

// namingAdvice ends a reason with the way for a person to name the suite.
func (c *check) namingAdvice() string {
	if _, userChose := c.userSuite(); userChose {
		return ""
	}
	if c.Unattended {
		return "; --verify COMMAND names the suite"
	}
	return "; /verify COMMAND names the suite"
}
