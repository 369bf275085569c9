package keys

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"github.com/godbus/dbus/v5"
	system "github.com/zalando/go-keyring"
)

const (
	service = "vtcode"

	// A lookup holds up the start, whereas someone who saves or deletes a key
	// is there to answer an unlock prompt.
	readTimeout  = 5 * time.Second
	writeTimeout = time.Minute
)

var (
	errNoKeyring = errors.New("there is none")
	errSilent    = errors.New("it did not answer")
)

// A keyring is the system's secret store, behind a time limit.
type keyring struct {
	present func() bool
	read    func(service, name string) (string, error)
	write   func(service, name, key string) error
	remove  func(service, name string) error

	silent atomic.Bool // the last call timed out, so lookups do not wait again
}

func systemKeyring(getenv func(string) string) *keyring {
	return &keyring{present: func() bool { return hasKeyring(getenv) }, read: system.Get, write: system.Set, remove: system.Delete}
}

// hasKeyring reports whether there may be a keyring to ask. The D-Bus library
// reads the process's own environment, and launches a bus if that names none.
func hasKeyring(getenv func(string) string) bool {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return true
	}
	const variable = "DBUS_SESSION_BUS_ADDRESS"
	bus := getenv(variable)
	return bus != "" && !strings.HasPrefix(bus, "autolaunch:") && bus == os.Getenv(variable)
}

func (k *keyring) get(variable string) (string, error) {
	if k.silent.Load() {
		return "", errSilent
	}
	return k.call(readTimeout, func() (string, error) { return k.read(service, variable) })
}

func (k *keyring) set(variable, key string) error {
	_, err := k.call(writeTimeout, func() (string, error) { return "", k.write(service, variable, key) })
	return err
}

func (k *keyring) delete(variable string) error {
	_, err := k.call(writeTimeout, func() (string, error) { return "", k.remove(service, variable) })
	return err
}

func (k *keyring) call(timeout time.Duration, f func() (string, error)) (string, error) {
	if !k.present() {
		return "", errNoKeyring
	}
	type answer struct {
		key string
		err error
	}
	done := make(chan answer, 1)
	// The library takes no context, so a call that hangs is left behind, and
	// its panic has no session to go to.
	go func() {
		var a answer
		defer func() {
			if v := recover(); v != nil {
				a.err = fmt.Errorf("panic: %v", v)
			}
			done <- a
		}()
		a.key, a.err = f()
	}()
	select {
	case a := <-done:
		k.silent.Store(false)
		return a.key, classify(a.err)
	case <-time.After(timeout):
		k.silent.Store(true)
		return "", errSilent
	}
}

func classify(err error) error {
	reply, _ := errors.AsType[dbus.Error](err)
	switch {
	case errors.Is(err, system.ErrNotFound):
		return ErrNotSaved
	case reply.Name == "org.freedesktop.DBus.Error.ServiceUnknown", errors.Is(err, os.ErrNotExist):
		return errNoKeyring // a bus with no Secret Service, or an address left over from another login
	}
	return err
}

func keyringError(err error) error {
	return fmt.Errorf(`cannot use the system keyring (%w): start and unlock one, or set agent.credential_storage_mode to "file"`, err)
}
