#!/usr/bin/env bash
# Runs the Windows build under Wine through whole tasks, with the real PowerShell, bash
# and Node.js for Windows. It needs wine, wine64, binutils, iproute2, Node.js and micromamba.
set -euo pipefail
cd "$(dirname "$0")/../.."
. tools/emulate/common.sh

packages=(powershell=7.5.4 m2-bash=5.2.037.2 nodejs=22.22.2)
programs=${VTCODE_CI_TOOLS:-$HOME/.cache/vtcode-ci}/windows-$(echo "${packages[*]}" | cksum | cut -d' ' -f1)
if [ ! -e "$programs/.done" ]; then
	rm -rf "$programs"
	CONDA_OVERRIDE_WIN=10 micromamba create -q -y -p "$programs" --platform win-64 -c conda-forge "${packages[@]}"
	touch "$programs/.done"
fi
ln -s "$programs" "$scratch/programs"

CGO_ENABLED=0 GOOS=windows go build -o "$scratch/vtcode.exe" ./binary
CGO_ENABLED=0 GOOS=windows go test -c -o "$scratch/" ./core/internal/system/{proc,overwrite} ./core/internal/tools/permit

# Go needs one function that Wine 8 lacks. This library forwards it to an older one.
printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$scratch/random.def"
ld -m i386pep --shared -e 0 -o "$scratch/bcryptprimitives.dll" "$scratch/random.def"

# Wine shows the Unix root as Z:, and puts WINEPATH before its own PATH. Its programs
# find their server through TMPDIR.
cat >"$scratch/wine-run" <<END
#!/bin/sh
export WINEPREFIX="$scratch/prefix" TMPDIR="$scratch" WINEDEBUG=-all WINEDLLOVERRIDES="winedbg.exe,mshtml="
export WINEPATH="Z:$scratch/programs;Z:$scratch/programs/powershell"
[ "\$SHELL_NAME" != "Git Bash" ] || WINEPATH="\$WINEPATH;Z:$scratch/programs/Library/usr/bin"
exec "\$@"
END
cat >"$scratch/bin/vtcode" <<END
#!/bin/sh
XDG_CONFIG_HOME="Z:\$HOME/.config" XDG_STATE_HOME="Z:\$HOME/.local/state" exec "$scratch/wine-run" wine "$scratch/vtcode.exe" "\$@"
END
chmod +x "$scratch/wine-run" "$scratch/bin/vtcode"

isolated '
run=$scratch/wine-run
mkdir "$scratch/prefix"
"$run" wineserver --persistent
"$run" wine winecfg -v win10 2>"$scratch/setup.log" || { cat "$scratch/setup.log"; exit 1; }
cp "$scratch/bcryptprimitives.dll" "$scratch/prefix/drive_c/windows/system32"

SHELL_NAME="Git Bash" "$run" wine "$scratch/proc.test.exe" -test.timeout 10m
"$run" wine "$scratch/overwrite.test.exe" -test.run OnWindows
"$run" wine "$scratch/permit.test.exe" -test.run OnWindows

export VTCODE_TEST_SYSTEM=windows
VTCODE_TEST_SHELL=PowerShell "$scratch/platform.test" -test.timeout 10m -test.run TestPlatform
VTCODE_TEST_SHELL="Git Bash" "$scratch/platform.test" -test.timeout 10m -test.run TestPlatform/git_bash
'
