package trust

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
)

func TestRecordBelongsToOneRealPath(t *testing.T) {
	dirs, workspace := config.Dirs{State: t.TempDir()}, t.TempDir()
	link := filepath.Join(t.TempDir(), "link")
	for _, err := range []error{
		os.Symlink(workspace, link),
		Update(dirs, workspace, func(r *Record) { r.Level, r.Approved = ToolsPolicy, "digest" }),
		Update(dirs, link, func(r *Record) { r.Allow = append(r.Allow, "rule") }),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	saved := Record{Level: ToolsPolicy, Approved: "digest", Allow: []string{"rule"}}
	for path, want := range map[string]Record{workspace: saved, link: saved, filepath.Join(workspace, "sub"): {}} {
		if got, err := Load(dirs, path); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", path, got, err)
		}
	}
}

func TestUnknownLevelGrantsNothing(t *testing.T) {
	dirs, workspace := config.Dirs{State: t.TempDir()}, t.TempDir()
	if err := Update(dirs, workspace, func(r *Record) { *r = Record{Level: "total", Approved: "digest"} }); err != nil {
		t.Fatal(err)
	}
	if got, err := Load(dirs, workspace); err == nil || !reflect.DeepEqual(got, Record{}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestFromEnvTakesOnlyTwoWords(t *testing.T) {
	for value, want := range map[string]Level{"": Unset, "full-auto": FullAuto, "deny": Untrusted, "1": Unset, "tools-policy": Unset} {
		if got, err := FromEnv(value); got != want || (err != nil) != (want == Unset && value != "") {
			t.Errorf("%q gave %q, %v", value, got, err)
		}
	}
}

func TestARecordOfTheFirstReleaseOpens(t *testing.T) {
	dirs, workspace := config.Dirs{State: t.TempDir()}, t.TempDir()
	const stored = `{"version": 1, "data": {"level": "tools-policy", "approved": "9b77", "allow": ["exec_command(git tag *)"]}}`
	if err := smallfile.Write(filepath.Join(dirs.WorkspaceState(workspace), "trust.json"), []byte(stored), 0o600); err != nil {
		t.Fatal(err)
	}
	want := Record{Level: ToolsPolicy, Approved: "9b77", Allow: []string{"exec_command(git tag *)"}}
	if got, err := Load(dirs, workspace); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}
