// SPDX-License-Identifier: MIT
/*
 * The ways in which a process ends by itself. A program can see that a kernel has ended just by
 * reading memory. If that kernel faulted, the program must still not exit with success.
 */
#include <stdlib.h>
#include <unistd.h>

#include "../abi/loss.h"
#include "replace.h"

void _exit(int status)
{
	loss_await_handler();
	NEXT(_exit)(status);
	__builtin_unreachable();
}

void _Exit(int status)
{
	_exit(status);
}

/* Covers exit() and the return from main(), after the program's own exit handlers. */
__attribute__((destructor)) static void check_at_exit(void)
{
	loss_await_handler();
}

__attribute__((constructor)) static void check_at_quick_exit(void)
{
	at_quick_exit(loss_await_handler);
}
