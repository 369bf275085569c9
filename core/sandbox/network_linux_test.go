package sandbox

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/net/proxy"
	"golang.org/x/sys/unix"

	"github.com/vtcode-go/vtcode/core/internal/system/hosts"
	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
)

func greet(listener net.Listener) error {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return err
		}
		_, _ = io.WriteString(conn, "hello")
		conn.Close()
	}
}

// serveGreeting prints the port that it listens on, and greets whoever comes.
func serveGreeting(address string) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	fmt.Println(listener.Addr().(*net.TCPAddr).Port)
	return greet(listener)
}

// printGreeting prints what a server says. "proxy ADDRESS" goes through the proxy.
func printGreeting(address string) error {
	var dialer proxy.Dialer = proxy.Direct
	address, proxied := strings.CutPrefix(address, "proxy ")
	if proxied {
		dialer, _ = proxy.SOCKS5("tcp", strings.TrimPrefix(os.Getenv("HTTPS_PROXY"), "http://"), nil, proxy.Direct)
	}
	conn, err := dialer.Dial("tcp", address)
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = io.Copy(os.Stdout, conn)
	return err
}

// sendUnasked sends a byte with no connect, which TCP can do too.
func sendUnasked(network, address string) error {
	kind, flags := unix.SOCK_DGRAM, 0
	if network == "tcp" {
		kind, flags = unix.SOCK_STREAM, unix.MSG_FASTOPEN
	}
	socket, err := unix.Socket(unix.AF_INET, kind, 0)
	if err != nil {
		return err
	}
	fmt.Println("opened")
	to := netip.MustParseAddrPort(address)
	return unix.Sendto(socket, []byte("x"), flags, &unix.SockaddrInet4{Addr: to.Addr().As4(), Port: int(to.Port())})
}

// sendToOwnSocket passes a datagram over loopback.
func sendToOwnSocket() error {
	socket, err := net.ListenPacket("udp4", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer socket.Close()
	if _, err = socket.WriteTo([]byte("x"), socket.LocalAddr()); err == nil {
		_, _, err = socket.ReadFrom(make([]byte, 1))
	}
	return err
}

// greeter starts a server on the host's loopback.
func greeter(t *testing.T) netip.AddrPort {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() { _ = greet(listener) }()
	return netip.MustParseAddrPort(listener.Addr().String())
}

// A listGate allows some patterns, and passes every other host to ask, if set.
type listGate struct {
	mu       sync.Mutex
	patterns []string
	ask      func(ctx context.Context) bool
}

func (g *listGate) allow(pattern string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.patterns = append(g.patterns, pattern)
}

func (g *listGate) Allows(host string, port uint16) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, text := range g.patterns {
		if pattern, _ := hosts.ParsePattern(text); pattern.Covers(hosts.Target{Host: host, Port: port}) {
			return true
		}
	}
	return false
}

func (g *listGate) Ask(ctx context.Context, _ string, _ uint16, _ string) bool {
	return g.ask != nil && g.ask(ctx)
}

// needNetwork starts the sandbox with a gate, and ends the test if its method has no
// network on this system.
func (s *scratch) needNetwork(gate Gate) *scratch {
	s.Gate = gate
	if lines := fmt.Sprint(s.sandbox().Report().Lines); !strings.Contains(lines, "vtcode's proxy") || strings.Contains(lines, "limited:") {
		testenv.Missing(s, "a sandbox with a network: "+lines)
	}
	return s
}

func TestConfinedNetworkReachesOnlyAllowedPorts(t *testing.T) {
	allowed, other := greeter(t), greeter(t)
	s := newScratch(t).needNetwork(&listGate{patterns: []string{fmt.Sprint("localhost:", allowed.Port()), "*"}})
	for _, way := range []string{"greet tcp", "greet tcp proxy"} {
		if got := s.works(probe(t, way, allowed)); got != "hello" {
			t.Errorf("%s got %q", way, got)
		}
		output, exit := s.run(probe(t, way, other) + " || true")
		if flag := fmt.Sprint("--allow-host localhost:", other.Port()); strings.Contains(output, "hello") || !strings.Contains(exit.Note, flag) {
			t.Errorf("%s to another port gave %q and %+v", way, output, exit)
		}
	}
}

