// SPDX-License-Identifier: MIT
/* Parsing code objects, and what is said about those that cannot be parsed. */
#include <elf.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "check.h"

static const struct aql_kernel_info *kernel_named(const struct aql_code *code, const char *name)
{
	struct aql_kernel kernel = unloaded_kernel(code, aql_code_find(code, name));

	return aql_kernel_info(&kernel);
}

TEST(every_version_parses)
{
	static const struct {
		const char *path, *processor;
		uint32_t version, wave_size;
	} objects[] = {
		{ "v4.hsaco", "gfx1100", 4, 32 },
		{ "v5.hsaco", "gfx1100", 5, 32 },
		{ "v6.hsaco", "gfx1100", 6, 32 },
		{ "generic.hsaco", "gfx11-generic", 6, 32 },
		{ "wave64.hsaco", "gfx1100", 5, 64 },
		{ "stripped.hsaco", "gfx1100", 5, 32 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(objects); i++) {
		struct aql_code *code = open_code(objects[i].path);
		const struct aql_code_info *info = aql_code_info(code);

		CHECK(!strcmp(info->processor, objects[i].processor));
		CHECK(info->version == objects[i].version);
		CHECK(aql_code_kernel(code, info->kernel_count - 1));
		CHECK(!aql_code_kernel(code, info->kernel_count));
		CHECK(kernel_named(code, "reverse")->wave_size == objects[i].wave_size);
		CHECK(kernel_named(code, "reverse")->arg_count == 3);
		CHECK(kernel_named(code, "reverse")->group_segment_size >= 20);
		CHECK(kernel_named(code, "private_4096")->private_segment_size >= 4096);
		CHECK(info->version < 5 || kernel_named(code, "recurse")->dynamic_stack);
		aql_code_close(code);
	}
}

TEST(arguments_are_described)
{
	struct aql_code *code = open_code("opencl.hsaco");
	const struct aql_arg_info *mixed = kernel_named(code, "mixed_args")->args;
	const struct aql_arg_info *local = kernel_named(code, "local_args")->args;

	CHECK(mixed[0].kind == AQL_ARG_BUFFER && !strcmp(mixed[0].name, "out"));
	CHECK(mixed[1].kind == AQL_ARG_VALUE && mixed[1].offset == 8 && mixed[1].size == 1);
	CHECK(mixed[2].offset == 16 && mixed[2].size == 16);
	CHECK(!strcmp(mixed[4].type_name, "double"));
	CHECK(local[2].kind == AQL_ARG_LOCAL && local[2].pointee_align == 8);
	CHECK(kernel_named(code, "copy_hidden")->arg_count == 2);
	CHECK(kernel_named(code, "fixed_group")->required_workgroup_size[1] == 4);
	aql_code_close(code);
}

static uint64_t offset_of(const struct aql_code *code, const char *name)
{
	bool ambiguous;

	return libaql_elf_symbol(code, name, &ambiguous)->offset;
}

static uintptr_t pointer_at(const struct aql_code *code, const uint8_t *image, const char *name)
{
	uintptr_t value;

	memcpy(&value, image + offset_of(code, name), sizeof(value));
	return value - (uintptr_t)image;
}

TEST(pointers_are_relocated)
{
	struct aql_code *code = open_code("v5.hsaco");
	uint8_t *image = calloc(1, code->info.image_bytes);

	libaql_image_write(code, image);
	CHECK(pointer_at(code, image, "third_prime") == offset_of(code, "primes") + 8);
	CHECK(pointer_at(code, image, "to_exported") == offset_of(code, "exported"));
	free(image);
	aql_code_close(code);
}

static void check_is_hip(struct blob blob)
{
	struct aql_code *code;

	if (CHECK(!aql_code_parse(blob.bytes, blob.size, &code))) {
		CHECK(aql_code_find(code, "_Z5twiceIiEvPT_") == 0);
		aql_code_close(code);
	}
	free(blob.bytes);
}

TEST(bundles_yield_our_gpus_code)
{
	struct blob bundle = read_blob("bundle.hsaco");

	for (uint16_t version = 1; version <= 3; version++) {
		check_is_hip(compress_bundle(bundle, version, false));
		check_is_hip(compress_bundle(bundle, version, true));
	}
	check_is_hip(bundle);
}

TEST(bundle_for_other_gpus_lists_them)
{
	struct blob bundle = read_blob("bundle.hsaco");
	char *id = memmem(bundle.bytes, bundle.size, "gfx1100", 7);
	struct aql_code *code;

	id[6] = '2';
	CHECK_FAILS(aql_code_parse(bundle.bytes, bundle.size, &code), ENOEXEC,
		    "has code for gfx90a, gfx1102, but the GPU is gfx1100");
	free(bundle.bytes);
}

TEST(wrong_files_are_named)
{
	struct aql_code *code;

	CHECK_FAILS(aql_code_open("absent.hsaco", &code), ENOENT, "absent.hsaco: No such file");
	CHECK_FAILS(aql_code_open("two\nlines\033", &code), ENOENT, "two?lines?: No such file");
	CHECK_FAILS(aql_code_open(".", &code), EISDIR, ".: Is a directory");
	CHECK_FAILS(aql_code_open("/dev/null", &code), ENOEXEC, "it is empty");
	CHECK_FAILS(aql_code_open("/dev/zero", &code), ENOEXEC, "not a code object");
	CHECK_FAILS(aql_code_open("/proc/self/exe", &code), ENOEXEC, "not an AMD GPU");
	CHECK_FAILS(aql_code_open("gfx90a.hsaco", &code), ENOEXEC, "compiled for gfx90a");
	CHECK_FAILS(aql_code_open("unlinked.hsaco", &code), ENOEXEC, "without -c");
	CHECK_FAILS(aql_code_open("undefined.hsaco", &code), ENOEXEC, "\"elsewhere\"");
	CHECK_FAILS(aql_code_open("unrun.hsaco", &code), ENOEXEC, "no kernel that runs them");
	CHECK_FAILS(aql_code_parse("kernel void k() {}", 18, &code), ENOEXEC, "not a code object");
}

TEST(long_path_keeps_the_cause)
{
	char path[PATH_MAX] = "";
	struct aql_code *code;

	for (size_t i = 0; i < sizeof(path) - 1; i++)
		path[i] = i % 2 ? '/' : 'x';
	CHECK_FAILS(aql_code_open(path, &code), ENOENT, "No such file");
}

TEST(missing_kernel_lists_the_others)
{
	struct aql_code *code = open_code("opencl.hsaco");

	CHECK_FAILS(aql_code_find(code, "mixed"), ENOENT,
		    "\"mixed\"; the code object has copy_hidden, fixed_group, local_args, ");
	aql_code_close(code);
}

TEST(every_truncation_is_refused)
{
	struct blob blob = read_blob("opencl.hsaco");
	struct aql_code *code;

	for (size_t size = SELFMAG; size < blob.size; size++)
		CHECK_FAILS(aql_code_parse(blob.bytes, size, &code), ENOEXEC, "cut short");
	free(blob.bytes);
}

TEST(old_version_is_named)
{
	struct blob blob = read_blob("v4.hsaco");
	struct aql_code *code;

	blob.bytes[EI_ABIVERSION]--;
	CHECK_FAILS(aql_code_parse(blob.bytes, blob.size, &code), ENOEXEC, "version 3");
	free(blob.bytes);
}

TEST(oversized_is_refused)
{
	struct blob blob = read_blob("v5.hsaco");
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)blob.bytes;
	Elf64_Phdr *segments = (Elf64_Phdr *)(blob.bytes + header->e_phoff);
	int sparse = memfd_create("sparse", MFD_CLOEXEC);
	struct aql_code *code;
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", sparse);
	CHECK(!ftruncate(sparse, AQL_MAX_CODE_BYTES + 1L));
	CHECK_FAILS(aql_code_open(path, &code), EFBIG, "too large");
	close(sparse);

	for (int i = 0; i < header->e_phnum; i++)
		segments[i].p_memsz = 1ULL << 40;
	CHECK_FAILS(aql_code_parse(blob.bytes, blob.size, &code), EFBIG, "too large");
	free(blob.bytes);
}

TEST(other_nodes_are_not_opened)
{
	struct aql_device *device;

	CHECK_FAILS(aql_device_open_path("/dev/null", &device), ENOTTY, "/dev/null: not a DRM");
	CHECK_FAILS(aql_device_open_path("absent", &device), ENOENT, "absent: No such file");
	CHECK_FAILS(aql_device_open_fd(-1, &device), EBADF, "descriptor -1");
}
