// Package store keeps a session's log: an append-only file of JSON lines, and
// the feed from which the loop and the front ends read it.
package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
)

// syncDelay is the longest that a record waits to be synced to disk. It
// reaches the file at once, so only a power cut can lose it meanwhile.
const syncDelay = 2 * time.Second

// ErrClosed is returned for a record that comes after [Log.Close].
var ErrClosed = errors.New("the session has ended")

// A Log is one session's records. It is safe for concurrent use.
type Log struct {
	mu      sync.Mutex
	file    *os.File // nil for a log that lives in memory
	size    int64    // of the file
	shedAt  int64    // its size at the last shedding
	pages   index
	release func() error
	syncing *time.Timer // set while there are records to sync
	err     error       // the first failure to write
	mask    secret.Mask
	line    bytes.Buffer
	summary summaryFile
	feed

	syncMu   sync.Mutex // held throughout a checkpoint
	unsynced []string   // the folders with a new entry on the way to the file
}

// Memory returns a log that is never saved.
func Memory() *Log { return &Log{} }

// Hide masks these keys in every record from now on.
func (l *Log) Hide(keys []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.mask = secret.NewMask(append(keys, l.mask.Keys()...)...)
}

// Append writes records to the file and then delivers them.
//
// After a failure to write, this and every later call return that error, and
// nothing more reaches the file. The records are still delivered, so that the
// session can tell the user and end in order.
func (l *Log) Append(records ...event.Record) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return ErrClosed
	}
	for _, r := range records {
		e, err := l.encode(event.Entry{Seq: l.last() + 1, Parent: l.follow(r), Time: time.Now().UTC(), Record: r})
		if err == nil && l.err == nil && l.file != nil {
			err = l.write(e)
		}
		l.fail(err)
		l.add(e)
	}
	l.scheduleSync()
	return l.err
}

func (l *Log) scheduleSync() {
	if l.file != nil && l.syncing == nil {
		l.syncing = time.AfterFunc(syncDelay, func() { _ = l.Checkpoint() }) // the error is kept for the next Append
	}
}

// write adds e's line to the file, and takes it back if only part of it fits.
func (l *Log) write(e event.Entry) error {
	if n, err := l.file.Write(l.line.Bytes()); err != nil {
		if end, err := l.file.Seek(0, io.SeekEnd); err == nil && n > 0 {
			_ = l.file.Truncate(end - int64(n)) // or else the next opening ends the line
		}
		return err
	}
	l.size += int64(l.line.Len())
	l.pages.note(e.Seq, l.size)
	l.summary.observe(e)
	switch e.Record.(type) {
	case event.UserMessage, event.SessionNamed:
		l.summary.save() // at once, so that a session which is killed is still the newest, and found
	}
	return nil
}

// encode leaves the entry's line in l.line, and returns the entry as a replay
// will see it. Masking the line covers every field of every record at once.
func (l *Log) encode(e event.Entry) (event.Entry, error) {
	l.line.Reset()
	enc := json.NewEncoder(&l.line)
	enc.SetEscapeHTML(false)
	if err := e.Encode(enc); err != nil {
		return e, err
	}
	// The encoder writes \ufffd for a byte that is not UTF-8.
	if !l.mask.Finds(l.line.Bytes()) && !bytes.Contains(l.line.Bytes(), []byte(`\ufffd`)) {
		return e, nil
	}
	masked := l.mask.Hide(l.line.String())
	l.line.Reset()
	l.line.WriteString(masked)
	clean, err := event.Decode(l.line.Bytes())
	if err != nil {
		e.Record = event.Note{Warning: true, Text: "a record was withheld because it holds a key"}
		return e, err
	}
	return clean, nil
}

// AsStored returns r as the log would hold it, with keys masked and valid UTF-8.
func AsStored[R event.Record](l *Log, r R) R {
	l.mu.Lock()
	defer l.mu.Unlock()
	e, _ := l.encode(event.Entry{Seq: 1, Record: r}) // appending r meets the same error
	if stored, ok := e.Record.(R); ok {
		return stored
	}
	return r
}

// Publish delivers a record that is not stored, such as an [event.Delta].
func (l *Log) Publish(r event.Record) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch live := r.(type) {
	case event.Delta:
		live.Text = l.mask.Hide(live.Text)
		r = live
	case event.CallProgress:
		live.Tail = l.mask.Hide(live.Tail)
		r = live
	}
	l.addLive(r)
}

// Summary describes what has reached the file.
func (l *Log) Summary() Summary {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.summary.Summary
}

// Saved reports whether a turn has reached the file.
func (l *Log) Saved() bool { return l.Summary().Turns > 0 }

// Path returns the log's file, or "" if it has none.
func (l *Log) Path() string {
	if l.file == nil {
		return ""
	}
	return l.file.Name()
}

// Err returns the first failure to write or sync the file.
func (l *Log) Err() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.err
}

// Checkpoint syncs the file to disk, and the first time the way to it too.
func (l *Log) Checkpoint() error {
	l.Shed()
	l.syncMu.Lock()
	defer l.syncMu.Unlock()
	l.mu.Lock()
	file, due := l.file, l.syncing != nil
	if due {
		l.syncing.Stop()
		l.syncing = nil
		l.summary.save()
	}
	l.mu.Unlock()

	var err error
	if due {
		err = syncWith(file, l.unsynced) // without the lock, so that a slow disk stalls no reader
		l.unsynced = nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if !errors.Is(err, os.ErrClosed) {
		l.fail(err)
	}
	return l.err
}

// syncWith syncs a file and folders together, so that they share the wait for
// the disk. Only the file can fail, since many file systems cannot sync a folder.
func syncWith(file *os.File, folders []string) error {
	var syncs sync.WaitGroup
	defer syncs.Wait()
	for _, path := range folders {
		if dir, err := os.Open(path); err == nil {
			syncs.Go(func() { _ = errors.Join(dir.Sync(), dir.Close()) })
		}
	}
	return file.Sync()
}

// Close syncs and closes the file. Readers get what is left, and then end.
func (l *Log) Close() error {
	_ = l.Checkpoint() // its error is in l.err
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.file != nil && !l.closed {
		l.fail(errors.Join(l.file.Close(), l.release()))
	}
	l.closed = true
	l.wake()
	return l.err
}

func (l *Log) fail(err error) {
	if err != nil && l.err == nil {
		l.err = fmt.Errorf("cannot save the session: %w; make room or mend the state folder, then resume it", err)
	}
}
