// SPDX-License-Identifier: MIT
/* aqlctl run: launches one kernel of a code object, with files as its buffers. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "argument.h"
#include "device.h"

#define MAX_TIMEOUT_SECONDS 1e9

struct run {
	const char *device;
	struct aql_queue_options queue;
	struct aql_launch launch;
	unsigned int memory_flags;
	/* 0 means no timeout. */
	uint64_t timeout_ns;
	struct argument *arguments;
	uint32_t count;
};

/* Parses X[,Y,Z]. The sizes stay 64 bits wide, so that libaql can name one that is too large. */
static struct aql_dim3 parse_size(const char *option, const char *text)
{
	char *copy = allocated(strdup(text)), *rest = copy;
	uint64_t size[3] = { 1, 1, 1 };

	for (size_t axis = 0; rest; axis++) {
		char *number = trimmed(strsep(&rest, ","));
		int err = axis < 3 ? parse_unsigned(number, UINT64_MAX, &size[axis]) : -EINVAL;

		/* "1,024" is more likely a thousands separator than a grid of 1 by 24. */
		if (!err && number[0] == '0' && number[1] >= '0' && number[1] <= '9' && axis)
			die(EXIT_UNREADABLE, "%s %s: commas separate X, Y and Z, not thousands",
			    option, text);
		if (err)
			die(EXIT_UNREADABLE, "%s %s: %s", option, text,
			    err == -ERANGE ? "too large" : "expected X[,Y,Z] in whole numbers");
		if (!size[axis])
			die(EXIT_UNREADABLE, "%s %s: with a size of 0 the kernel would not run",
			    option, text);
	}
	free(copy);
	return (struct aql_dim3){ size[0], size[1], size[2] };
}

static uint64_t parse_byte_count(const char *option, const char *text)
{
	uint64_t bytes;

	if (parse_unsigned(text, UINT64_MAX, &bytes))
		die(EXIT_UNREADABLE, "%s %s: expected a number of bytes", option, text);
	return bytes;
}

static uint64_t parse_timeout(const char *text)
{
	char *end;
	double seconds = strtod(text, &end);

	if (*end || !(seconds >= 0.001 && seconds <= MAX_TIMEOUT_SECONDS))
		die(EXIT_UNREADABLE, "--timeout %s: expected from 0.001 to %.0f seconds", text,
		    MAX_TIMEOUT_SECONDS);
	return (uint64_t)(seconds * 1e9);
}

static void parse_options(struct run *run, int argc, char **argv)
{
	static const struct option options[] = {
		{ "grid", required_argument, NULL, 'g' },
		{ "blocks", required_argument, NULL, 'b' },
		{ "group", required_argument, NULL, 'w' },
		{ "lds", required_argument, NULL, 'l' },
		{ "stack", required_argument, NULL, 's' },
		{ "timeout", required_argument, NULL, 't' },
		{ "direct", no_argument, NULL, 'D' },
		{ "vram", no_argument, NULL, 'v' },
		DEVICE_OPTION,
		{},
	};
	const char *grid = NULL, *blocks = NULL, *group = NULL;
	int option;

	while ((option = next_option(argc, argv, options, false)) != -1) {
		if (option == 'g')
			grid = optarg;
		else if (option == 'b')
			blocks = optarg;
		else if (option == 'w')
			group = optarg;
		else if (option == 'l')
			run->launch.dynamic_lds = parse_byte_count("--lds", optarg);
		else if (option == 's')
			run->launch.dynamic_stack = parse_byte_count("--stack", optarg);
		else if (option == 't')
			run->timeout_ns = parse_timeout(optarg);
		else if (option == 'D')
			run->queue.flags |= AQL_QUEUE_DIRECT;
		else if (option == 'v')
			run->memory_flags |= AQL_MEMORY_VRAM;
		else
			run->device = optarg;
	}
	expect_operands(argc, argv, 2, INT_MAX);

	if (!grid == !blocks)
		die(EXIT_UNREADABLE, "give either --grid (work-items) or --blocks (workgroups)");
	if (!group)
		die(EXIT_UNREADABLE, "give --group, the work-items in a workgroup");
	run->launch.grid = grid ? parse_size("--grid", grid) : parse_size("--blocks", blocks);
	run->launch.group = parse_size("--group", group);
	run->launch.flags = blocks ? AQL_LAUNCH_BLOCKS : 0;
}

