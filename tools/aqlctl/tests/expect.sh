# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# What a command is expected to print. A script that sources this then runs in an
# empty directory of its own.

# shellcheck source=tools/test/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../test/tap.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit
echo "TAP version 13"

# exits STATUS COMMAND...: leaves the output in .out and .err.
exits()
{
	local status=0

	(set +ex && "${@:2}" >.out 2>.err) || status=$?
	cat .err
	[ $status = "$1" ]
}

# prints STATUS OUTPUT COMMAND...: exactly this output, and no message.
prints()
{
	exits "$1" "${@:3}" && diff <(printf '%s' "${2:+$2$'\n'}") .out && [ ! -s .err ]
}

# refuses STATUS TEXT COMMAND...: one line on stderr, which holds the text.
refuses()
{
	exits "$1" "${@:3}" && [ "$(wc -l <.err)" = 1 ] && grep -qF -- "$2" .err
}

# shows STATUS PATTERN COMMAND...: a line of output that matches the regular expression.
shows()
{
	exits "$1" "${@:3}" && cat .out && grep -qE -- "$2" .out
}

# unhex DIGITS: writes those bytes.
unhex()
{
	printf '%s' "${1^^}" | basenc --base16 --decode
}
