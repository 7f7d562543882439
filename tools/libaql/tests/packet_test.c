// SPDX-License-Identifier: MIT
/* The packet builder at its limits, and the words for what it refuses. */
#include <stdio.h>
#include <string.h>

#include <aql/validate.h>

#include "check.h"

static _Alignas(16) uint8_t kernarg[512];
static union aql_packet packet;

static int build_from(const char *path, const char *name, struct aql_launch launch)
{
	struct aql_code *code = open_code(path);
	struct aql_kernel kernel = unloaded_kernel(code, aql_code_find(code, name));
	int result;

	launch.kernel = &kernel;
	result = aql_packet_build(unbacked_queue(), &launch, kernarg, &packet);
	aql_code_close(code);
	return result;
}

#define ONE_ITEM	.grid = AQL_DIM3(1), .group = AQL_DIM3(1)
#define BUILD(...)	build_from("v5.hsaco", "nothing", (struct aql_launch){ __VA_ARGS__ })
#define BLOCKS(blocks, threads) \
	BUILD(.grid = AQL_DIM3 blocks, .group = AQL_DIM3 threads, .flags = AQL_LAUNCH_BLOCKS)

TEST(largest_sizes_fit)
{
	CHECK(!BLOCKS((16777215), (256)) && packet.dispatch.grid_size_x == 0xffffff00);
	CHECK(!BLOCKS((1, 1, UINT32_MAX), (1)) && packet.dispatch.grid_size_z == UINT32_MAX);
	CHECK(!BLOCKS((1), (16, 8, 8)) && packet.dispatch.setup == 3);
	CHECK(!BUILD(ONE_ITEM, .dynamic_lds = 65536));
	CHECK(packet.dispatch.group_segment_size == 65536);
	CHECK(packet.dispatch.setup == 1 && packet.header == 0x1502);
}

TEST(no_size_is_narrowed)
{
	CHECK_FAILS(BLOCKS((16777216), (256)), EINVAL,
		    "grid_size_x would be 16777216 blocks of 256");
	CHECK_FAILS(BLOCKS((1, 1ULL << 62), (1, 4)), EINVAL, "grid_size_y");
	CHECK_FAILS(BLOCKS((-1), (1)), EINVAL, "grid_size_x");
	CHECK_FAILS(BLOCKS((1), (1, 1, 65537)), EINVAL, "workgroup_size_z is 65537");
	CHECK_FAILS(BLOCKS((1), (32, 32, 2)), EINVAL, "workgroup_size is 2048");
	CHECK_FAILS(BLOCKS((1), (0)), EINVAL, "workgroup_size_x is 0");
	CHECK_FAILS(BUILD(.grid = AQL_DIM3((1ULL << 32) + 64), .group = AQL_DIM3(64)), EINVAL,
		    "grid_size_x is 4294967360");
	CHECK_FAILS(BUILD(ONE_ITEM, .dynamic_lds = (1ULL << 32) + 16), EINVAL,
		    "group_segment_size is 4294967312");
	CHECK_FAILS(BUILD(ONE_ITEM, .dynamic_stack = (1ULL << 32) + 16), EINVAL,
		    "private_segment_size is 4294967312");
	CHECK_FAILS(BUILD(ONE_ITEM, .flags = AQL_LAUNCH_FENCES, .release = 4), EINVAL, "scope 4");
}

TEST(sums_do_not_wrap)
{
	size_t huge = SIZE_MAX - 3, small = 8;
	void *null = NULL;
	struct aql_launch launch = { ONE_ITEM, .args = (void *[]){ &null, &huge, &small } };

	CHECK_FAILS(build_from("opencl.hsaco", "local_args", launch), EINVAL, "group_segment_size");
	huge = 8;
	launch.dynamic_lds = UINT64_MAX - 3;
	CHECK_FAILS(build_from("opencl.hsaco", "local_args", launch), EINVAL, "group_segment_size");
	launch.dynamic_lds = 0;
	launch.dynamic_stack = UINT64_MAX - 3;
	CHECK_FAILS(build_from("v5.hsaco", "private_16", launch), EINVAL, "private_segment_size");
}

