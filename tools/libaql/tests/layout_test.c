// SPDX-License-Identifier: MIT
/* Our layouts against the headers of AMD's runtime. */
#include <hsa/amd_hsa_queue.h>
#include <hsa/amd_hsa_signal.h>
#include <hsa/hsa.h>

#include "check.h"

#define SAME_PLACE(field)	assert_true(offsetof(ours, field) == offsetof(theirs, field))
#define SAME(field) \
	(SAME_PLACE(field), assert_true(sizeof(((ours){}).field) == sizeof(((theirs){}).field)))
#define SAME_ADDRESS(field)	(SAME_PLACE(field), assert_true(sizeof(((ours){}).field) == 8))

static void dispatch_packet_is_hsas(void **unused)
{
	typedef struct aql_dispatch_packet ours;
	typedef hsa_kernel_dispatch_packet_t theirs;

	assert_true(sizeof(ours) == sizeof(theirs));
	SAME(header);
	SAME(setup);
	SAME(workgroup_size_x);
	SAME(workgroup_size_y);
	SAME(workgroup_size_z);
	SAME(reserved0);
	SAME(grid_size_x);
	SAME(grid_size_y);
	SAME(grid_size_z);
	SAME(private_segment_size);
	SAME(group_segment_size);
	SAME(kernel_object);
	SAME_ADDRESS(kernarg_address);
	SAME(reserved2);
	SAME(completion_signal);
}

static void barrier_packet_is_hsas(void **unused)
{
	typedef struct aql_barrier_packet ours;
	typedef hsa_barrier_and_packet_t theirs;

	assert_true(sizeof(ours) == sizeof(theirs));
	SAME(header);
	SAME(reserved0);
	SAME(reserved1);
	SAME(dep_signal);
	SAME(reserved2);
	SAME(completion_signal);
}

static void header_is_hsas(void **unused)
{
	assert_true(aql_header(AQL_PACKET_DISPATCH, true, AQL_FENCE_AGENT, AQL_FENCE_SYSTEM) ==
	      (HSA_PACKET_TYPE_KERNEL_DISPATCH | 1 << HSA_PACKET_HEADER_BARRIER |
	       HSA_FENCE_SCOPE_AGENT << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
	       HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE));
	assert_true(aql_header(AQL_PACKET_INVALID, false, 0, 0) == HSA_PACKET_TYPE_INVALID);
	assert_true(aql_header(AQL_PACKET_BARRIER_AND, false, 0, 0) == HSA_PACKET_TYPE_BARRIER_AND);
	assert_true(aql_header(AQL_PACKET_BARRIER_OR, false, 0, 0) == HSA_PACKET_TYPE_BARRIER_OR);
	assert_true((int)DRM_AQL_CONDITION_LT == (int)HSA_SIGNAL_CONDITION_LT);
	assert_true((int)DRM_AQL_CONDITION_GTE == (int)HSA_SIGNAL_CONDITION_GTE);
}

static void signal_is_amds(void **unused)
{
	typedef struct aql_amd_signal ours;
	typedef amd_signal_t theirs;

	assert_true(sizeof(ours) == sizeof(theirs));
	SAME(kind);
	SAME(value);
	SAME(event_mailbox_ptr);
	SAME(event_id);
	SAME(start_ts);
	SAME(end_ts);
	SAME_ADDRESS(queue_ptr);
}

static void queue_is_amds(void **unused)
{
	typedef struct aql_amd_queue ours;
	typedef amd_queue_t theirs;

	assert_true(sizeof(ours) == sizeof(theirs));
	assert_true(offsetof(ours, base_address) == offsetof(theirs, hsa_queue.base_address));
	assert_true(offsetof(ours, size) == offsetof(theirs, hsa_queue.size));
	SAME(write_dispatch_id);
	SAME(group_segment_aperture_base_hi);
	SAME(private_segment_aperture_base_hi);
	SAME(max_cu_id);
	SAME(max_wave_id);
	SAME(read_dispatch_id);
	SAME(read_dispatch_id_field_base_byte_offset);
	SAME(compute_tmpring_size);
	SAME(scratch_backing_memory_location);
	SAME(scratch_wave64_lane_byte_size);
	SAME(queue_properties);
	SAME(queue_inactive_signal);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(dispatch_packet_is_hsas),
		cmocka_unit_test(barrier_packet_is_hsas),
		cmocka_unit_test(header_is_hsas),
		cmocka_unit_test(signal_is_amds),
		cmocka_unit_test(queue_is_amds),
	};

	cmocka_set_message_output(CM_OUTPUT_TAP);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
