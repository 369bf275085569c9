# shellcheck shell=bash
# What the scripts in this folder share. They start at the top of the checkout.

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/bin" "$scratch/home"

# TestPlatform runs on this system, and starts the other system's vtcode.
go test -c -o "$scratch/platform.test" ./binary

# isolated SCRIPT runs bash code with a scratch home, an empty environment and only a
# loopback network, since the programs under test call home. No process outlives it.
isolated() {
	env -i PATH="$PATH" HOME="$scratch/home" LANG=C.UTF-8 scratch="$scratch" VTCODE_TEST_BIN="$scratch/bin" VTCODE_TEST_STRICT=1 \
		unshare --map-root-user --net --pid --mount-proc --kill-child bash -euc "ip link set lo up; cd binary; $1"
}