TEST(no_blocks_is_a_barrier)
{
	CHECK(!BLOCKS((5, 0, 1ULL << 40), (64)) && packet.header == 0x1503);
	CHECK(!packet.barrier.dep_signal[0] && !packet.barrier.dep_signal[3]);
	CHECK_FAILS(BLOCKS((0), (2000)), EINVAL, "workgroup_size is 2000");
}

TEST(zero_at_the_end_of_a_grid_is_not_guessed_at)
{
	CHECK(!BUILD(.grid = { .x = 64, .y = 2 }, .group = { .x = 64 }));
	CHECK(packet.header == 0x1502 && packet.dispatch.setup == 2);
	CHECK(packet.dispatch.grid_size_z == 1 && packet.dispatch.workgroup_size_y == 1);
	CHECK_FAILS(BLOCKS((5, 4, 0), (64)), EINVAL, "grid.z is 0 or was left out");
	CHECK_FAILS(BUILD(.grid = { .x = 64 }, .group = AQL_DIM3(8, 8)), EINVAL, "grid.y is 0");
	CHECK_FAILS(BUILD(.group = AQL_DIM3(64)), EINVAL, "grid.x is 0");
	CHECK_FAILS(BLOCKS((1), (8, 0)), EINVAL, "workgroup_size_y is 0");
}

TEST(launch_may_state_its_dimensions)
{
	CHECK(!BUILD(ONE_ITEM, .dimensions = 2) && packet.dispatch.setup == 2);
	CHECK(!BUILD(.grid = { .x = 8 }, .group = AQL_DIM3(8), .dimensions = 1));
	CHECK(packet.header == 0x1502 && packet.dispatch.setup == 1);
	CHECK(!BUILD(.group = AQL_DIM3(8), .dimensions = 1) && packet.header == 0x1503);
	CHECK_FAILS(BUILD(.grid = AQL_DIM3(8, 2), .group = AQL_DIM3(8), .dimensions = 1), EINVAL,
		    "axis y is used");
	CHECK_FAILS(BUILD(ONE_ITEM, .dimensions = 4), EINVAL, "dimensions is 4");
}

TEST(structure_may_be_shorter_or_longer)
{
	struct aql_code *code = open_code("v5.hsaco");
	struct aql_kernel kernel = unloaded_kernel(code, aql_code_find(code, "nothing"));
	struct {
		struct aql_launch launch;
		uint64_t newer;
	} longer = { { &kernel, ONE_ITEM, .dimensions = 3 }, 0 };
	size_t shorter = offsetof(struct aql_launch, dimensions);

#define BUILD_SIZED(size) (aql_packet_build)(unbacked_queue(), &longer.launch, kernarg, &packet, size)
	CHECK(!BUILD_SIZED(shorter) && packet.dispatch.setup == 1);
	CHECK(!BUILD_SIZED(sizeof(longer)) && packet.dispatch.setup == 3);
	longer.newer = 1;
	CHECK_FAILS(BUILD_SIZED(sizeof(longer)), E2BIG, "this library knows only");
	CHECK_FAILS(BUILD_SIZED(0), EINVAL, "not the size");
	CHECK_FAILS(aql_launch(NULL, &longer.launch), EINVAL, "the queue is null");
	CHECK_FAILS(aql_packet_build(unbacked_queue(), NULL, kernarg, &packet), EINVAL, "is null");
	aql_code_close(code);
}

TEST(compiled_bounds_hold)
{
	struct aql_launch launch = { .grid = AQL_DIM3(64, 64), .group = AQL_DIM3(4, 8) };
	uint64_t zero = 0;

	CHECK_FAILS(build_from("opencl.hsaco", "fixed_group", launch), EINVAL, "for 8,4,1 only");
	CHECK_FAILS(build_from("opencl.hsaco", "copy_hidden", launch), EINVAL, "takes 2 arguments");
	launch.group.x = 64;
	launch.args = (void *[]){ &zero, &zero };
	CHECK_FAILS(build_from("opencl.hsaco", "copy_hidden", launch), EINVAL, "at most 256");
}

