package proxy

import (
	"cmp"
	"fmt"
	"net/netip"
	"runtime"
	"slices"
	"strings"
)

const (
	// urlVariables name a proxy. ALL_PROXY is no SOCKS address, since some
	// clients will not start with one unless an extra package is installed.
	urlVariables = "HTTP_PROXY http_proxy HTTPS_PROXY https_proxy ALL_PROXY all_proxy " +
		"npm_config_proxy npm_config_https_proxy YARN_HTTP_PROXY YARN_HTTPS_PROXY"
	// directVariables list what is reached with no proxy: the commands' own servers.
	directVariables = "NO_PROXY no_proxy npm_config_noproxy"
	direct          = "localhost,127.0.0.1,::1,0.0.0.0"
	// quiet turns off reports and update checks, each of which would be a question.
	quiet = "DO_NOT_TRACK=1 CHECKPOINT_DISABLE=1 npm_config_update_notifier=false PIP_DISABLE_PIP_VERSION_CHECK=1 " +
		"DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=true NEXT_TELEMETRY_DISABLED=1 " +
		"NO_UPDATE_NOTIFIER=1"
	// javaVariables hold options for build tools, as Java reads none of the others.
	// JAVA_TOOL_OPTIONS would reach every program, but makes each print a line.
	javaVariables = "MAVEN_OPTS GRADLE_OPTS SBT_OPTS"
	javaOptions   = "-Dhttp.proxyHost=%[1]s -Dhttp.proxyPort=%[2]d -Dhttps.proxyHost=%[1]s -Dhttps.proxyPort=%[2]d " +
		"-Daether.connector.http.useSystemProperties=true"
)

// Variables returns env, changed so that programs use the proxy at an address.
func Variables(env []string, at netip.AddrPort) []string {
	env = slices.Clone(env)
	set := func(names string, value func(old string) string) {
		for name := range strings.FieldsSeq(names) {
			old, prefix := "", name+"="
			env = slices.DeleteFunc(env, func(entry string) bool {
				rest, found := strings.CutPrefix(entry, prefix)
				if found {
					old = rest
				}
				return found
			})
			env = append(env, prefix+value(old))
		}
	}
	set(urlVariables, func(string) string { return "http://" + at.String() })
	set(directVariables, func(string) string { return direct })
	set(javaVariables, func(old string) string {
		return strings.TrimSpace(old + " " + fmt.Sprintf(javaOptions, at.Addr(), at.Port()))
	})
	for entry := range strings.FieldsSeq(quiet) {
		name, value, _ := strings.Cut(entry, "=")
		set(name, func(old string) string { return cmp.Or(old, value) })
	}
	if runtime.GOOS == "darwin" { // whose sandbox does not know loopback in its IPv6 form
		set("JAVA_TOOL_OPTIONS", func(old string) string { return strings.TrimSpace(old + " -Djava.net.preferIPv4Stack=true") })
	}
	return env
}
