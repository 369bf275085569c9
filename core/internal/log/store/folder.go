package store

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/vtcode-go/vtcode/core/event"
)

const (
	logName = "events.jsonl"
	// lockTimeout outlasts a process that only looks whether a session is open.
	lockTimeout = 100 * time.Millisecond
)

var (
	// ErrNoSession marks an ID that names no session.
	ErrNoSession = errors.New("this workspace has no session")
	// ErrInUse marks a session that is already open.
	ErrInUse = errors.New("is open in another vtcode")
)

func missing(id string) error {
	return fmt.Errorf(`%w %.80q; "vtcode sessions" lists them`, ErrNoSession, id)
}

// A Folder holds the sessions of one workspace, each in a folder named by its ID.
type Folder string

// NewID returns an unused session ID, which starts with the time in UTC.
func NewID() string {
	return time.Now().UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:8])
}

// Dir returns the folder of a session.
func (f Folder) Dir(id string) string { return filepath.Join(string(f), id) }

func (f Folder) logPath(id string) string { return filepath.Join(f.Dir(id), logName) }

func (f Folder) has(id string) bool {
	info, err := os.Stat(f.logPath(id))
	return err == nil && info.Mode().IsRegular() && id == filepath.Base(f.Dir(id))
}

// Find returns the ID of the one session whose ID starts with prefix.
func (f Folder) Find(prefix string) (string, error) {
	if f.has(prefix) {
		return prefix, nil
	}
	ids, err := f.ids()
	ids = slices.DeleteFunc(ids, func(id string) bool { return !strings.HasPrefix(id, prefix) || !f.has(id) })
	switch {
	case err != nil:
		return "", err
	case len(ids) == 0 || prefix == "":
		return "", missing(prefix)
	case len(ids) > 1:
		return "", fmt.Errorf("%d sessions start with %q, such as %s and %s; give more of the ID", len(ids), prefix, ids[0], ids[1])
	}
	return ids[0], nil
}

// Create starts the empty log of a new session.
func (f Folder) Create(id string) (*Log, error) {
	unsynced := []string{f.Dir(id)}
	for dir := f.Dir(id); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(dir); err == nil {
			break
		}
		unsynced = append(unsynced, filepath.Dir(dir))
	}
	if err := os.MkdirAll(f.Dir(id), 0o700); err != nil {
		return nil, fmt.Errorf("cannot create the session: %w; set XDG_STATE_HOME to a writable folder", err)
	}
	l, err := f.open(id, os.O_CREATE|os.O_EXCL)
	if err != nil {
		return nil, err
	}
	l.unsynced = unsynced
	return l, nil
}

// Open reads a saved session and makes it ready for more records. It skips
// damaged lines, such as the torn end that a crash leaves, and counts them.
func (f Folder) Open(id string) (l *Log, damaged int, err error) {
	if !f.has(id) {
		return nil, 0, missing(id)
	}
	if l, err = f.open(id, 0); err != nil {
		return nil, 0, err
	}
	r, err := f.replay(id, func(e event.Entry) {
		l.follow(e.Record)
		l.add(e)
		l.summary.observe(e)
		if len(l.held) >= maxHeldAtOpen || l.shed > 0 && len(l.held) >= 2*recent {
			l.keepRecent()
		}
	})
	if err != nil {
		return nil, 0, errors.Join(err, l.Close())
	}
	l.size, l.pages = r.size, r.pages
	if r.torn {
		_, err = l.file.WriteString("\n")
		l.size++
		l.fail(err)
	}
	return l, r.damaged, nil
}

// Fork copies a session under a new ID, which it returns. The source is only
// read, and may be open elsewhere.
func (f Folder) Fork(source string) (string, error) {
	if !f.has(source) {
		return "", missing(source)
	}
	id := NewID()
	l, err := f.Create(id)
	if err != nil {
		return "", err
	}
	out := bufio.NewWriterSize(l.file, pageSize)
	enc := json.NewEncoder(out)
	enc.SetEscapeHTML(false)
	put := func(e event.Entry) {
		l.fail(e.Encode(enc))
		l.summary.observe(e)
	}
	begun := false
	_, err = f.replay(source, func(e event.Entry) {
		if !begun {
			start, _ := e.Record.(event.SessionStarted) // unless that line is damaged
			start.Format, start.ID, start.ForkOf = event.FormatVersion, id, append(start.ForkOf, source)
			put(event.Entry{Seq: 1, Time: time.Now().UTC(), Record: start})
		}
		begun = true
		if e.Seq > 1 {
			put(e)
		}
	})
	l.fail(out.Flush())
	l.scheduleSync()
	if err := errors.Join(err, l.Close()); err != nil {
		return "", errors.Join(err, os.RemoveAll(f.Dir(id)))
	}
	return id, nil
}

// Delete removes a session's folder, unless the session is open.
func (f Folder) Delete(id string) error {
	if !f.has(id) {
		return missing(id)
	}
	lock, err := f.lock(id)
	if err != nil {
		return err
	}
	// With no log there is no session to open, so the lock can go before the rest.
	if err := errors.Join(os.Remove(f.logPath(id)), lock.Close()); err != nil {
		return err
	}
	return os.RemoveAll(f.Dir(id))
}

// Free returns an error unless the session's lock can be taken now.
func (f Folder) Free(id string) error {
	lock, err := f.lock(id)
	if err != nil {
		return err
	}
	return lock.Close()
}

func (f Folder) lock(id string) (*flock.Flock, error) {
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	lock := flock.New(filepath.Join(f.Dir(id), "lock"))
	locked, err := lock.TryLockContext(ctx, lockTimeout/10)
	if errors.Is(err, context.DeadlineExceeded) {
		locked, err = lock.TryLock() // a stalled process may not have tried at all
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot lock session %s: %w", id, err)
	case !locked:
		return nil, fmt.Errorf("session %s %w; leave that one first, or fork it", id, ErrInUse)
	}
	return lock, nil
}

func (f Folder) open(id string, flags int) (*Log, error) {
	lock, err := f.lock(id)
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(f.logPath(id), os.O_RDWR|os.O_APPEND|flags, 0o600)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the session's log: %w", err), lock.Close())
	}
	return &Log{file: file, release: lock.Close, summary: f.summaryFile(id)}, nil
}
