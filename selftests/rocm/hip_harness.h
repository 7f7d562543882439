/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs HIP tests in one process, and prints TAP. A test ends early by throwing. */
#ifndef HIP_HARNESS_H
#define HIP_HARNESS_H

#include <hip/hip_runtime.h>

#include <algorithm>
#include <string>
#include <vector>

#include <unistd.h>

#include "kselftest.h"

using std::string;

struct failure { string reason; };
struct skip { const char *reason; };

static void expect(bool holds, const string &what, int line)
{
	if (!holds)
		throw failure{ "line " + std::to_string(line) + ": " + what };
}

static void expect_success(hipError_t error, const char *call, int line)
{
	if (error != hipSuccess)
		expect(false, string(call) + ": " + hipGetErrorName(error), line);
}

#define EXPECT(condition)	expect(condition, #condition, __LINE__)
#define HIP(call)		expect_success(call, #call, __LINE__)

/* Collects what this process writes to a descriptor. */
struct capture {
	int fd, saved;
	FILE *file = tmpfile();

	explicit capture(int which) : fd(which), saved(dup(which))
	{
		fflush(nullptr);
		dup2(fileno(file), fd);
	}
	~capture()
	{
		dup2(saved, fd);
		close(saved);
		fclose(file);
	}
	string text() const
	{
		char buffer[4096];

		fflush(nullptr);
		return string(buffer, std::max(0L, pread(fileno(file), buffer, sizeof(buffer), 0)));
	}
};

struct test {
	const char *name;
	void (*run)();
};

#define TEST(name) { #name, name }

static void run(const test &test)
{
	try {
		HIP(hipSetDevice(0));
		/* By default HIP spins in every wait, whatever the event's flags. */
		HIP(hipSetDeviceFlags(hipDeviceScheduleBlockingSync));
		test.run();
		ksft_test_result_pass("%s\n", test.name);
	} catch (const skip &skipped) {
		ksft_test_result_code(KSFT_SKIP, test.name, "%s", skipped.reason);
	} catch (const failure &failed) {
		ksft_print_msg("%s\n", failed.reason.c_str());
		ksft_test_result_fail("%s\n", test.name);
	}
}

static const test *find_test(const std::vector<test> &tests, const char *name)
{
	for (const test &test : tests) {
		if (!strcmp(test.name, name))
			return &test;
	}
	ksft_exit_fail_msg("there is no test named %s\n", name);
}

/* Such as 603 for HIP 6.3. It may be later than the HIP that the program was built with. */
static int runtime_version()
{
	int version = 0;

	(void)hipRuntimeGetVersion(&version);
	return version / 100000;
}

/* Runs the tests that the arguments name, or all, and exits. */
static void run_tests(const std::vector<test> &tests, int argc, char **argv)
{
	std::vector<const test *> steps;

	for (int i = 1; i < argc; i++)
		steps.push_back(strcmp(argv[i], "--pause") ? find_test(tests, argv[i]) : nullptr);
	for (size_t i = 0; argc == 1 && i < tests.size(); i++)
		steps.push_back(&tests[i]);

	ksft_print_header();
	ksft_set_plan(steps.size() - std::count(steps.begin(), steps.end(), nullptr));
	ksft_print_msg("HIP %d.%d\n", runtime_version() / 100, runtime_version() % 100);
	for (const test *step : steps) {
		if (step)
			run(*step);
		while (!step && getchar() != EOF)
			;
	}
	ksft_finished();
}

#endif
