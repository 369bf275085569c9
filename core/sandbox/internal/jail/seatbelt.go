package jail

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// seatbeltBase allows what ordinary programs need. Services that would act for a
// command, such as the keychain and launching applications, stay denied.
//
// Listening is allowed on every address, since "localhost" does not match the
// IPv6 form of 127.0.0.1 that Java binds. Programs check certificates through trustd.
const seatbeltBase = `(version 1)
(deny default)
(allow process-fork process-exec)
(allow signal process-info* (target same-sandbox))
(allow file-read* sysctl-read user-preference-read pseudo-tty ipc-posix-sem ipc-posix-shm)
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo" "com.apple.system.opendirectoryd.membership" "com.apple.bsd.dirhelper"))
(allow mach-lookup (global-name "com.apple.PowerManagement.control" "com.apple.trustd.agent"))
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow sysctl-write (sysctl-name "kern.grade_cputype"))
(allow system-socket (socket-domain AF_UNIX))
(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "localhost:*"))
(allow network-bind network-inbound (local unix-socket (subpath (param "TEMP"))))
(allow network-outbound (remote unix-socket (subpath (param "TEMP"))))
(allow file-write-data file-ioctl (literal "/dev/null" "/dev/zero" "/dev/tty" "/dev/ptmx") (subpath "/dev/fd") (regex #"^/dev/ttys[0-9]+$"))
(deny file-read-data (regex #"^/dev/r?disk"))
`

const seatbeltNetwork = `(allow system-socket)
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup (global-name "com.apple.networkd" "com.apple.SystemConfiguration.configd" "com.apple.SystemConfiguration.DNSConfiguration"))
`

// Seatbelt returns the arguments that make macOS's sandbox-exec enforce a plan.
// Paths are passed as parameters, so none can be taken for part of the profile.
// The last statement that matches wins, which suits the order of the rules.
func Seatbelt(plan Plan) []string {
	args := []string{"-DTEMP=" + plan.Temp}
	var profile strings.Builder
	profile.WriteString(seatbeltBase)
	if plan.Network {
		profile.WriteString(seatbeltNetwork)
	}
	for _, port := range plan.closedPorts {
		fmt.Fprintf(&profile, "(deny network-outbound (remote ip \"localhost:%d\"))\n", port)
	}
	for i, rule := range plan.Rules {
		statements := "(allow file-read* (subpath @))\n(deny file-write* (subpath @))\n"
		if rule.Access == Hide {
			statements = "(deny file-read* file-write* (subpath @))\n"
		} else if rule.Access.Writable() {
			statements = "(allow file-write* (subpath @))\n(deny file-write-unlink (literal @))\n"
		}
		args = append(args, fmt.Sprintf("-DP%d=%s", i, rule.Path))
		profile.WriteString(strings.ReplaceAll(statements, "@", fmt.Sprintf(`(param "P%d")`, i)))
	}
	return append(args, "-p", profile.String())
}

// listeningPorts reads the output of macOS's "netstat -an -p tcp".
func listeningPorts(netstat string) (ports []uint16) {
	const localColumn, stateColumn = 3, 5
	for line := range strings.Lines(netstat) {
		columns := strings.Fields(line)
		if len(columns) <= stateColumn || columns[stateColumn] != "LISTEN" {
			continue
		}
		local := columns[localColumn]
		if port, err := strconv.ParseUint(local[strings.LastIndex(local, ".")+1:], 10, 16); err == nil {
			ports = append(ports, uint16(port))
		}
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}
