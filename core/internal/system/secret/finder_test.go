package secret

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
)

// The samples are put together here, so that no scanner takes this file for a leak.
var (
	token, otherToken = "ghp_" + strings.Repeat("a1B2", 9), "AKIA" + strings.Repeat("Q7", 8)
	keyLine           = strings.Repeat("Mx9+", 16)
	keyEnd            = "c2hvcnQ="
	privateKey        = "-----BEGIN RSA " + "PRIVATE KEY-----\n" + keyLine + "\n" + keyEnd + "\n-----END RSA " + "PRIVATE KEY-----\n"
)

// workspace returns a repository with one commit, and then some other files.
func workspace(t *testing.T, committed, others map[string]string) string {
	dir := t.TempDir()
	write(t, dir, committed)
	setup := exec.Command(testenv.Program(t, "sh"), "-c", "git init -q && git add -A && git -c user.name=a -c user.email=a@example.test commit -qm a --allow-empty")
	if setup.Dir, setup.Env = dir, []string{"PATH=" + os.Getenv("PATH")}; setup.Run() != nil {
		t.Fatal("no repository was made")
	}
	write(t, dir, others)
	return dir
}

func write(t *testing.T, dir string, files map[string]string) {
	for name, text := range files {
		path := filepath.Join(dir, name)
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(text), 0o644) != nil {
			t.Fatal("cannot write " + path)
		}
	}
}

func TestOnlyTheSecretValuesOfADotenvAreMasked(t *testing.T) {
	const m = Marker
	lines := [][2]string{
		{"DATABASE_URL=postgres://u:dummyPW123@h/db", "DATABASE_URL=postgres://u:" + m + "@h/db"},
		{"REDIS_URL=redis://:short@h", "REDIS_URL=redis://:" + m + "@h"},
		{"export API_KEY='abcd efgh 1234' # live", "export API_KEY='" + m + "' # live"},
		{"DB_PASSWORD=hunter2", "DB_PASSWORD=" + m},
		{`smtp_pass="pw"`, "smtp_pass=" + m},
		{"PEPPER=" + strings.Repeat("0f3a", 10), "PEPPER=" + m},
		{"MINE=" + token, "MINE=" + m},
		{"PORT=3000"}, {"NODE_ENV=development"}, {"API_URL=https://api.example.test/v1"}, {"USE_AUTH=true"}, {"EMPTY_TOKEN="},
		{"OTHER_TOKEN=${SOME_OTHER_VALUE}"}, {"SECRET_KEY=change-me-please"},
	}
	for _, form := range []struct{ start, end string }{{"", "\n"}, {"\ufeff", "\r\n"}, {"\n\n", "  \n"}} {
		var text strings.Builder
		for _, line := range lines {
			text.WriteString(line[0] + form.end)
		}
		dir := workspace(t, map[string]string{".env.example": "SECRET_KEY=change-me-please\n"}, map[string]string{".env.local": form.start + text.String()})
		mask := NewMask(NewFinder(dir, os.Environ()).Read(t.Context(), "")...)
		for _, line := range append(lines, [2]string{"login failed with dummyPW123", "login failed with " + m}, [2]string{"a short hunter2"}) {
			if line[1] == "" {
				line[1] = line[0]
			}
			if got := mask.Hide(line[0]); got != line[1] {
				t.Errorf("with %q: %s became %s", form, line[0], got)
			}
		}
	}
}

func TestFilesAreFoundWhereverTheyAreAndWhenTheyChange(t *testing.T) {
	elsewhere := t.TempDir()
	write(t, elsewhere, map[string]string{"app/.env": "TOKEN=elsewhere-1"})
	dir := workspace(t, map[string]string{".env": "TOKEN=committed-1\n"}, map[string]string{
		".env": "TOKEN=committed-1\nPASSWORD=modified-1\n", "apps/web/.env.production": "TOKEN=nested-123", "certs/a.pem": privateKey,
	})
	f := NewFinder(dir, os.Environ())
	read := func(written string, want ...string) {
		t.Helper()
		if got := f.Read(t.Context(), written); strings.Join(got, " ") != strings.Join(want, " ") {
			t.Errorf("found %q, want %q", got, want)
		}
	}
	read("", "modified-1")
	f.Walk(t.Context())
	read("", "nested-123", keyLine, keyEnd)
	read("")
	f.Follow("cat ~/app/.env*", dir, elsewhere)
	read("", "elsewhere-1")
	write(t, dir, map[string]string{".env.test": "A_TOKEN=by-the-model-1\nB_TOKEN=generated-1"})
	read("echo A_TOKEN=by-the-model-1 >.env.test", "generated-1")
}

func TestATokenIsASecretUnlessItIsCommittedOrTheModelsOwn(t *testing.T) {
	fixture, own := "glpat-"+strings.Repeat("x9Y", 7), "sk-proj-"+strings.Repeat("Ab3", 9)
	f := NewFinder(workspace(t, map[string]string{"a_test.go": `t := "` + fixture + `"`}, nil), os.Environ())
	f.Trust("write " + own)
	got := f.Inspect(t.Context(), strings.Join([]string{fixture, own, `{"a":"` + token + `"}`, otherToken + "."}, "\n"))
	if strings.Join(got, " ") != token+" "+otherToken {
		t.Errorf("found %q", got)
	}
}

func TestAPrivateKeyIsFoundHoweverItIsShown(t *testing.T) {
	head, tail, _ := strings.Cut(privateKey, keyLine)
	for _, text := range []string{
		privateKey, strings.ReplaceAll(privateKey, "\n", "\r\n"), strings.ReplaceAll(privateKey, "\n", `\n`),
		strings.ReplaceAll(privateKey, "\n", "\n   2\t"), head + keyLine, keyLine + tail,
	} {
		if got := NewMask(Scan(text)...).Hide(text); strings.Contains(got, "Mx9+") || strings.Contains(got, keyEnd) || !strings.Contains(got, "PRIVATE KEY") {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestOrdinaryTextHoldsNoToken(t *testing.T) {
	for _, text := range []string{
		"npm_config_registry npm_package_dependencies_base64 hf_hub_download sk-learn-is-a-library-for-python3",
		"task-0123456789abcdef0123 disk-0123456789abcdef0123", "AKIA" + "IOSFODNN7EXAMPLE", "ghp_" + strings.Repeat("x", 36),
		`if strings.HasPrefix(s, "-----BEGIN ` + `PRIVATE KEY-----") { return parseTheKey(s) }`,
		"-----BEGIN CERTIFICATE-----\n" + keyLine + "\n-----END CERTIFICATE----- has no PRIVATE KEY",
	} {
		if got := Scan(text); got != nil {
			t.Errorf("in %q it found %q", text, got)
		}
	}
}

func FuzzScanFindsOnlyWhatIsThere(f *testing.F) {
	f.Add(privateKey + token)
	f.Fuzz(func(t *testing.T, text string) {
		for _, key := range Scan(text) {
			if !strings.Contains(text, key) {
				t.Errorf("%q is not in %q", key, text)
			}
		}
	})
}
