package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// growth is how much larger the second input of each feature is.
const growth = 10

// timeFeatures has vtcode use each feature through each interface, on two sizes of input.
func (b *bench) timeFeatures(ctx context.Context, a agent, list string, stdout io.Writer) (status int, err error) {
	if list == "all" {
		list = names(features())
	}
	chosen, err := choose(features(), list)
	if err != nil {
		return 0, err
	}
	if !a.ours() || b.json {
		return 0, errors.New("give -features with a vtcode as the first of -agents, and without -json")
	}
	head := []string{"feature", "size"}
	for _, front := range frontEnds() {
		head = append(head, front.name+" ms", "cpu ms", "MB")
	}
	rows := [][]string{head}
	for _, f := range chosen {
		for _, size := range []int{f.usual, growth * f.usual} {
			cells, err := b.timeFeature(ctx, a, f, size)
			if ctx.Err() != nil {
				return 0, context.Cause(ctx)
			}
			log.Printf("%s at %d: %v", f, size, cells)
			if err != nil {
				log.Print(err)
				status = exitFailed
			}
			cells = append(cells, slices.Repeat([]string{"FAILED"}, len(head)-2-len(cells))...)
			rows = append(rows, append([]string{f.name, strconv.Itoa(size) + " " + f.unit}, cells...))
		}
	}
	return status, b.write(stdout, rows)
}

// timeFeature returns the cells of one row, up to the first interface that fails.
func (b *bench) timeFeature(ctx context.Context, a agent, f feature, size int) (cells []string, err error) {
	u := f.build(size)
	own := *b
	own.work, own.scratch = &workload{files: map[string]string{"NOTES.md": "notes\n"}}, filepath.Join(b.scratch, f.name+strconv.Itoa(size))
	maps.Copy(own.work.files, u.files)
	a.files = maps.Clone(a.files)
	maps.Copy(a.files, u.home)
	s, err := own.setUp(ctx, a)
	if err != nil {
		return nil, err
	}
	if !b.keep {
		defer os.RemoveAll(s.dir)
	}
	if err := s.shell(ctx, u.once); err != nil {
		return nil, err
	}
	for _, front := range frontEnds() {
		var wall, cpu, memory []float64
		for range b.runs {
			if err := s.shell(ctx, "git reset -q --hard; "+u.before); err != nil {
				return cells, err
			}
			turns := f.build(size).turns // made anew, since playing them records their output
			o, err := s.play(ctx, front, f.name, u.thought, endMark, turns)
			if err != nil {
				return cells, fmt.Errorf("%s: %w", front, err)
			}
			wall, cpu, memory = append(wall, ms(o.wall)), append(cpu, ms(o.cpu)), append(memory, o.peakMB)
		}
		for _, samples := range [][]float64{wall, cpu, memory} {
			cells = append(cells, fmt.Sprintf("%.0f", median(samples)))
		}
	}
	return cells, nil
}
