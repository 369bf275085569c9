# Prints the changes of the range $1 in the files that follow it. New files count
# where the range ends in the working tree, and past the first 500 only their
# names are given. Git's warnings would land inside the diff, so it is heard only
# in a second run, after one that failed.
git rev-parse --git-dir >/dev/null || exit
range=$1; shift
show() { git -c core.bigFileThreshold=2m -c diff.renames=true diff --no-ext-diff --no-textconv --no-color --submodule=short --src-prefix=a/ --dst-prefix=b/ "$@"; }
[ -n "$range" ] || range=$(git rev-parse -q --verify HEAD || git hash-object -t tree /dev/null)
tracked() { show --relative --end-of-options "$range" -- "$@"; }
tracked "$@" 2>/dev/null || { tracked "$@" >/dev/null; exit 1; }
case $range in *..* | *^! | *^-*) exit 0 ;; esac
n=0
git ls-files -z --others --exclude-standard -- "$@" | tr '\0' '\n' | while IFS= read -r file; do
	[ $((n += 1)) -le 500 ] && [ -f "$file" ] && { show --no-index -- /dev/null "$file" 2>/dev/null; continue; }
	printf 'diff --git a/%s b/%s\n' "$file" "$file"
done
exit 0
