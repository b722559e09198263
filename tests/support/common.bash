# shellcheck shell=bash
# Loaded by every bats file. Puts the build under test first on PATH.
bats_require_minimum_version 1.5.0

# A failure anywhere in a pipeline or in `value=$(...)` fails the test. So do not pipe into a reader
# that leaves early, such as `head` or `grep -q`: its writer may die of SIGPIPE.
set -o pipefail
shopt -s inherit_errexit

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
export ROOT
export PERFRIG_BUILD=${PERFRIG_BUILD:-$ROOT/build}
export PATH=$PERFRIG_BUILD/bin:$PATH
export REFERENCE=$ROOT/../shared
unset DEBUGINFOD_URLS

# shellcheck source=checks.bash
source "$ROOT/tests/support/checks.bash"
# shellcheck source=needs.bash
source "$ROOT/tests/support/needs.bash"

# use_recording NAME [PATTERN...]: unpacks what tests/recordings/NAME.sh made, or those parts, into the current directory.
use_recording() {
	tar -xf "$ROOT/tests/recordings/$1.tar.xz" --no-same-owner --touch --wildcards "${@:2}"
}
