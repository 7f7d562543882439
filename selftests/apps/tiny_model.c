// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: tiny_model SEED >FILE
 *
 * Writes a Llama model with random single-precision weights, in version 3 of the GGUF format. Its
 * tokens are bytes, and it generates only the letters a to z.
 */
#include <err.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The K-quants need rows of a multiple of 256 weights. */
#define WIDTH 256
#define FEED_FORWARD 512
#define LAYERS 2
#define HEADS 4
#define KV_HEADS 2
#define KV_WIDTH (WIDTH / HEADS * KV_HEADS)
#define CONTEXT 256

/* llama.cpp expects these three first. The bytes follow. */
static const char * const special_tokens[] = { "<unk>", "<s>", "</s>" };
#define FIRST_BYTE 3
#define TOKENS (FIRST_BYTE + 256)

#define GGUF_ALIGNMENT 32
#define GGML_TYPE_F32 0
enum { GGUF_U32 = 4, GGUF_I32 = 5, GGUF_F32 = 6, GGUF_STRING = 8, GGUF_ARRAY = 9 };
enum { TOKEN_UNKNOWN = 2, TOKEN_CONTROL = 3, TOKEN_BYTE = 6 };

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* A tensor of one row is the weight of a normalisation. */
struct tensor {
	char name[32];
	uint64_t columns, rows;
};

static const struct tensor outer_tensors[] = {
	{ "token_embd", WIDTH, TOKENS },
	{ "output_norm", WIDTH, 1 },
	{ "output", WIDTH, TOKENS },
};

static const struct tensor layer_tensors[] = {
	{ "attn_norm", WIDTH, 1 },
	{ "attn_q", WIDTH, WIDTH },
	{ "attn_k", WIDTH, KV_WIDTH },
	{ "attn_v", WIDTH, KV_WIDTH },
	{ "attn_output", WIDTH, WIDTH },
	{ "ffn_norm", WIDTH, 1 },
	{ "ffn_gate", WIDTH, FEED_FORWARD },
	{ "ffn_up", WIDTH, FEED_FORWARD },
	{ "ffn_down", FEED_FORWARD, WIDTH },
};

#define TENSORS (ARRAY_SIZE(outer_tensors) + LAYERS * ARRAY_SIZE(layer_tensors))

static const struct {
	const char *key;
	uint32_t value;
} dimensions[] = {
	{ "llama.context_length", CONTEXT },
	{ "llama.embedding_length", WIDTH },
	{ "llama.feed_forward_length", FEED_FORWARD },
	{ "llama.block_count", LAYERS },
	{ "llama.attention.head_count", HEADS },
	{ "llama.attention.head_count_kv", KV_HEADS },
};

/* The keys that put_metadata() writes besides the dimensions. */
#define OTHER_KEYS 5

static size_t written;

static void put(const void *data, size_t size)
{
	if (fwrite(data, 1, size, stdout) != size)
		err(1, "cannot write the model");
	written += size;
}

#define PUT(type, value) put(&(type){ value }, sizeof(type))

static void put_string(const char *string)
{
	PUT(uint64_t, strlen(string));
	put(string, strlen(string));
}

static void put_key(const char *key, uint32_t type)
{
	put_string(key);
	PUT(uint32_t, type);
}

/* Starts an array that has an element for each token. */
static void put_token_array(const char *key, uint32_t type)
{
	put_key(key, GGUF_ARRAY);
	PUT(uint32_t, type);
	PUT(uint64_t, TOKENS);
}

static void put_metadata(void)
{
	char name[16];

	put_key("general.architecture", GGUF_STRING);
	put_string("llama");
	for (size_t i = 0; i < ARRAY_SIZE(dimensions); i++) {
		put_key(dimensions[i].key, GGUF_U32);
		PUT(uint32_t, dimensions[i].value);
	}
	put_key("llama.attention.layer_norm_rms_epsilon", GGUF_F32);
	PUT(float, 1e-5F);

	put_key("tokenizer.ggml.model", GGUF_STRING);
	put_string("llama");
	put_token_array("tokenizer.ggml.tokens", GGUF_STRING);
	for (int token = 0; token < FIRST_BYTE; token++)
		put_string(special_tokens[token]);
	for (int byte = 0; byte < 256; byte++) {
		snprintf(name, sizeof(name), "<0x%02X>", byte);
		put_string(name);
	}
	put_token_array("tokenizer.ggml.token_type", GGUF_I32);
	PUT(int32_t, TOKEN_UNKNOWN);
	for (int token = 1; token < TOKENS; token++)
		PUT(int32_t, token < FIRST_BYTE ? TOKEN_CONTROL : TOKEN_BYTE);
}

static struct tensor tensor_at(size_t index)
{
	struct tensor tensor;
	const char *name;

	if (index < ARRAY_SIZE(outer_tensors)) {
		tensor = outer_tensors[index];
		snprintf(tensor.name, sizeof(tensor.name), "%.16s.weight", outer_tensors[index].name);
		return tensor;
	}
	index -= ARRAY_SIZE(outer_tensors);
	tensor = layer_tensors[index % ARRAY_SIZE(layer_tensors)];
	name = layer_tensors[index % ARRAY_SIZE(layer_tensors)].name;
	snprintf(tensor.name, sizeof(tensor.name), "blk.%zu.%.16s.weight",
		 index / ARRAY_SIZE(layer_tensors), name);
	return tensor;
}

/* Every size is a multiple of the alignment, so the tensors' data needs no padding. */
static void put_tensor_list(void)
{
	uint64_t offset = 0;

	for (size_t i = 0; i < TENSORS; i++) {
		struct tensor tensor = tensor_at(i);

		put_string(tensor.name);
		PUT(uint32_t, 2);
		PUT(uint64_t, tensor.columns);
		PUT(uint64_t, tensor.rows);
		PUT(uint32_t, GGML_TYPE_F32);
		PUT(uint64_t, offset);
		offset += tensor.columns * tensor.rows * sizeof(float);
	}
}

static bool is_letter(uint64_t token)
{
	return token >= FIRST_BYTE + 'a' && token <= FIRST_BYTE + 'z';
}

static float weight_in(const struct tensor *tensor, uint64_t row)
{
	float noise = 2 * drand48() - 1;

	if (tensor->rows == 1)
		return 1 + noise / 4;
	/* With a logit of 0, no other token beats the best of the letters. */
	if (!strcmp(tensor->name, "output.weight") && !is_letter(row))
		return 0;
	/* At this size a product is about as large as its input, so every layer counts. */
	return noise / 8;
}

static void put_weights(void)
{
	for (size_t i = 0; i < TENSORS; i++) {
		struct tensor tensor = tensor_at(i);

		for (uint64_t at = 0; at < tensor.columns * tensor.rows; at++)
			PUT(float, weight_in(&tensor, at / tensor.columns));
	}
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "usage: tiny_model SEED >FILE");
	srand48(strtol(argv[1], NULL, 0));

	put("GGUF", 4);
	PUT(uint32_t, 3);
	PUT(uint64_t, TENSORS);
	PUT(uint64_t, ARRAY_SIZE(dimensions) + OTHER_KEYS);
	put_metadata();
	put_tensor_list();
	while (written % GGUF_ALIGNMENT)
		PUT(char, 0);
	put_weights();
	if (fclose(stdout))
		err(1, "cannot write the model");
	return 0;
}
