#!/usr/bin/env bash
# Runs the Linux arm64 build through whole tasks. It needs qemu-user, iproute2 and Node.js.
set -euo pipefail
cd "$(dirname "$0")/../.."
. tools/emulate/common.sh

CGO_ENABLED=0 GOARCH=arm64 go build -o "$scratch/vtcode-arm64" ./binary
cat >"$scratch/bin/vtcode" <<END
#!/bin/sh
exec qemu-aarch64 "$scratch/vtcode-arm64" "\$@"
END
chmod +x "$scratch/bin/vtcode"

isolated '"$scratch/platform.test" -test.timeout 10m -test.run TestPlatform'
