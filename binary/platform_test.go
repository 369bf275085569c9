package main

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestPlatform runs the scripts that need no Unix tools, and so hold on every system.
// Their project is one for Node.js. The scripts of tools/emulate set these variables:
//
//	VTCODE_TEST_BIN     a folder whose vtcode starts a build for another system
//	VTCODE_TEST_SYSTEM  that system, as GOOS names it
//	VTCODE_TEST_SHELL   on Windows, the shell to expect: PowerShell or Git Bash
//
// A script reads them through the conditions [emulated], [for-windows], [powershell] and [git-bash].
func TestPlatform(t *testing.T) {
	system := cmp.Or(os.Getenv("VTCODE_TEST_SYSTEM"), runtime.GOOS)
	variables := []string{"SYSTEM=" + system, "SHELL_NAME=" + os.Getenv("VTCODE_TEST_SHELL"), "npm_config_update_notifier=false"}
	for _, name := range []string{"PATHEXT", "ComSpec"} { // which testscript leaves out
		if value, set := os.LookupEnv(name); set {
			variables = append(variables, name+"="+value)
		}
	}
	if bin := os.Getenv("VTCODE_TEST_BIN"); bin != "" {
		variables = append(variables, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	}
	params := scriptsIn(t, "platform", variables)
	params.Condition = func(name string) (bool, error) {
		switch name {
		case "for-windows":
			return system == "windows", nil
		case "powershell":
			return os.Getenv("VTCODE_TEST_SHELL") == "PowerShell", nil
		case "git-bash":
			return os.Getenv("VTCODE_TEST_SHELL") == "Git Bash", nil
		case "emulated":
			return os.Getenv("VTCODE_TEST_BIN") != "", nil
		}
		return false, fmt.Errorf("unknown condition %q", name)
	}
	testscript.Run(t, params)
}
