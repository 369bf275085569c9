package proxy

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/vtcode-go/vtcode/core/internal/system/crash"
	"github.com/vtcode-go/vtcode/core/internal/system/hosts"
)

// The numbers of RFC 1928.
const (
	socksVersion    = 5
	oldSocksVersion = 4

	noAuthentication   = 0
	noAcceptableMethod = 0xff
	connectCommand     = 1

	ipv4Address = 1
	domainName  = 3
	ipv6Address = 4

	succeeded          = 0
	generalFailure     = 1
	notAllowed         = 2
	hostUnreachable    = 4
	unsupportedCommand = 7
	unsupportedAddress = 8
)

// oldSocksRejection is how SOCKS4 says no.
const oldSocksRejection = "\x00\x5b\x00\x00\x00\x00\x00\x00"

// serveSocks serves a client whose first byte, its version, has been read.
func (p *Proxy) serveSocks(ctx context.Context, client net.Conn, version byte) {
	defer client.Close()
	reply := func(code byte) {
		_, _ = client.Write([]byte{socksVersion, code, 0, ipv4Address, 0, 0, 0, 0, 0, 0})
	}
	if version != socksVersion {
		_, _ = io.WriteString(client, oldSocksRejection)
		return
	}
	if methods, err := readCounted(client); err != nil || !slices.Contains(methods, noAuthentication) {
		_, _ = client.Write([]byte{socksVersion, noAcceptableMethod})
		return
	}
	_, _ = client.Write([]byte{socksVersion, noAuthentication})
	to, code := readSocksRequest(client)
	if code != succeeded {
		reply(code)
		return
	}
	_ = client.SetReadDeadline(time.Time{})
	server, err := p.dialWhileConnected(ctx, client, to)
	if _, refused := errors.AsType[refusal](err); refused {
		reply(notAllowed)
	} else if err != nil {
		reply(hostUnreachable)
	} else {
		defer server.Close()
		reply(succeeded)
		join(ctx, client, server)
	}
}

// dialWhileConnected is [Proxy.Dial] that gives up if the client does, so that
// nobody is asked about a connection that has gone.
func (p *Proxy) dialWhileConnected(ctx context.Context, client net.Conn, to hosts.Target) (net.Conn, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	early, size := make([]byte, 1), 0
	var watching sync.WaitGroup
	watching.Go(func() {
		defer crash.Recover(ctx)
		if size, _ = client.Read(early); size == 0 {
			cancel()
		}
	})
	server, err := p.Dial(ctx, to)
	_ = client.SetReadDeadline(time.Now())
	watching.Wait()
	_ = client.SetReadDeadline(time.Time{})
	if err == nil && size > 0 {
		_, _ = server.Write(early) // the copying that follows meets the same failure
	}
	return server, err
}

// readSocksRequest returns the target of a request, or the code to refuse it with.
func readSocksRequest(r io.Reader) (hosts.Target, byte) {
	var head struct{ Version, Command, Reserved, AddressType byte }
	if err := binary.Read(r, binary.BigEndian, &head); err != nil || head.Version != socksVersion {
		return hosts.Target{}, generalFailure
	}
	var host []byte
	var err error
	switch head.AddressType {
	case ipv4Address:
		host, err = readAddress(r, net.IPv4len)
	case ipv6Address:
		host, err = readAddress(r, net.IPv6len)
	case domainName:
		host, err = readCounted(r)
	default:
		return hosts.Target{}, unsupportedAddress
	}
	var port uint16
	if err != nil || binary.Read(r, binary.BigEndian, &port) != nil {
		return hosts.Target{}, generalFailure
	}
	if head.Command != connectCommand {
		return hosts.Target{}, unsupportedCommand
	}
	to, err := hosts.ParseTarget(net.JoinHostPort(string(host), strconv.Itoa(int(port))))
	if err != nil {
		return hosts.Target{}, generalFailure
	}
	return to, succeeded
}

// readAddress reads a binary address and returns it as text.
func readAddress(r io.Reader, size int) ([]byte, error) {
	raw := make([]byte, size)
	_, err := io.ReadFull(r, raw)
	addr, _ := netip.AddrFromSlice(raw)
	return addr.AppendTo(nil), err
}

// readCounted reads a byte, and then that many more.
func readCounted(r io.Reader) ([]byte, error) {
	var count [1]byte
	if _, err := io.ReadFull(r, count[:]); err != nil {
		return nil, err
	}
	data := make([]byte, count[0])
	_, err := io.ReadFull(r, data)
	return data, err
}
