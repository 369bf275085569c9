#!/bin/sh
# Usage: run.sh dark|light PICTURE
# Plays the demo's task in tmux, and draws the screen that it ends on.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
theme=$1 picture=$2
scratch=$(mktemp -d)
pane() { LC_ALL=C.UTF-8 tmux -u -S "$scratch/tmux" -f /dev/null "$@"; }
trap 'pane kill-server; rm -rf "$scratch"' EXIT

await() {
	for _ in $(seq 1200); do
		if pane capture-pane -p | grep -q "$1"; then return; fi
		sleep 0.1
	done
	pane capture-pane -p >&2
	echo "the screen never showed: $1" >&2
	exit 1
}

go build -C "$root" -o "$scratch/" ./tools/modelserver ./tools/screenshot
mkdir "$scratch/stats"
printf 'module stats\n\ngo 1.22\n' >"$scratch/stats/go.mod"
cp "$root/tools/demo/testdata/"*.go "$scratch/stats"
git -C "$scratch/stats" init -q -b main

pane new-session -d -x 100 -y 39 -c "$scratch/stats" \
	env -u NO_COLOR GOWORK=off COLORTERM=truecolor VTCODE_TRUST_WORKSPACE=full-auto \
	"$scratch/modelserver" -script "$root/tools/demo/script.txt" -- \
	"$root/bin/vtcode" -c "agent.theme=$theme"
await 'Describe a task'
pane send-keys 'fix the failing test' Enter
await '✓ Changed'
await 'Describe a task'

font() { fc-match -f '%{file}' "DejaVu Sans Mono:$1"; }
pane capture-pane -p -e -N |
	"$scratch/screenshot" -theme "$theme" -font "$(font regular)" -bold "$(font bold)" >"$scratch/picture"
cp "$scratch/picture" "$picture"
