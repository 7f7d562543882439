#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# aqlctl run on a device. tools/aqlctl/tests has the mistakes that are caught without one.
# shellcheck disable=SC2317 # Functions are called through check.

code=$(realpath "${OUTPUT:-$(dirname "$(command -v state_test)")}/arguments.hsaco")
# shellcheck source=tools/aqlctl/tests/expect.sh
. "$(dirname "$0")/../../tools/aqlctl/tests/expect.sh"

compgen -G '/sys/bus/pci/drivers/aql/*:*' >/dev/null || skip_all "no device is bound to aql"

# words FIRST STEP LAST: writes those 32-bit numbers.
words()
{
	seq "$@" | perl -ne 'print pack "V", $_'
}

launch()
{
	aqlctl run "$code" "$@"
}

adds()
{
	words 0 1 255 >sum
	prints 0 "" launch add "$@" inout:sum in:addend u32:7
	cmp sum <(words 7 3 772)
}

passes_scalars()
{
	prints 0 "" launch scalars -g 1 -w 1 out:result:35 i8:-2 u16:0xbeef i32:-010 \
		i64:-9223372036854775808 f32:1.5 f64:-0.1 hex:0102030405060708
	cmp result <(unhex feefbef6ffffff00000000000000800000c03f9a9999999999b9bf0102030405060708)
}

reverses()
{
	words 1 1 100 >list
	prints 0 "" launch reverse -g 100 -w 100 inout:list local:400
	cmp list <(words 100 -1 1)
}

sends_its_sizes()
{
	launch packet --blocks 2,3,4 --group "8, 4, 2" --lds 512 out:/dev/stdout:64 >sent
	shows 0 '_x":8,.*_y":4,.*_z":2,.*_x":16,.*_y":12,.*_z":8,.*"group_segment_size":512,' \
		aqlctl decode --json sent
}

uses_pipes()
{
	launch add -g 256 -w 64 out:/dev/stdout:1024 in:/dev/stdin u32:0 < <(cat addend) |
		cmp - addend
}

replaces_through_a_link()
{
	echo old >"a:b c"
	chmod 640 "a:b c"
	ln -s "a:b c" link
	ln -s unborn dangling
	launch add -g 256 -w 64 out:link:1024 in:addend u32:0
	launch add -g 256 -w 64 out:dangling:1024 "in:a:b c" u32:0
	[[ -L link && -L dangling && $(stat -c %a "a:b c") = 640 ]]
	cmp unborn addend
}

# A file of another group than the caller's cannot keep that group.
lets_no_new_group_in()
{
	mkdir -m 777 open
	chmod 755 .
	install -m 640 -o 65534 -g 0 addend open/secret
	install -m 644 "$code" open/code
	setpriv --reuid 65534 --regid 65534 --clear-groups \
		aqlctl run open/code packet -g 1 -w 1 inout:open/secret
	[[ $(stat -c %g:%a open/secret) = 65534:600 ]]
}

# set_acl access|default FILE: user 1234 may read and write, the file's group and others may not.
# shellcheck disable=SC2016
set_acl()
{
	perl -e '($name, $file) = ("system.posix_acl_$ARGV[0]", $ARGV[1]);
		$acl = pack "V(vvV)*", 2, 1, 6, -1, 2, 6, 1234, 4, 0, -1, 16, 6, -1, 32, 0, -1;
		exit !!syscall(188, $file, $name, $acl, length $acl, 0)' "$@"
}

# A "+" after the mode marks a file that has an ACL.
# shellcheck disable=SC2012
keeps_access_lists()
{
	mkdir inheriting
	install -m 640 addend inheriting/plain
	set_acl default inheriting
	launch add -g 1 -w 1 inout:listed inout:inheriting/plain u32:0
	launch packet -g 1 -w 1 out:inheriting/new:64
	[[ $(ls -l listed) = "-rw-rw----+ "* && $(ls -l inheriting/plain) = "-rw-r----- "* ]]
	[[ $(ls -l inheriting/new) = "-rw-rw----+ "* ]]
}

# The second output is a pipe that nobody reads, so the signal comes while the first is staged.
is_ended_while_saving()
{
	local status=0

	mkdir ended
	echo precious >ended/kept
	mkfifo unread
	aqlctl run "$code" add -g 1 -w 1 inout:ended/kept out:unread:4 u32:1 &
	set +x
	until compgen -G 'ended/.aqlctl-*'; do
		kill -0 $!
		sleep 0.1
	done
	set -x
	kill -TERM $!
	wait $! || status=$?
	((status == 128 + 15))
	[[ $(ls -A ended) = kept && $(<ended/kept) = precious ]]
}

# fails TEXT KERNEL ARG...: with a message, and with the files as they were.
fails()
{
	rm -rf files
	mkdir files
	echo precious >files/kept
	refuses 1 "$1" launch "${@:2}"
	[[ $(ls -A files) = kept && $(<files/kept) = precious ]]
}

outgrows_the_disk()
{
	ulimit -f 8
	fails "cannot write files/new" add -g 1 -w 1 inout:files/kept out:files/new:65536 u32:1
}

words 0 2 510 >addend
node=$(aqlctl info | sed -n '1s/: .*//p')
address=$(aqlctl info | sed -n '1s/.* at //p')

check "a checked queue" adds --grid 256 --group 64
check "a direct queue" adds --grid 256 --group 64 --direct
check "--blocks counts workgroups" adds --blocks 8 --group 32
check "buffers in VRAM" adds --grid 256 --group 64 --vram
check "a GPU by its node" adds -g 256 -w 64 --device "$node"
check "a GPU by its address" adds -g 256 -w 64 --device "${address#0000:}"
check "every kind of scalar" passes_scalars
check "a __local pointer" reverses
check "sizes reach the packet" sends_its_sizes
check "pipes in and out" uses_pipes
check "links and permissions survive" replaces_through_a_link
if ((EUID == 0)); then
	check "a replaced file lets no new group in" lets_no_new_group_in
else
	skip "a replaced file lets no new group in" "needs root"
fi
cp addend listed
if set_acl access listed; then
	check "access control lists survive" keeps_access_lists
else
	skip "access control lists survive" "needs a file system with ACLs"
fi
check "a signal while saving leaves nothing" is_ended_while_saving

for mode in "" --direct; do
	set -- ${mode:+"$mode"}
	check "a page fault $mode" \
		fails "0x1000" add "$@" -g 1 -w 1 inout:files/kept u64:0x1000 u32:0
	check "a kernel that aborts $mode" \
		fails "trap" aborts "$@" -g 1 -w 1 inout:files/kept
	check "a kernel that never ends $mode" \
		fails "--timeout" endless "$@" -g 1 -w 1 --timeout 0.2 inout:files/kept
done
check "too large a workgroup" fails 1025 packet -g 1025 -w 1025 out:files/kept:64
check "a workgroup beyond 16 bits" fails 65600 packet -g 64 -w 65600 out:files/kept:64
check "a grid beyond 32 bits" fails 4294967360 packet -g 4294967360 -w 64 out:files/kept:64
check "too many blocks" fails 16777220 packet --blocks 16777220 -w 256 out:files/kept:64
check "too much LDS" fails 65537 packet -g 1 -w 1 --lds 65537 out:files/kept:64
check "too large a buffer" fails files/kept packet -g 1 -w 1 out:files/kept:0x400000000000
check "one output that cannot be saved spares the others" outgrows_the_disk

finish
