# Prints the commit that the scope $1 starts from, and then the changes to tracked
# files since, or nothing if it has no start.
# Git's warnings would land inside the diff, so it is heard only in a
# second run, after one that failed.
if [ "$1" = branch ]; then
	own=$(git symbolic-ref -q HEAD)
	others=$(git for-each-ref --format='%(refname)' refs/remotes/origin/HEAD refs/remotes/origin/main refs/remotes/origin/master \
		refs/heads/main refs/heads/master refs/heads/trunk | grep -vxF "${own:-none}")
	base=$(git merge-base HEAD $others 2>/dev/null) || exit 0
else
	base=$(git rev-parse -q --verify HEAD || git hash-object -t tree /dev/null)
fi
show() {
	git -c core.bigFileThreshold=2m -c diff.suppressBlankEmpty=false diff --no-ext-diff --no-textconv --no-color --submodule=short \
		--find-renames --src-prefix=a/ --dst-prefix=b/ --relative "$base" --
}
changes() { echo "$base" && show; }
changes 2>/dev/null || { show >/dev/null; exit 1; }
