package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/internal/feature"
)

// StatusLine runs the command of a status line, whose settings need not be
// saved yet, and returns its first line.
func StatusLine(ctx context.Context, h *feature.Host, settings config.StatusLine) (string, error) {
	env := h.Env()
	info := env.Model.Info()
	if settings.Command == "" {
		return "", errors.New("ui.status_line.command is not set")
	}
	var input struct {
		Cwd   string `json:"cwd"`
		Model struct {
			ID string `json:"id"`
		} `json:"model"`
		Runtime struct {
			Effort string `json:"reasoning_effort"`
		} `json:"runtime"`
		Git     Repo   `json:"git"`
		Version string `json:"version"`
	}
	input.Cwd, input.Model.ID, input.Runtime.Effort = env.Sources.Workspace, info.Model, info.Effort
	input.Git, input.Version = RepoOf(ctx, h), env.Options.Version
	encoded, _ := json.Marshal(input) // strings always encode

	ctx, cancel := context.WithTimeout(ctx, time.Duration(settings.CommandTimeoutMS)*time.Millisecond)
	defer cancel()
	out, err := h.UserCommand(ctx, settings.Command, string(encoded)+"\n")
	line, _, _ := strings.Cut(out, "\n")
	return strings.TrimSuffix(line, "\r"), err
}
