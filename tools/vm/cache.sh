# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# What is fetched or built once per machine. Each entry is a directory made by the
# script of its kind in cache/, named after that script and its inputs, and never changed.
# The time of an entry's lock file is that of its last use.

UNUSED_DAYS=30

# The words of the given files, without comments.
words()
{
	sed 's/#.*//' "$@" | xargs -n 1 | LC_ALL=C sort -u
}

# Usage: cached KIND TITLE KEY ARGUMENT...
# Prints the entry's path, after making it if need be.
cached()
{
	local kind=$1 title=$2 entry

	entry=$AQL_CACHE/$kind-$(cat "$AQL_TOP/tools/vm/cache/$kind" - <<<"$3" |
		sha256sum | cut -c 1-12)
	shift 3
	touch "$entry.lock"
	[[ -d $entry ]] || (
		flock -n 9 || { echo "== Waiting for another run: $title"; flock 9; }
		[[ ! -d $entry ]] || exit 0
		echo "== $title (once; the log is $entry.log)"
		rm -rf "$entry.new"
		"$AQL_TOP/tools/vm/cache/$kind" "$entry.new" "$@" 2>&1 | tee "$entry.log" | progress
		if ((PIPESTATUS[0])); then
			tail -n 20 "$entry.log"
			exit 1
		fi
		mv "$entry.new" "$entry"
	) 9>"$entry.lock" >&2 </dev/null || exit 125
	echo "$entry"
}

# Removes the entries that no run has used for UNUSED_DAYS, with their logs and leftovers.
# shellcheck disable=SC2094 # The directory is opened only to lock it.
prune_cache()
{
	local lock entry

	# Runs start side by side, and one of them is enough.
	flock -n 9 || return 0
	find "$AQL_CACHE" -maxdepth 1 -name '*.lock' -mtime +$UNUSED_DAYS | while read -r lock; do
		entry=${lock%.lock}
		echo "== Removing ${entry##*/}, unused for $UNUSED_DAYS days"
		# The rename keeps an interrupted removal from passing for a whole entry.
		rm -rf "$entry.new"
		[[ ! -d $entry ]] || mv "$entry" "$entry.new"
		rm -rf "$entry.new" "$entry.log" "$lock"
	done >&2
} 9<"$AQL_CACHE"

# Shows the latest line of its input every five seconds.
progress()
{
	local line next=0

	SECONDS=0
	while read -r line; do
		((SECONDS >= next)) || continue
		printf '%5d s  %.70s\n' "$SECONDS" "${line%%://*}"
		next=$((SECONDS + 5))
	done
}

base_root()
{
	local -a packages

	mapfile -t packages < <(words "$AQL_TOP/tools/vm/packages/base")
	cached root "Installing Debian 13, two kernels and QEMU" "${packages[*]}" "${packages[@]}"
}

# Usage: root_of_suite ROOT sid|experimental
root_of_suite()
{
	cached suite "Adding Debian's $2 to apt's sources" "${1##*/} $2" "$1" "$2"
}

# Usage: root_with ROOT PACKAGE,@LIST,...|+PROGRAM
# A PROGRAM has a script of its own, which builds it from source.
root_with()
{
	local -a names packages
	local name list

	if [[ $2 == +* ]]; then
		cached "${2#+}" "Building ${2#+}" "${1##*/}" "$1"
		return
	fi
	IFS=, read -ra names <<<"$2"
	for name in "${names[@]}"; do
		if [[ $name == @* ]]; then
			name=$(cat "$AQL_TOP/tools/vm/packages/${name#@}") || exit 125
		fi
		list+=$name$'\n'
	done
	mapfile -t packages < <(words <<<"$list")
	cached layer "Installing $2" "${1##*/} ${packages[*]}" "$1" "${packages[@]}"
}

# Usage: kernel_release ROOT stable|newest
kernel_release()
{
	local -A line=([stable]=1 [newest]=2)

	find "$1/usr/lib/modules" -mindepth 1 -maxdepth 1 -printf '%f\n' | sort -V |
		sed -n "${line[$2]}p"
}

# Usage: linux_source ROOT
linux_source()
{
	local -a paths

	mapfile -t paths < <(words "$AQL_TOP/tools/vm/cache/linux.paths")
	cached linux "Unpacking parts of the Linux source" "${1##*/} ${paths[*]}" \
		"$1" "${paths[@]}"
}

# Usage: debug_kernel ROOT
debug_kernel()
{
	cached debug "Building the debug kernel" \
		"${1##*/} $(cat "$AQL_TOP"/tools/vm/cache/debug.*config)" "$1"
}
