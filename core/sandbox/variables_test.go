package sandbox

import (
	"strings"
	"testing"
)

func TestCredentialsAreTakenOutOfTheEnvironment(t *testing.T) {
	check := func(entry, want string) {
		if got := withhold([]string{entry}, []string{"NPM_*"}); got[0] != want {
			t.Errorf("%s became %s", entry, got[0])
		}
	}
	for _, entry := range []string{
		"GH_TOKEN=x", "AWS_SECRET_ACCESS_KEY=/abc+d", "PGPASSWORD=x", "MYSQL_PWD=x", "npm_config__authToken=x", "TF_TOKEN_app_terraform_io=x",
		"SSHPASS=x", "GITHUB_TOKENS=x", "SLACK_WEBHOOK_URL=https://h.example/x", "SECRET_KEY_BASE=x",
		"OP_SESSION_me=x", "MINE=ghp_" + strings.Repeat("a1", 18), "DB=Host=a;Password=b", "GIT_CONFIG_VALUE_0=AUTHORIZATION: basic x",
	} {
		check(entry, entry[:strings.Index(entry, "=")+1])
	}
	for _, entry := range []string{
		"NPM_TOKEN=x", "PWD=/gone", "OLDPWD=/gone", "PATH=/bin", "GIT_AUTHOR_NAME=a", "GIT_CONFIG_KEY_0=a.b", "MAX_TOKENS=9", "KEYMAP=us",
		"JWT_EXPIRES_IN=3600", "PASSWORD_MIN_LENGTH=8", "AUTH_MODE=mock", "AUTH_URL=https://a.example", "SSL_KEY_FILE=certs/a.pem",
		"USE_AUTH=true", "TOKEN_FILE=" + t.TempDir(), "GOPROXY=https://example.com/@v",
	} {
		check(entry, entry)
	}
	check("DATABASE_URL=postgres://me:pw@db/x", "DATABASE_URL=postgres://me:redacted@db/x")
}

func TestAProxyKeepsItsPasswordOnlyWithTheNetworkOn(t *testing.T) {
	const entry = "HTTPS_PROXY=http://me:pw@proxy:3128"
	for _, network := range []bool{true, false} {
		limits := NewLimits(Config{Workspace: t.TempDir(), Network: network})
		if got := withhold([]string{entry}, limits.passEnv)[0]; (got == entry) != network {
			t.Errorf("with the network %v, it became %s", network, got)
		}
	}
}

func TestWithheldNamesOnlyWhatWasEmptied(t *testing.T) {
	env := []string{"Z_TOKEN=x", "NPM_TOKEN=x", "BLANK_TOKEN=", "A_SECRET=x", "PATH=/bin", "PADDED=abc="}
	if got := NewLimits(Config{Workspace: t.TempDir(), Env: env, PassEnv: []string{"NPM_*"}}).Withheld(); strings.Join(got, " ") != "A_SECRET Z_TOKEN" {
		t.Errorf("got %q", got)
	}
}
