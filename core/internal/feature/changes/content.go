package changes

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

const (
	packPrefix = "pack-"
	// A pack is a run of copies, each after a header with its digest and size.
	headerSize = len(digest{}) + 4
)

var errNoCopy = errors.New("its copy is missing or damaged")

// A contentStore has one session's copies of files, by digest, in files that only
// grow. It serves the journal and the snapshots alike, so a copy that was made
// before a command needs no second write to become part of a snapshot. It is safe
// for concurrent use.
type contentStore struct {
	dir    string
	syncer *syncer

	mu     sync.Mutex
	packs  []*pack
	active *pack // the one that this process writes
	copies map[digest][]location
}

type pack struct {
	*os.File
	size int64
}

type location struct {
	pack         *pack
	offset, size int64
}

// load finds the copies on first use. The caller holds c.mu.
func (c *contentStore) load() {
	if c.copies != nil {
		return
	}
	c.copies = map[digest][]location{}
	for _, name := range listNames(c.dir) {
		if !strings.HasPrefix(name, packPrefix) {
			continue
		}
		if f, err := os.Open(join(c.dir, name)); err == nil {
			s, _ := lstat(f.Name())
			c.index(&pack{f, s.size})
		}
	}
}

// index adds the copies of a pack, up to one that a kill cut short.
func (c *contentStore) index(p *pack) {
	c.packs = append(c.packs, p)
	var header [headerSize]byte
	for at := int64(0); ; {
		if _, err := p.ReadAt(header[:], at); err != nil {
			return
		}
		sum := digest(header[:len(digest{})])
		l := location{p, at + int64(headerSize), int64(binary.BigEndian.Uint32(header[len(sum):]))}
		if at = l.offset + l.size; at > p.size || l.size > maxFile {
			return
		}
		c.copies[sum] = append(c.copies[sum], l)
	}
}

// put keeps data, whose digest is sum.
func (c *contentStore) put(sum digest, data []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.load()
	if _, err := c.read(sum); err == nil {
		return nil
	}
	return c.write(sum, data)
}

func (c *contentStore) write(sum digest, data []byte) error {
	if c.active == nil {
		f, err := os.OpenFile(join(c.dir, packPrefix+rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		c.active = &pack{File: f}
		c.packs = append(c.packs, c.active)
		c.syncer.wrote(c.dir, filepath.Dir(c.dir))
	}
	p := c.active
	l := location{p, p.size + int64(headerSize), int64(len(data))}
	if _, err := p.WriteAt(binary.BigEndian.AppendUint32(sum[:], uint32(len(data))), p.size); err != nil {
		return err
	}
	if _, err := p.WriteAt(data, l.offset); err != nil {
		return errors.Join(err, p.Truncate(p.size))
	}
	p.size = l.offset + l.size
	c.copies[sum] = append(c.copies[sum], l)
	c.syncer.wrote(p.Name())
	return nil
}

// get returns the content that has a digest.
func (c *contentStore) get(sum digest) ([]byte, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.load()
	return c.read(sum)
}

func (c *contentStore) read(sum digest) ([]byte, error) {
	for _, l := range c.copies[sum] {
		data := make([]byte, l.size)
		if _, err := l.pack.ReadAt(data, l.offset); err == nil && digestOf(data) == sum {
			return data, nil
		}
	}
	return nil, errNoCopy
}

// size returns the bytes that the packs take.
func (c *contentStore) size() (size int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, p := range c.packs {
		size += p.size
	}
	return size
}

// compact drops every copy but the wanted ones. A pack is removed only once the
// wanted copies in it, and all else that was written, are synced elsewhere.
func (c *contentStore) compact(wanted map[digest]bool) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.load()
	used := map[*pack]int64{}
	for sum := range wanted {
		for _, l := range c.copies[sum] {
			used[l.pack] += int64(headerSize) + l.size
		}
	}
	outdated := map[*pack]bool{}
	for _, p := range c.packs {
		if used[p] < p.size || p.size == 0 {
			outdated[p] = true
		}
	}
	if len(outdated) == 0 {
		return nil
	}
	c.active = nil
	for sum := range wanted {
		if copies := c.copies[sum]; len(copies) == 0 || !outdated[copies[0].pack] {
			continue
		}
		if data, err := c.read(sum); err == nil {
			if err := c.write(sum, data); err != nil {
				return err
			}
		}
	}
	for p := range outdated {
		c.syncer.forget(p.Name())
	}
	if err := c.syncer.sync(); err != nil {
		return err
	}
	err := c.closePacks()
	for p := range outdated {
		err = errors.Join(err, os.Remove(p.Name()))
	}
	c.load()
	return err
}

// close lets go of the packs. They are opened again if they are needed.
func (c *contentStore) close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.closePacks()
}

func (c *contentStore) closePacks() (err error) {
	for _, p := range c.packs {
		err = errors.Join(err, p.Close())
	}
	c.packs, c.active, c.copies = nil, nil, nil
	return err
}
