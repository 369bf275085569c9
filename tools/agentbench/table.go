package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
)

// table has a column for each agent, and then a ratio and a target for each of ours.
func (r *results) table() [][]string {
	ours := slices.DeleteFunc(slices.Clone(r.scores), func(s *score) bool { return !s.ours() })
	head, versions := []string{"metric"}, []string{"release"}
	for _, s := range r.scores {
		head, versions = append(head, s.name), append(versions, cmp.Or(s.version, "?"))
	}
	for _, s := range ours {
		head, versions = append(head, s.name+"/best", "target"), append(versions, "", "")
	}
	rows := [][]string{head, versions}
	for _, sc := range r.scenarios {
		for _, key := range r.keys(sc) {
			row := []string{key}
			for _, s := range r.scores {
				row = append(row, figureCell(s, key))
			}
			for _, s := range ours {
				row = append(row, r.ratioCell(s, key), r.targetCell(s, key))
			}
			rows = append(rows, row)
		}
	}
	return rows
}

func figureCell(s *score, key string) string {
	figure, ok := s.figure(key)
	switch {
	case s.failedAt(key):
		return "FAILED"
	case !ok:
		return "-"
	case figure >= 100:
		return fmt.Sprintf("%.0f", figure)
	}
	return fmt.Sprintf("%.3g", figure)
}

func (r *results) ratioCell(own *score, key string) string {
	figure, ok := own.figure(key)
	peer, best := r.bestPeer(own, key)
	if !ok || best == 0 || key == "steps.floor_ms" { // no agent has a part in the floor
		return "-"
	}
	return fmt.Sprintf("%.2fx %s", figure/best, peer)
}

func (r *results) targetCell(own *score, key string) string {
	var verdicts []string
	for _, t := range r.findTargets(key, own.sandboxed) {
		verdicts = append(verdicts, r.judge(own, t))
	}
	return strings.Join(verdicts, ", ")
}

func (r *results) judge(own *score, t target) string {
	figure, ok := own.figure(t.key)
	peer, best := r.bestPeer(own, t.key, t.peers...)
	switch {
	case ok && peer == "" && t.kind != absolute:
		return t.String() + " no peer"
	case ok && t.met(figure, best):
		return t.String() + " met"
	}
	return t.String() + " MISSED"
}

func (o options) write(w io.Writer, rows [][]string) error {
	if o.markdown {
		return writeMarkdown(w, rows)
	}
	return writeText(w, rows)
}

func writeText(w io.Writer, rows [][]string) error {
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	return columns.Flush()
}

func writeMarkdown(w io.Writer, rows [][]string) error {
	var b strings.Builder
	for i, row := range rows {
		fmt.Fprintf(&b, "| %s |\n", strings.Join(row, " | "))
		if i == 0 {
			fmt.Fprintf(&b, "%s|\n", strings.Repeat("|---", len(row)))
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}