static uint64_t hidden(size_t offset, size_t size)
{
	uint64_t value = 0;

	/* They follow a pointer and an int, aligned to 8. */
	memcpy(&value, kernarg + 16 + offset, size);
	return value;
}

/* The offsets are those of "Code Object V5 Metadata" in LLVM's guide. */
TEST(hidden_arguments_are_filled)
{
	static const struct aql_services services = { 1, 2, 3, 4, 5, 6 };
	uint64_t zero = 0;

	memset(kernarg, 0xff, sizeof(kernarg));
	CHECK(!build_from("opencl2.hsaco", "copy_hidden", (struct aql_launch){
		.grid = AQL_DIM3(100, 11, 7),
		.group = AQL_DIM3(8, 4, 2),
		.args = (void *[]){ &zero, &zero },
		.global_offset = { 10, 20, 1ULL << 40 },
		.services = &services,
	}));
	CHECK(hidden(0, 4) == 12 && hidden(4, 4) == 2 && hidden(8, 4) == 3);
	CHECK(hidden(12, 2) == 8 && hidden(14, 2) == 4 && hidden(16, 2) == 2);
	CHECK(hidden(18, 2) == 4 && hidden(20, 2) == 3 && hidden(22, 2) == 1);
	CHECK(hidden(24, 8) == 0);
	CHECK(hidden(40, 8) == 10 && hidden(48, 8) == 20 && hidden(56, 8) == 1ULL << 40);
	CHECK(hidden(64, 2) == 3);
	CHECK(hidden(80, 8) == 2 && hidden(88, 8) == 6 && hidden(96, 8) == 3);
	CHECK(hidden(104, 8) == 4 && hidden(112, 8) == 5);
	CHECK(hidden(200, 8) == (uintptr_t)aql_queue_amd(unbacked_queue()));
}

TEST(every_rule_has_words)
{
	for (uint32_t rule = DRM_AQL_RULE_PACKET_TYPE; rule <= DRM_AQL_RULE_HARDWARE; rule++) {
		struct drm_aql_violation violation = { DRM_AQL_FIELD_SETUP, rule, 7, 3 };
		char text[AQL_TEXT_BYTES];

		CHECK(aql_violation_format(&violation, text, sizeof(text)) == (int)strlen(text));
		CHECK(!strncmp(text, "setup ", 6) && !strstr(text, "newer"));
		CHECK(rule == DRM_AQL_RULE_NULL || strchr(text, '7'));
	}
}

TEST(statuses_name_the_culprit)
{
	struct drm_aql_queue_status queue = {
		.queue_id = 4,
		.state = DRM_AQL_QUEUE_REJECTED,
		.rejected_index = 9,
		.violation = { DRM_AQL_FIELD_GROUP_SEGMENT_SIZE, DRM_AQL_RULE_TOO_LARGE, 65537,
			       65536 },
	};
	struct drm_aql_vm_status vm = {
		.state = DRM_AQL_VM_PAGE_FAULT,
		.fault_address = 0x7000,
		.fault_access = DRM_AQL_FAULT_WRITE,
	};
	char text[AQL_TEXT_BYTES];

	aql_queue_status_format(&queue, text, sizeof(text));
	CHECK(!strcmp(text, "queue 4 rejected packet 9: group_segment_size is 65537, "
			    "but the bytes of LDS for a workgroup must be at most 65536"));
	aql_vm_status_format(&vm, text, sizeof(text));
	CHECK(!strcmp(text, "GPU page fault: write to the page at 0x7000"));

	CHECK(!strcmp(aql_queue_state_name(DRM_AQL_QUEUE_LOST), "lost"));
	CHECK(!strcmp(aql_queue_wait_name(DRM_AQL_WAITS_FOR_SCRATCH), "scratch"));
	CHECK(!strcmp(aql_vm_state_name(DRM_AQL_VM_PAGES_REPLACED + 1), "unknown"));
}

TEST(deadline_saturates)
{
	CHECK(aql_deadline(UINT64_MAX) == AQL_FOREVER && aql_deadline(INT64_MAX) == AQL_FOREVER);
	CHECK(aql_deadline(NS_PER_SECOND * 1000) > aql_deadline(0));
}
