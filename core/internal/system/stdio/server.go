package stdio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/vtcode-go/vtcode/core/internal/system/crash"
	"github.com/vtcode-go/vtcode/core/internal/system/proc"
	"github.com/vtcode-go/vtcode/core/internal/text/plain"
)

// lastWords is how many bytes of stderr say why a server has gone.
const lastWords = 1000

// A Server is a program that answers messages until its input ends.
type Server struct {
	*Program
	stdout       *io.PipeReader
	stderr       Tail
	writeTimeout time.Duration
}

// Serve starts a server. A write fails if the server does not take it within writeTimeout.
func Serve(ctx context.Context, host proc.Launcher, spec proc.Spec, writeTimeout time.Duration) (_ *Server, err error) {
	stdout, collected := io.Pipe()
	s := &Server{stdout: stdout, stderr: Tail{Size: lastWords}, writeTimeout: writeTimeout}
	if s.Program, err = Start(ctx, host, spec, collected, &s.stderr); err != nil {
		return nil, err
	}
	go func() {
		defer crash.Recover(ctx)
		<-s.Done()
		collected.Close()
	}()
	return s, nil
}

func (s *Server) Read(buf []byte) (int, error) { return s.stdout.Read(buf) }

func (s *Server) Write(message []byte) (int, error) {
	_ = s.Stdin.SetWriteDeadline(time.Now().Add(s.writeTimeout)) // a closed pipe fails the write too
	return s.Stdin.Write(message)
}

// Close ends the server's input, which asks it to exit, and reads no more.
func (s *Server) Close() error { return errors.Join(s.Stdin.Close(), s.stdout.Close()) }

// Ending waits for the server to exit, and says in one line how it did.
func (s *Server) Ending(name string) error {
	exit, err := s.Exit()
	s.Drain()
	said := plain.Line(plain.Text(s.stderr.String()))
	return cmp.Or(err, errors.New(strings.TrimSuffix(fmt.Sprintf("%s exited with code %d: %s", name, exit.Code, said), ": ")))
}
