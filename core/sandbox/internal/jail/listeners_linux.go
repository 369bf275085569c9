package jail

import (
	"bufio"
	"encoding/binary"
	"encoding/hex"
	"io"
	"math"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
)

// socketTables list a network's TCP sockets. The second is absent without IPv6.
func socketTables() []string { return []string{"/proc/self/net/tcp", "/proc/self/net/tcp6"} }

// A listening socket is one row of a table.
type listening struct {
	netip.AddrPort
	inode uint64
}

// hostListeners returns the sockets that listen in vtcode's own network.
func hostListeners() (found []listening) {
	for _, path := range socketTables() {
		if table, err := os.Open(path); err == nil {
			found = append(found, readListeners(table)...)
			table.Close()
		}
	}
	return found
}

// readListeners reads a table from its start. The kernel lists the listening
// sockets first, so the many others are never read.
func readListeners(table io.ReaderAt) []listening {
	const listenState = "0A"
	return readSockets(table, func(state string) bool { return state == listenState })
}

// readSockets reads a table for as long as the rows' states are wanted.
func readSockets(table io.ReaderAt, wanted func(state string) bool) (found []listening) {
	const localColumn, stateColumn, inodeColumn = 1, 3, 9
	rows := bufio.NewScanner(io.NewSectionReader(table, 0, math.MaxInt64))
	for rows.Scan(); rows.Scan(); {
		columns := strings.Fields(rows.Text())
		if len(columns) <= inodeColumn || !wanted(columns[stateColumn]) {
			break
		}
		inode, _ := strconv.ParseUint(columns[inodeColumn], 10, 64)
		found = append(found, listening{parseTableAddress(columns[localColumn]), inode})
	}
	return found
}

// parseTableAddress reads ADDRESS:PORT in hex, where each four bytes of the
// address are printed as a number of this machine's.
func parseTableAddress(text string) netip.AddrPort {
	host, port, _ := strings.Cut(text, ":")
	raw, _ := hex.DecodeString(host)
	for i := 0; i+4 <= len(raw); i += 4 {
		binary.NativeEndian.PutUint32(raw[i:], binary.BigEndian.Uint32(raw[i:]))
	}
	addr, _ := netip.AddrFromSlice(raw)
	number, _ := strconv.ParseUint(port, 16, 16)
	return netip.AddrPortFrom(addr.Unmap(), uint16(number))
}

// serving returns those of the sockets that might take a connection to an address.
func serving(sockets []listening, to netip.AddrPort) []listening {
	return slices.DeleteFunc(slices.Clone(sockets), func(l listening) bool {
		anyAddress := l.Addr().IsUnspecified() && (l.Addr().Is6() || to.Addr().Is4())
		return l.Port() != to.Port() || l.Addr() != to.Addr() && !anyAddress
	})
}

// reachable returns an address, with loopback in place of the unspecified one.
func reachable(address netip.AddrPort) netip.AddrPort {
	switch address.Addr() {
	case netip.IPv4Unspecified():
		return netip.AddrPortFrom(localhost(), address.Port())
	case netip.IPv6Unspecified():
		return netip.AddrPortFrom(netip.IPv6Loopback(), address.Port())
	}
	return address
}

func localhost() netip.Addr { return netip.AddrFrom4([4]byte{127, 0, 0, 1}) }
