package network

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/sandbox"
)

const (
	// lookEvery is how often new servers are looked for while a job runs.
	lookEvery = time.Second
	// firstPicked is the lowest port that the system picks for a program that does
	// not care, as a build's daemon does not. Nobody wants to open those.
	firstPicked = 32768
)

// servers tells the user and the model where commands can be reached.
type servers struct {
	host *feature.Host

	mu     sync.Mutex
	told   []sandbox.Server // the user, and still listening
	timer  *time.Timer
	closed bool
}

// addTo adds the servers to the report on a command that is still running.
func (s *servers) addTo(result event.Result) event.Result {
	if result.Process == nil || result.Process.ExitCode != nil {
		return result
	}
	for _, server := range s.host.Launcher.Servers() {
		result.Header = strings.TrimSpace(fmt.Sprintf("%s\nlistening: port %d, which the user can open at %s", result.Header, server.Port, server.Address))
	}
	return result
}

func (s *servers) onRecord(r event.Record) {
	if finished, ok := r.(event.CallFinished); ok && finished.Result.Process != nil {
		s.look(finished.Result.Process.ExitCode == nil)
	}
}

// look tells the user of the new servers. While a command runs on, it looks again.
func (s *servers) look(running bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return
	}
	now := slices.DeleteFunc(s.host.Launcher.Servers(), func(server sandbox.Server) bool {
		return !running && server.Port >= firstPicked && !slices.Contains(s.told, server)
	})
	for _, server := range now {
		if !slices.Contains(s.told, server) && s.host.Attended() {
			_ = s.host.Say("%s", announcement(server)) // the log keeps a failure
		}
	}
	s.told = now
	if running && s.timer == nil {
		s.timer = time.AfterFunc(lookEvery, func() { s.host.Go(s.lookAgain) })
	} else if running {
		s.timer.Reset(lookEvery)
	}
}

func (s *servers) lookAgain() {
	s.look(slices.ContainsFunc(s.host.State().RunningJobs(), event.Job.IsCommand))
}

func announcement(server sandbox.Server) string {
	text := "A command is listening at http://" + server.Address
	if !strings.HasSuffix(server.Address, fmt.Sprint(":", server.Port)) {
		text += fmt.Sprintf(" (its own port, %d, is taken here)", server.Port)
	}
	return text
}

func (s *servers) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	if s.timer != nil {
		s.timer.Stop()
	}
}
