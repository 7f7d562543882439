// SPDX-License-Identifier: GPL-2.0-only
/* System suspend, as far as the devices: pm_test wakes the machine again by itself. */
#include "clients.h"

#define PM_TEST		"/sys/power/pm_test"
#define PM_ASYNC	"/sys/power/pm_async"
#define PM_TEST_DELAY	"/sys/module/suspend/parameters/pm_test_delay"

DISRUPTIVE_FIXTURE(suspend);

static bool was_last_to_refuse(const char *pci)
{
	char *name = read_text("/sys/power/suspend_stats/last_failed_dev");
	bool refused = name && strstr(name, pci);

	free(name);
	return refused;
}

/*
 * Returns 0, or the negative errno with which the device @pci refused. The guest's
 * virtio-fs always refuses. But one by one, devices behind a bridge come before it,
 * and the kernel resumes them as it backs out.
 */
static int suspend_and_resume(const char *pci)
{
	char *delay = read_text(PM_TEST_DELAY), *async = read_text(PM_ASYNC);
	int err;

	require(delay && async && write_text(PM_TEST_DELAY, "0") && write_text(PM_ASYNC, "0") &&
		write_text(PM_TEST, "devices"));
	err = write_text("/sys/power/state", "freeze") ? 0 : -errno;
	require(write_text(PM_TEST, "none") && write_text(PM_TEST_DELAY, delay) &&
		write_text(PM_ASYNC, async));
	free(delay);
	free(async);
	return was_last_to_refuse(pci) ? err : 0;
}

TEST_F(suspend, works_with_no_clients)
{
	NEEDS(!access(PM_TEST, W_OK), "a kernel with CONFIG_PM_DEBUG");
	ASSERT_TRUE(queue_works(queue_new(self->gpu, DRM_AQL_QUEUE_CHECKED)));
	gpu_close(self->gpu);

	for (int round = 0; round < 2; round++) {
		struct emu_counters before = emu_counters(self->pci);

		ASSERT_EQ(0, suspend_and_resume(self->pci));
		EXPECT_TRUE(device_works(self->pci));
		/* The card kept its power, so the driver found it running. */
		EXPECT_EQ(1, emu_since(self->pci, &before, "resets"));
	}
}

TEST_F(suspend, is_refused_while_there_is_a_client)
{
	int log = log_follow();
	struct aql_amd_signal *done;
	struct client *client;
	struct gate *gate;
	char *messages;

	NEEDS(!access(PM_TEST, W_OK), "a kernel with CONFIG_PM_DEBUG");
	client = client_start(self->pci);
	gate = queue_hold(client->checked, &done);

	EXPECT_EQ(-EBUSY, suspend_and_resume(self->pci));
	messages = log_read(log);
	EXPECT_EQ(1, count_matches(messages, "cannot suspend"));
	EXPECT_EQ(getpid(), number_after(messages, "by process "));
	free(messages);

	poke(gate->open, 1);
	EXPECT_EQ(0, queue_wait(client->checked, done));
	client_finish(client);
}

TEST_HARNESS_MAIN
