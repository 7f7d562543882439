# SPDX-License-Identifier: GPL-2.0-only
#
# Reads the CSV of "test-backend-ops support", and prints the cases to run, as OPERATION(PARAMETERS).
#
# Cases are of one kind if they have the same operation, types and mode, and their batches would
# take the same kernel. Of each kind this takes the largest case of at most SMALL elements, or else
# the smallest.

BEGIN {
	FS = "\",\""
	SMALL = 2 ^ 17
}

# The product of the whole numbers among the parameters, which are mostly dimensions.
function size_of(parameters,    words, count, i, size)
{
	gsub(/per[a-z_]*=\[[0-9,]*\]|(n_ctx|max_period|mode)=[0-9]*/, "", parameters)
	count = split(parameters, words, /[][,=]/)
	size = 1
	for (i = 1; i <= count; i++) {
		if (words[i] ~ /^[1-9][0-9]*$/)
			size *= words[i]
	}
	return size
}

# ggml has kernels for one column, for up to eight, and for more.
function batch_class(columns)
{
	return columns == 1 ? "one" : columns <= 8 ? "few" : "many"
}

function kind_of(operation, parameters,    words, count, i, pair, kind)
{
	kind = operation
	count = split(parameters, words, ",")
	for (i = 1; i <= count; i++) {
		split(words[i], pair, "=")
		if (pair[1] ~ /type|^mode$/)
			kind = kind " " pair[2]
		else if (operation ~ /^(MUL_MAT|FLASH_ATTN_EXT)$/ && pair[1] ~ /^nb?$/)
			kind = kind " " batch_class(pair[2] + 0)
	}
	return kind
}

function is_better(size, best)
{
	return best > SMALL ? size < best : size > best && size <= SMALL
}

# The CPU backend cannot copy to these types, so there is nothing to compare with.
$2 == "CPY" && $3 ~ /type_dst=iq[123]/ {
	next
}

$5 == 1 {
	kind = kind_of($2, $3)
	size = size_of($3)
	if (!(kind in chosen) || is_better(size, chosen_size[kind])) {
		chosen[kind] = $2 "(" $3 ")"
		chosen_size[kind] = size
	}
}

END {
	for (kind in chosen)
		print chosen[kind]
}
