# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# For tests that run llama.cpp, on $work/F32.gguf or a model made from that.

# shellcheck source=selftests/apps/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# The two backends round differently, so no choice of a token may be close to a tie. With this seed
# the best logit on the processor leads by at least 0.1, as llama-server's n_probs shows.
SEED=74
TOKENS=16

# Each byte is a token. So many of them take the kernels for batches, and the reply those for one.
PROMPT=thequickbrownfoxjumpsoverthelazydog

# Usage: generate MODEL OPTION...
generate()
{
	rocm llama-completion --model "$1" --prompt "$PROMPT" --n-predict "$TOKENS" --temp 0 \
		--no-display-prompt --no-conversation --no-warmup --threads 1 "${@:2}"
}

tiny_model $SEED >"$work/F32.gguf" || exit
