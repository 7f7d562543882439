/* SPDX-License-Identifier: MIT */
/*
 * Keeps a program from acting on a completion before it has heard that the GPU is lost.
 *
 * A wave that faults runs on, and its packet's signal completes as usual. ROCr hears of the fault
 * separately, on a thread of its own, which calls the program's error handler or aborts. To order
 * the two, loss_await_handler() ends every call that shows a completion, and runs at exit.
 *
 * A loss is raised by the monitor thread, taken by a thread of the runtime, and handled once that
 * thread comes back to wait for more events.
 */
#ifndef KFD_LOSS_H
#define KFD_LOSS_H

#include <stdbool.h>

#include "gpu.h"

/* Call these when @gpu gets a queue, and when its last queue has been destroyed. */
void loss_start_checking(const struct gpu *gpu);
void loss_stop_checking(const struct gpu *gpu);

/* The calling thread has been given the error of @gpu, and will run the handler. */
void loss_note_taken(const struct gpu *gpu);
/* The calling thread waits for events, so it has run the handlers of the errors that it took. */
void loss_note_handled(void);
/* These enclose the program's own calls into ROCr, whose waits may be inside an error handler. */
void loss_enter_call(void);
void loss_leave_call(void);
/* No event exists through which the runtime could hear that @gpu is lost. */
void loss_note_unheard(const struct gpu *gpu);

/* Whether the program has been told that @gpu is lost, and its handler has returned. */
bool loss_is_handled(const struct gpu *gpu);
/* Whether a GPU is lost and the handler has yet to return. Sees every fault before the call. */
bool loss_is_unhandled(void);
/*
 * Sleeps while loss_is_unhandled(), unless the caller is the thread that runs the handler. Aborts
 * the process if the loss is not handled in time. It takes no lock, so _exit() can use it.
 */
void loss_await_handler(void);

#endif
