// SPDX-License-Identifier: MIT
/* Saves the outputs of a run together, and cleans up if a signal interrupts that. */
#include <signal.h>

#include "argument.h"

static const int ending_signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU };

/* What is being saved, for the signal handler. */
static const struct argument *saving;
static uint32_t saving_count;

/* SA_RESETHAND has restored the default action, so the signal now ends the program. */
static void discard_and_end(int number)
{
	for (uint32_t i = 0; i < saving_count; i++)
		buffer_discard(&saving[i].buffer);
	(void)raise(number);
}

/* Installs the handler, and returns the signals that it is meant for. */
static sigset_t catch_ending_signals(void)
{
	struct sigaction action = { .sa_handler = discard_and_end, .sa_flags = SA_RESETHAND };
	sigset_t ending;

	sigemptyset(&ending);
	for (size_t i = 0; i < ARRAY_SIZE(ending_signals); i++) {
		struct sigaction old;

		sigaddset(&ending, ending_signals[i]);
		/* A signal that the caller ignores, as nohup does, stays ignored. */
		if (!sigaction(ending_signals[i], NULL, &old) && old.sa_handler != SIG_IGN)
			sigaction(ending_signals[i], &action, NULL);
	}
	return ending;
}

bool save_outputs(struct argument *arguments, uint32_t count)
{
	bool saved = true;
	sigset_t ending;

	saving = arguments;
	saving_count = count;
	ending = catch_ending_signals();
	/* A closed pipe or a limit on file size then makes the write fail. */
	(void)signal(SIGPIPE, SIG_IGN);
	(void)signal(SIGXFSZ, SIG_IGN);

	for (uint32_t i = 0; saved && i < count; i++)
		saved = !arguments[i].buffer.is_output || buffer_stage(&arguments[i].buffer);
	sigprocmask(SIG_BLOCK, &ending, NULL);
	for (uint32_t i = 0; saved && i < count; i++)
		saved = buffer_commit(&arguments[i].buffer);
	return saved;
}
