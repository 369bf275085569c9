package git

import (
	"bufio"
	"bytes"
	"context"
	"encoding/hex"
	"io"
	"slices"
	"strconv"
	"strings"
)

// Offline returns a Repo that reads only what the repository at dir has on disk.
// GIT_DIR and its like would name another repository, and a partial clone would
// run its remote's programs to fetch what it lacks.
func Offline(dir string, env []string) Repo {
	env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return strings.HasPrefix(entry, "GIT_") })
	return Repo{Dir: dir, Env: append(NoFetching(env), "GIT_NO_REPLACE_OBJECTS=1")}
}

// NoFetching returns env with the variables that keep Git from contacting a remote.
func NoFetching(env []string) []string {
	return append(slices.Clip(env), "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
}

// Sizes calls found with the size of each of ids that the repository has.
func (r Repo) Sizes(ctx context.Context, ids []ObjectID, found func(i int, size int64)) {
	r.catFile(ctx, "--batch-check", ids, func(i int, size int64, _ *bufio.Reader) { found(i, size) })
}

// Blobs calls found with the unfiltered content of each of ids that the repository has.
func (r Repo) Blobs(ctx context.Context, ids []ObjectID, found func(i int, data []byte)) {
	r.catFile(ctx, "--batch", ids, func(i int, size int64, body *bufio.Reader) {
		data, err := io.ReadAll(io.LimitReader(body, size+1)) // a newline follows
		if err == nil && int64(len(data)) > size {
			found(i, data[:size])
		}
	})
}

// catFile counts whatever Git does not answer as missing.
func (r Repo) catFile(ctx context.Context, mode string, ids []ObjectID, found func(i int, size int64, body *bufio.Reader)) {
	if len(ids) == 0 {
		return
	}
	var names []byte
	for _, id := range ids {
		names = append(hex.AppendEncode(names, id[:]), '\n')
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	cmd := r.command(ctx, "cat-file", "--buffer", mode+"=%(objectsize)")
	cmd.Stdin = bytes.NewReader(names)
	out, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		return
	}
	body := bufio.NewReaderSize(out, 64<<10)
	for i := range ids {
		line, _ := body.ReadString('\n')
		if size, err := strconv.ParseInt(strings.TrimSpace(line), 10, 64); err == nil {
			found(i, size, body)
		}
	}
	cancel()
	_ = cmd.Wait()
}