static void parse_arguments(struct run *run, const struct aql_kernel_info *kernel, int count,
			    char **texts)
{
	if ((uint32_t)count != kernel->arg_count)
		die(EXIT_UNREADABLE, "%s takes %u argument%s, but %d %s given", kernel->name,
		    kernel->arg_count, kernel->arg_count == 1 ? "" : "s", count,
		    count == 1 ? "was" : "were");

	run->count = kernel->arg_count;
	run->arguments = allocated(calloc(run->count + 1, sizeof(*run->arguments)));
	run->launch.args = (void **)allocated(calloc(run->count + 1, sizeof(void *)));
	for (uint32_t i = 0; i < run->count; i++) {
		const struct buffer *buffer = &run->arguments[i].buffer;

		argument_parse(&run->arguments[i], texts[i], kernel, i);
		run->launch.args[i] = run->arguments[i].value;
		for (uint32_t earlier = 0; buffer->target && earlier < i; earlier++) {
			const char *other = run->arguments[earlier].buffer.target;

			if (other && !strcmp(other, buffer->target))
				die(EXIT_UNREADABLE, "arguments %u and %u both write %s",
				    earlier + 1, i + 1, buffer->path);
		}
	}
}

static void launch_and_wait(struct run *run, struct aql_device *device)
{
	struct drm_aql_vm_status status;
	char text[AQL_TEXT_BYTES];
	struct aql_queue *queue;
	int err;

	for (uint32_t i = 0; i < run->count; i++)
		if (run->arguments[i].buffer.path)
			buffer_load(&run->arguments[i].buffer, device, run->memory_flags);
	if (run->memory_flags & AQL_MEMORY_VRAM)
		must(aql_sync_vram(device));

	must(aql_queue_create(device, &run->queue, &queue));
	must(aql_signal_create(device, 1, 0, &run->launch.done));
	must(aql_launch(queue, &run->launch));
	err = aql_signal_wait(run->launch.done, queue,
			      run->timeout_ns ? aql_deadline(run->timeout_ns) : AQL_FOREVER);
	if (err == -ETIME)
		die(EXIT_FAILURE, "%s did not end within --timeout %g",
		    aql_kernel_info(run->launch.kernel)->name, (double)run->timeout_ns / 1e9);
	must(err);

	/* A kernel can run to its end after a page fault, with wrong results. */
	must(aql_device_status(device, &status));
	if (status.state != DRM_AQL_VM_OK) {
		aql_vm_status_format(&status, text, sizeof(text));
		die(EXIT_FAILURE, "%s", text);
	}
}

static int run_main(int argc, char **argv)
{
	struct aql_device *device;
	struct aql_module *module;
	struct aql_code *code;
	struct run run = {};
	char node[PATH_MAX];
	const char *name;
	int index;
	bool saved;

	/* Everything that can be wrong without a GPU is found before one is opened. */
	parse_options(&run, argc, argv);
	name = argv[optind + 1];
	if (aql_code_open(argv[optind], &code))
		die(EXIT_UNREADABLE, "%s", aql_error());
	index = aql_code_find(code, name);
	if (index < 0)
		die(EXIT_UNREADABLE, "%s: %s", argv[optind], aql_error());
	parse_arguments(&run, aql_code_kernel(code, (uint32_t)index), argc - optind - 2,
			argv + optind + 2);

	device = device_open(run.device, node);
	must(aql_module_load(device, code, &module));
	must(aql_module_kernel(module, name, &run.launch.kernel));
	launch_and_wait(&run, device);
	saved = save_outputs(run.arguments, run.count);

	for (uint32_t i = 0; i < run.count; i++)
		argument_free(&run.arguments[i]);
	free(run.arguments);
	free((void *)run.launch.args);
	aql_device_close(device);
	aql_code_close(code);
	return saved ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* The manual and the man page include the same file. */
extern const char run_arguments[];
__asm__(".pushsection .rodata\n"
	"run_arguments: .incbin \"run_arguments.txt\"\n"
	".byte 0\n"
	".popsection");

const struct command run_command = {
	.name = "run",
	.summary = "Launch a kernel of a code object",
	.usage = "FILE KERNEL --grid X[,Y,Z] --group X[,Y,Z] [OPTION]... [ARG]...",
	.help = "  -g, --grid SIZE   work-items in all\n"
		"  -b, --blocks SIZE workgroups in all, in place of --grid\n"
		"  -w, --group SIZE  work-items in a workgroup\n"
		"  -D, --direct      use a DIRECT queue instead of one that the kernel checks\n"
		"  -l, --lds BYTES   dynamic LDS for each workgroup\n"
		"  -s, --stack BYTES dynamic stack for each work-item\n"
		"  -v, --vram        keep the buffers in VRAM instead of system memory\n"
		"  -t, --timeout S   give up after so many seconds\n" DEVICE_HELP
		"\nFiles change only if the kernel succeeds.\n"
		"Exits 0, 1 if the launch fails, 2 if the command line or a file is at fault.\n"
		"\nOne ARG for each argument of the kernel:\n",
	.table = run_arguments,
	.run = run_main,
};
