#!/bin/bash
# SPDX-License-Identifier: MIT
#
# input_test.sh AQLCTL: check and decode, on every form of input.
# shellcheck disable=SC2317 # Functions are called through check.

sample=$(realpath "$(dirname "$0")/devcoredump.txt")
PATH=$(realpath "$(dirname "$1")"):$PATH
# shellcheck source=tools/aqlctl/tests/expect.sh
. "$(dirname "$0")/expect.sh"

null=0000000000000000
addresses=c0ab0000007f000010de0000007f0000${null}40f00000007f0000
good=021501004000010001000000400000000100000001000000$null$addresses
oversized=021503002000200002000000400000004000000002000000$null$addresses
partial=0215010040000100010000000a0000000100000001000000$null$addresses
barrier=0301000000000000${null}4100000000000000$null$null$null$null$null
pm4=00000100003f02c000100000007f0000080080000a000000$null$null$null$null$null
blank=$null$null$null$null$null$null$null$null

unhex "$good" >good.bin
unhex "$good$oversized$blank$blank$barrier" >all.bin
too_large=$(unhex "$oversized" | aqlctl check - | cut -d' ' -f2-)

check "a good packet" prints 0 "0 ok" aqlctl check good.bin
check "no packets" refuses 2 "holds no packets" aqlctl check /dev/null
check "a rejection has field, value and limit" \
	shows 1 '^1 reject workgroup_size .*2048.*1024' aqlctl check all.bin
check "a dependency is named" shows 1 '^4 reject dep_signal\[1\] .*0x41' aqlctl check all.bin
check "one rejection makes the status 1" \
	prints 1 "0 $too_large"$'\n'"1 ok" aqlctl check --hex <(echo "$oversized$good")
check "INVALID is a bad header" shows 1 '^0 reject header ' aqlctl check -x <(echo "01${good:2}")
check "what runtimes send passes" prints 0 $'0 ok\n1 ok' aqlctl check -x <(echo "$partial$pm4")
check "--strict rejects a partial workgroup" \
	shows 1 '^0 reject grid_size_x .*10.*64' aqlctl check --strict -x <(echo "$partial")
check "--strict rejects PM4" shows 1 '^0 reject header ' aqlctl check --strict -x <(echo "$pm4")
check "check --json" \
	shows 1 '^\{"index":1,"ok":false,"violation":\{"field":"workgroup_size",.*"value":2048,' \
	aqlctl check --json all.bin

check "decode shows every field" prints 0 "packet 0: dispatch
  header                      0x1502
  barrier                     true
  acquire_fence               system
  release_fence               system
  setup                       1
  workgroup_size_x            64
  workgroup_size_y            1
  workgroup_size_z            1
  reserved0                   0x0
  grid_size_x                 64
  grid_size_y                 1
  grid_size_z                 1
  private_segment_size        0
  group_segment_size          0
  kernel_object               0x7f000000abc0
  kernarg_address             0x7f000000de10
  reserved2                   0x0
  completion_signal           0x7f000000f040" aqlctl decode good.bin
check "decode shows a barrier" shows 0 'dep_signal\[1\] +0x41$' aqlctl decode all.bin
check "decode shows PM4" shows 0 'pm4_address +0x7f0000001000$' aqlctl decode -x <(echo "$pm4")
check "decode gives the verdict" grep -xF "  $too_large" <(aqlctl decode all.bin)
check "decode --json" shows 0 '^\{"index":0,"type":"dispatch","fields":\{.*"grid_size_x":64,' \
	aqlctl decode --json good.bin

# same OPTION COMMAND...: what the command prints is read as all.bin is.
same()
{
	"${@:2}" >form && prints 0 "$(aqlctl decode all.bin)" aqlctl decode "$1" form
}

od -An -v -tx1 all.bin >rows
od -Ax -v -tx1 all.bin | sed '$d' >offsets

