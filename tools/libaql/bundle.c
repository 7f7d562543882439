// SPDX-License-Identifier: MIT
/* Clang's offload bundles, plain and compressed: what "hipcc --genco" writes. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#include "code.h"

#define PLAIN_MAGIC		"__CLANG_OFFLOAD_BUNDLE__"
#define COMPRESSED_MAGIC	"CCOB"
#define METHOD_ZLIB		0
#define METHOD_ZSTD		1

/* An entry's id is KIND-TRIPLE-PROCESSOR[:FEATURE]..., with or without an empty environment. */
#define TRIPLE			"amdgcn-amd-amdhsa-"

/* Reads past the end yield zeros and are remembered. */
struct reader {
	const uint8_t *bytes;
	size_t size, position;
	bool overrun;
};

static const uint8_t *take(struct reader *reader, uint64_t size)
{
	const uint8_t *start = reader->bytes + reader->position;

	if (!fits(reader->position, size, reader->size)) {
		reader->overrun = true;
		return NULL;
	}
	reader->position += size;
	return start;
}

static uint64_t take_number(struct reader *reader, size_t size)
{
	const uint8_t *bytes = take(reader, size);
	uint64_t value = 0;

	while (bytes && size--)
		value = value << 8 | bytes[size];
	return value;
}

static bool starts_with(const uint8_t *bytes, size_t size, const char *magic)
{
	return size >= strlen(magic) && !memcmp(bytes, magic, strlen(magic));
}

bool libaql_is_bundle(const uint8_t *bytes, size_t size)
{
	return starts_with(bytes, size, PLAIN_MAGIC) || starts_with(bytes, size, COMPRESSED_MAGIC);
}

static void replace_file(struct aql_code *code, uint8_t *file, size_t size)
{
	free(code->file);
	code->file = file;
	code->file_size = size;
}

static int decompress(struct aql_code *code)
{
	struct reader reader = { code->file, code->file_size, strlen(COMPRESSED_MAGIC), false };
	uint64_t version = take_number(&reader, 2), method = take_number(&reader, 2);
	size_t width = version < 3 ? 4 : 8;
	uint64_t total = version < 2 ? code->file_size : take_number(&reader, width);
	uint64_t size = take_number(&reader, width);
	const uint8_t *packed;
	uLongf unpacked = size;
	uint8_t *plain;

	take(&reader, 8); /* A hash, for caches. */
	if (reader.overrun || !size || total < reader.position || total > code->file_size)
		return libaql_damaged("the compressed bundle is cut short");
	if (version < 1 || version > 3 || method > METHOD_ZSTD)
		return libaql_fail(-ENOEXEC, "a compressed bundle of unknown version %" PRIu64
				   " or method %" PRIu64, version, method);
	if (size > AQL_MAX_CODE_BYTES)
		return libaql_fail(-EFBIG, "too large: the bundle unpacks to %" PRIu64
				   " bytes, and the limit is %u", size, AQL_MAX_CODE_BYTES);

	plain = malloc(size);
	if (!plain)
		return libaql_no_memory();
	packed = code->file + reader.position;
	if (method == METHOD_ZSTD)
		unpacked = ZSTD_decompress(plain, size, packed, total - reader.position);
	else if (uncompress(plain, &unpacked, packed, total - reader.position) != Z_OK)
		unpacked = 0;
	replace_file(code, plain, size);
	if (unpacked != size || !starts_with(plain, size, PLAIN_MAGIC))
		return libaql_damaged("the compressed bundle does not unpack");
	return 0;
}

/* Notes the entry's processor in @seen. Returns 2 for our GPU, 1 for its family, else 0. */
static int rank_entry(const char *id, size_t length, struct name_list *seen)
{
	const char *name = memmem(id, length, TRIPLE, strlen(TRIPLE)), *end = id + length;

	if (!name)
		return 0;
	name += strlen(TRIPLE);
	if (name < end && *name == '-')
		name++;
	length = 0;
	while (name + length < end && name[length] != ':')
		length++;
	libaql_name_list_add(seen, name, length);
	if (length == strlen(PROCESSOR) && !memcmp(name, PROCESSOR, length))
		return 2;
	return length == strlen(GENERIC_PROCESSOR) && !memcmp(name, GENERIC_PROCESSOR, length);
}

static int extract(struct aql_code *code)
{
	struct reader reader = { code->file, code->file_size, strlen(PLAIN_MAGIC), false };
	uint64_t count = take_number(&reader, 8), best_offset = 0, best_size = 0;
	struct name_list seen = {};
	uint8_t *entry;
	int best = 0;

	while (count-- && !reader.overrun) {
		uint64_t offset = take_number(&reader, 8), size = take_number(&reader, 8);
		uint64_t length = take_number(&reader, 8);
		const char *id = (const char *)take(&reader, length);
		int rank = id ? rank_entry(id, length, &seen) : 0;

		if (rank > best) {
			best = rank;
			best_offset = offset;
			best_size = size;
		}
	}
	if (reader.overrun)
		return libaql_damaged("the bundle's list of entries is cut short");
	if (!best)
		return libaql_fail(-ENOEXEC,
				   "the bundle has code for %s, but the GPU is " PROCESSOR,
				   seen.length ? seen.text : "no AMD GPU");
	if (!best_size || !fits(best_offset, best_size, code->file_size))
		return libaql_damaged("the bundle's entry is empty or ends beyond the file");

	entry = malloc(best_size);
	if (!entry)
		return libaql_no_memory();
	replace_file(code, memcpy(entry, code->file + best_offset, best_size), best_size);
	return 0;
}

int libaql_unbundle(struct aql_code *code)
{
	bool compressed = starts_with(code->file, code->file_size, COMPRESSED_MAGIC);

	return (compressed ? decompress(code) : 0) ?: extract(code);
}
