#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Every firmware file that the module declares, missing and then cut short.

# shellcheck source=selftests/module/lib.sh
. "$(dirname "$0")/lib.sh"

# Usage: probe_names FILE
probe_names()
{
	dmesg --clear
	echo "${gpu##*/}" >/sys/bus/pci/drivers_probe
	dmesg --level err | grep -F "aql ${gpu##*/}" | grep -F "$1"
	nothing_is_left
}

load_and_let_go()
{
	load
	echo "${gpu##*/}" >"$gpu/driver/unbind"
}

recovers()
{
	echo "${gpu##*/}" >/sys/bus/pci/drivers_probe
	is_bound
	aql-demo
}

need_idle_guest
names=$(modinfo -F firmware "$AQL_MODULE")
check "the module declares its firmware" test -n "$names"
check "load with all files" load_and_let_go
for name in $names; do
	file=/lib/firmware/$name
	mv "$file" "$file.whole"
	check "$name is missing" probe_names "$name"
	head -c $(($(stat -Lc %s "$file.whole") / 2)) "$file.whole" >"$file"
	check "$name is truncated" probe_names "$name"
	mv "$file.whole" "$file"
done
check "the card works once the files are back" recovers
unload
finish