check "hex: rows of bytes" same --hex cat rows
check "hex: one run of digits, with no newline" same --hex tr -d ' \n' <rows
check "hex: upper case" same --hex tr a-f A-F <rows
check "hex: 0x and commas" same --hex sed -E 's/ (..)/0x\1, /g' rows
check "hex: 0X with no leading zeros" same --hex sed -E 's/ 0?([^ ]+)/0X\1,/g' rows
check "hex: 0x before each row" same --hex sed 's/ //g; s/^/0x/' rows
check "hex: colons" same --hex sed 's/^ //; s/ /:/g' rows
check "hex: a C string" same --hex sed 's/ /\\x/g; s/.*/"&"/' rows
check "hex: a C array" \
	same --hex sed -E 's| (..)|0x\1, |g; 1s|^|{ /* a\nb */|; s|$|// c|' <(cat rows; echo '};')
check "hex: blank lines, tabs and comments" same --hex sed 's/ /\t/g; s/$/ # dead beef\n\n/' rows
check "hex: CRLF after a byte order mark" same --hex sed '1s/^/\xef\xbb\xbf/; s/$/\r/' rows
check "hex: lone CR" same --hex tr '\n' '\r' <rows
check "hex: no-break spaces" same --hex sed 's/ /\xc2\xa0/g' rows
check "hex: od, with repeated rows" same --hex od -Ax -tx1z all.bin
check "hex: hexdump -C" same --hex sed -E 's/^(.{6})(.{24})(.*)/00\1 \2 \3  |ab..|/' offsets
check "hex: xxd" same --hex sed -E 's/^(.{6})/00\1:/; s/ (..) (..)/ \1\2/g; s/$/  ab..@/' offsets
check "hex: gdb" same --hex sed -E 's/ /\t0x/g; s/^(.{6})/0x7f\1 <ring+8>:/' offsets
check "hex: od from an offset" same --hex od -Ax -tx1 -j64 <(cat good.bin all.bin)
check "words: od from an offset" same --words od -Ax -tx4 -j64 <(cat good.bin all.bin)
check "words: xxd -e" same --words xxd -e all.bin
for size in 2 4 8; do
	check "words of $size bytes" same --words od -An -v -tx$size all.bin
done
check "words: hexdump" same --words sed -E 's/^[^*]/0&/' <(od -Ax -tx2 all.bin)

# unreadable TEXT INPUT [OPTION]
unreadable()
{
	refuses 2 "$1" aqlctl check "${3:---hex}" <(printf '%b' "$2")
}

check "a missing file" refuses 2 "nowhere: No such file" aqlctl check nowhere
check "a directory" refuses 2 "Is a directory" aqlctl check .
check "a short packet" refuses 2 "packet 1, at byte 64, ends after 3 of" \
	aqlctl check <(unhex "${good}021501")
check "the packets before it are answered" grep -x "0 ok" .out
check "a stray letter" unreadable "line 3, column 5: 'g' is not" "$good\r\n\r\n02 1g"
check "half a byte" unreadable "line 1, column 4: '5' is half a byte" "02 5 01"
check "0x alone" unreadable "line 1, column 4: no hex digits" "02 0x 01"
check "a word among bytes" unreadable "try --words" "0x00011502"
check "a dump of words" unreadable "try --words" "0000000 1502 0001"
check "a word of no size" unreadable "column 6: a word needs" "1502 0x1" --words
check "a missing row" unreadable "line 2, column 1: address 0x20" "$(sed 2d offsets)"
check "od's words" unreadable "try --words" "$(od -tx4 all.bin)"
check "od's words at hex offsets" unreadable "try --words" "$(od -Ax -tx4 all.bin)"
check "octal offsets" unreadable "od needs -Ax" "$(od -tx4 all.bin)" --words
check "xxd -e" unreadable "either byte order" "$(xxd -e all.bin)"
check "offsets of 4 digits" unreadable "start with offsets" "$(cut -c 3- offsets)"
check "no packet is misread first" test ! -s .out
check "offsets as wide as the words" \
	unreadable "start with offsets" "$(od -Ax -v -tx4 all.bin | sed 's/^/00/')" --words
check "only a comment" unreadable "holds no packets" "# nothing"
check "an open repeat" unreadable "ends with '*'" "$(head -n 1 offsets)\n*\n"
check "an open comment" unreadable "comment from line 2" "\n/* 02\n"
check "UTF-16" unreadable "UTF-16" '\xff\xfe0\x002\x00'
check "raw packets with --hex" refuses 2 "leave out --hex" aqlctl check --hex good.bin
check "hex without --hex" refuses 1 "try --hex" aqlctl check <(printf %s "$good")
check "a full disk" refuses 2 "cannot write" sh -c 'aqlctl check good.bin >/dev/full'

