package permissions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/settings"
	"github.com/vtcode-go/vtcode/core/internal/setup"
	"github.com/vtcode-go/vtcode/core/internal/system/trust"
)

const withdrawUsage = "/permissions withdraw takes a number or a rule from this list, or settings, trust or all."

// command is /permissions.
func (g *Guard) command(_ context.Context, argument string) error {
	h := g.host
	verb, what, _ := strings.Cut(argument, " ")
	if argument != "" {
		what = strings.TrimSpace(what)
		if verb != "withdraw" || what == "" {
			return errors.New("type /permissions, or /permissions withdraw WHAT")
		}
		if err := g.withdraw(what); err != nil {
			return err
		}
	}
	env := h.Env()
	saved, err := trust.Load(env.Sources.Dirs, env.Sources.Workspace)
	if err != nil {
		return err
	}
	lines := describe(saved, saved.Approved != "" || env.Config.HasApprovedForeign())
	if env.Options.Getenv(setup.TrustVariable) != "" {
		lines = append(lines, setup.TrustVariable+" sets the trust of this run: "+string(env.Trust.Level))
	}
	if argument != "" {
		lines = append([]string{"Withdrawn, with all that you had allowed for this session."}, lines...)
	}
	return h.Say("%s\n%s /status lists the rules of your settings.", strings.Join(lines, "\n"), withdrawUsage)
}

func describe(saved trust.Record, settingsApproved bool) []string {
	lines := []string{"trust     " + cmp.Or(string(saved.Level), "not given"), "settings  none approved"}
	if settingsApproved {
		lines[1] = "settings  approved"
	}
	for i, rule := range saved.Allow {
		lines = append(lines, fmt.Sprintf("%-9d allow %s", i+1, rule))
	}
	for i, host := range saved.Hosts {
		lines = append(lines, fmt.Sprintf("%-9d host %s", len(saved.Allow)+i+1, host))
	}
	return lines
}

// withdraw takes effect at once. The session's own approvals go too, since each
// saved rule is also one of those.
func (g *Guard) withdraw(what string) error {
	sources := g.host.Env().Sources
	found := false
	if err := trust.Update(sources.Dirs, sources.Workspace, func(r *trust.Record) { found = remove(r, what) }); err != nil {
		return err
	}
	if !found {
		return fmt.Errorf("nothing saved is called %.100q; /permissions lists what is", what)
	}
	var err error
	if what == "settings" || what == "all" {
		err = config.WithdrawForeign(sources)
	}
	g.host.Record(event.ApprovalsWithdrawn{})
	settings.Reload(g.host)
	return err
}

func remove(r *trust.Record, what string) (found bool) {
	switch what {
	case "all":
		r.Level, r.Approved, r.Refused, r.Allow, r.Hosts = trust.Unset, "", "", nil, nil
		return true
	case "trust":
		r.Level = trust.Unset
		return true
	case "settings":
		r.Approved, r.Refused = "", ""
		return true
	}
	all := slices.Concat(r.Allow, r.Hosts)
	if n, err := strconv.Atoi(what); err == nil && 1 <= n && n <= len(all) {
		what = all[n-1]
	}
	named := func(item string) bool { return item == what }
	r.Allow, r.Hosts = slices.DeleteFunc(r.Allow, named), slices.DeleteFunc(r.Hosts, named)
	return slices.Contains(all, what)
}
