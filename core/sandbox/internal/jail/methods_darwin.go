package jail

import (
	"os"
	"os/exec"
	"slices"
	"sync"
)

func methods() []Method {
	hostPorts := sync.OnceValue(func() []uint16 {
		table, _ := exec.Command("/usr/sbin/netstat", "-an", "-p", "tcp").Output()
		return listeningPorts(string(table))
	})
	// The host's own Unix sockets lie in the temp folder, so commands get one inside it.
	adapt := func(plan Plan) (_ Plan, err error) {
		if !plan.Network {
			plan.closedPorts = slices.DeleteFunc(slices.Clone(hostPorts()), plan.AllowsPort)
		}
		plan.Temp, err = privateTemp(plan.Temp)
		return plan, err
	}
	return []Method{{Name: "sandbox-exec", Nests: true, adapt: adapt, start: startSeatbelt, describe: describeSeatbelt}}
}

func play(string) error { return serve() }

func startSeatbelt(plan Plan) (*helper, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return spawn(exec.Command("/usr/bin/sandbox-exec", append(Seatbelt(plan), program, roleFlag, serverRole)...), nil)
}

func describeSeatbelt(plan Plan, _ bool) []string {
	network := []string{
		proxyLine,
		enforced + "the ports that were open on loopback at the start cannot be reached, unless they are allowed",
		missing + "a port that you open later can be reached, and other machines can connect to a server that listens on every address",
		missing + "the system's certificate service can be made to fetch an address",
	}
	if plan.Network {
		network = []string{networkLine}
	}
	return slices.Concat([]string{writesLine, nestedLine, createdLine}, network, []string{
		enforced + "no Unix socket outside the commands' temp folder can be reached, nor can the keychain",
		missing + "your terminals can be opened, and your other processes' arguments and environment may show",
		"untested: this profile has never been run on macOS",
	})
}