answers_at_once()
{
	local answer

	coproc aqlctl check --hex -
	echo "$good" >&"${COPROC[1]}"
	read -rt 30 answer <&"${COPROC[0]}"
	kill "$COPROC_PID"
	[ "$answer" = "0 ok" ]
}

one_long_line()
{
	yes "$good" | head -n 100000 | tr -d '\n' |
		(ulimit -d 4096 && aqlctl check --hex -) | tail -n 1
}

check "a pipe is answered before it ends" answers_at_once
check "a line of 12 MB takes less than 4 MiB" prints 0 "99999 ok" one_long_line

queue="mode=checked state=rejected resident=1 priority=low read=6 write=8 stalled-ns=5"
queue+=" waits-for=nothing wait-address=0x0 wait-value=-1"
queue+=" index=7 field=workgroup_size rule=6 value=2048 limit=1024"
printf '%b\n' "aql devcoredump" "reason: a test" 'client: a"b\033\377' "aql-state:\tok" \
	"aql-queue-3:\t$queue" "packet 6: $good" "packet 7: $oversized" >dump

check "dump: entries are kept" shows 0 '^reason: a test$' aqlctl decode dump
check "dump: packets keep their index" shows 0 '^packet 7: dispatch$' aqlctl decode dump
check "dump: queue and packet are explained" \
	prints 0 2 grep -cxF "  $too_large" <(aqlctl decode dump)
check "dump: a queue in JSON" \
	shows 0 '^\{"queue":\{"id":3,.*"resident":true,.*"wait_value":-1,"rejected_index":7,' \
	aqlctl decode --json dump
check "dump: a name stays text" shows 0 '^\{"client":"a\\"b\?\?"\}$' aqlctl decode --json dump
check "dump: saved on Windows" \
	prints 0 "$(aqlctl decode dump)" aqlctl decode <(sed '1s/^/\xef\xbb\xbf/; s/$/\r/' dump)
check "dump: cut short" refuses 2 "line 7, column 129: packet 7" aqlctl decode <(head -c -11 dump)
check "dump: a stray line" refuses 2 "line 2, column 1" aqlctl decode <(sed '2s/://' dump)

# The module of the first release wrote the sample, at the reset of a client with three queues:
# one with a rejected packet, one with a barrier on a signal of -5, and one with an endless kernel.
# sample_has FILTER VALUES: what jq picks from the decoded sample.
sample_has()
{
	prints 0 "$2" jq -cs "$1" <(aqlctl decode --json "$sample")
}

# Every line but the title gives one object, and each register keeps its name and value.
sample_is_read_whole()
{
	exits 0 aqlctl decode "$sample"
	diff <(sed -n 's/^  //p' "$sample") <(grep -E '^[A-Z0-9_]+: 0x' .out)
	sample_has length $(($(wc -l <"$sample") - 1))
}

check "sample: read whole" sample_is_read_whole
check "sample: the reason and the client" sample_has 'map(.reason // .client // empty)' \
	'["a queue survived the reset of its waves","pid=163 guilty=1 comm=dump_test"]'
check "sample: the queues" \
	sample_has 'map(.queue // empty | [.id, .mode, .state, .resident, .read, .write])' \
	'[[1,"checked","rejected",false,1,2],[2,"direct","running",true,0,1],[3,"checked","running",true,0,1]]'
check "sample: the rejection" sample_has \
	'.[].queue | select(.id == 1) | [.rejected_index, (.violation | .field, .value, .limit)]' \
	'[1,"workgroup_size",2048,1024]'
check "sample: the rejection is explained" grep -xF "  $too_large" <(aqlctl decode "$sample")
check "sample: the wait" \
	sample_has '.[].queue | select(.id == 2) | [.waits_for, .wait_address, .wait_value]' \
	'["signal","0x7f1e3ce7f100",-5]'
check "sample: the packets" \
	sample_has 'map(select(.fields) | [.type, .fields["dep_signal[0]"] // .fields.kernel_object])' \
	'[["barrier-and","0x7f1e3ce7f100"],["dispatch","0x7f1e3ce72f80"]]'

finish