func TestConfinedNetworkHoldsAConnectionUntilTheAnswer(t *testing.T) {
	for _, way := range []string{"greet tcp", "greet tcp proxy"} {
		server, asked, answer := greeter(t), make(chan bool), make(chan bool)
		s := newScratch(t).needNetwork(&listGate{ask: func(context.Context) bool {
			asked <- true
			return <-answer
		}})
		child, output := s.start(probe(t, way, server), nil)
		<-asked
		s.works("true")
		s.Gate.(*listGate).allow("localhost")
		answer <- true
		said, _ := io.ReadAll(output)
		if exit, _ := child.Wait(); string(said) != "hello" || exit.Code != 0 || exit.Note != "" {
			t.Errorf("%s gave %q and %+v", way, said, exit)
		}
	}
}

func TestConfinedNetworkWithdrawsTheQuestionOfAKilledCommand(t *testing.T) {
	asked := make(chan context.Context)
	s := newScratch(t).needNetwork(&listGate{ask: func(ctx context.Context) bool {
		asked <- ctx
		<-ctx.Done()
		return false
	}})
	for _, way := range []string{"greet tcp", "greet tcp proxy"} {
		child, _ := s.start(probe(t, way, greeter(t)), nil)
		question := <-asked
		if err := child.Signal(syscall.SIGKILL); err != nil {
			t.Fatal(err)
		}
		<-question.Done()
		_, _ = child.Wait()
	}
}

func TestConfinedNetworkHasNoWayRoundConnect(t *testing.T) {
	tcp := greeter(t)
	udp, err := net.ListenPacket("udp4", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer udp.Close()
	s := newScratch(t).needNetwork(nil)
	s.works(probe(t, "echo"))
	s.fails(probe(t, "send tcp", tcp), "")
	if output, _ := s.run(probe(t, "send udp", udp.LocalAddr())); !strings.Contains(output, "opened") {
		t.Errorf("a UDP socket could not be opened: %s", output)
	}
	// On loopback a datagram has arrived when it has been sent, so ours comes second.
	if _, err := udp.WriteTo([]byte("m"), udp.LocalAddr()); err != nil {
		t.Fatal(err)
	}
	first := make([]byte, 1)
	if _, _, err := udp.ReadFrom(first); err != nil || first[0] != 'm' {
		t.Errorf("the host received %q, %v", first, err)
	}
}

// serve starts a server in the sandbox, and returns its port and what ends it.
func (s *scratch) serve(t *testing.T, address string) (port string, stop func()) {
	child, output := s.start("exec env "+probe(t, "serve tcp", address), nil)
	port, _ = bufio.NewReader(output).ReadString('\n')
	return strings.TrimSpace(port), func() {
		_ = child.Signal(syscall.SIGKILL)
		_, _ = child.Wait()
	}
}

func greetingAt(address string) string {
	conn, err := net.Dial("tcp4", strings.Replace(address, "localhost", "127.0.0.1", 1))
	if err != nil {
		return ""
	}
	defer conn.Close()
	said, _ := io.ReadAll(conn)
	return string(said)
}

func TestConfinedNetworkServerIsReachedFromInsideAndOutside(t *testing.T) {
	s := newScratch(t).needNetwork(nil)
	s.works(probe(t, "listen tcp 127.0.0.1:0"))
	port, stop := s.serve(t, "127.0.0.1:0")
	if got := s.works(probe(t, "greet tcp 127.0.0.1:"+port)); got != "hello" {
		t.Errorf("another command got %q", got)
	}
	servers := s.box.Servers()
	if len(servers) != 1 || fmt.Sprint(servers[0].Port) != port || greetingAt(servers[0].Address) != "hello" {
		t.Fatalf("the server on port %s is listed as %+v", port, servers)
	}
	stop()
	if _, exit := s.run(probe(t, "greet tcp 127.0.0.1:"+port)); exit.Code == 0 || exit.Note != "" || s.box.Servers() != nil {
		t.Errorf("after its end a command gave %+v, and the list is %+v", exit, s.box.Servers())
	}
}

func TestConfinedNetworkPublishesAServerThatNobodyAsksAbout(t *testing.T) {
	s := newScratch(t).needNetwork(nil)
	free, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	free.Close()
	_, stop := s.serve(t, free.Addr().String())
	defer stop()
	for greetingAt(free.Addr().String()) != "hello" {
		time.Sleep(10 * time.Millisecond)
	}
}

func TestConfinedNetworkPublishesATakenPortUnderAnother(t *testing.T) {
	s, taken := newScratch(t).needNetwork(nil), listen(t, "tcp4", "127.0.0.1:0").String()
	if !s.mounts() {
		t.Skip("commands share the host's ports")
	}
	port, stop := s.serve(t, taken)
	defer stop()
	if servers := s.box.Servers(); len(servers) != 1 || servers[0].Address == "localhost:"+port || greetingAt(servers[0].Address) != "hello" {
		t.Errorf("the server on port %s is listed as %+v", port, servers)
	}
}
