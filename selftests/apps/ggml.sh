#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# ggml's own tests, which compare its HIP backend with its CPU backend. One result an operation.
# AQL_CASES may be a regular expression that chooses among the cases.

# shellcheck source=selftests/apps/common.sh
. "$(dirname "$0")/common.sh"

backend_ops()
{
	rocm /usr/libexec/x86_64-linux-gnu/ggml/test-backend-ops "$@" -b ROCm0 --output csv
}

# Prints the cases of a result file that the backend supports, each with its error if it has one.
cases_in()
{
	awk -F '","' '$5 == 1 { print $2 "(" $3 ")" $6 }' "$1" | sort -u
}

# A list of whole cases would take ggml hours to match, so they are chosen by their parameters.
# That adds the cases of other operations that have the same ones.
parameters_regex()
{
	echo "^($(sed 's/^[^(]*(//; s/)$//; s/[][|.]/\\&/g' "$work/chosen" | sort -u | paste -sd '|'))$"
}

passed()
{
	grep "^$1(" "$work/chosen" | not grep -vxFf "$work/run"
	not grep "^$1(.*[^)]$" "$work/run"
}

backend_ops support >"$work/support" || exit
awk -f "$here/ggml_cases.awk" "$work/support" | grep -E "${AQL_CASES-}" | sort >"$work/chosen"
chosen=$(wc -l <"$work/chosen")

before=$(dispatches)
backend_ops test -p "$(parameters_regex)" >"$work/results"
check "ggml reports success" test $? = 0
cases_in "$work/results" >"$work/run"
check "kernels ran on the GPU" test "$chosen" -gt 0 -a $(($(dispatches) - before)) -ge "$chosen"
for operation in $(cut -d '(' -f 1 "$work/chosen" | uniq); do
	check "$operation" passed "$operation"
done
skip "$(($(grep -c '"support","1"' "$work/support") - $(wc -l <"$work/run"))) other cases" \
	"too slow on the emulator"
finish
