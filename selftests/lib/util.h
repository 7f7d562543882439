/* SPDX-License-Identifier: GPL-2.0-only */
/* Checks, time and child processes, for code that has no harness metadata at hand. */
#ifndef SELFTESTS_UTIL_H
#define SELFTESTS_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define KIB		1024UL
#define MIB		(1024 * KIB)
#define PAGE		(4 * KIB)
#define MSEC		1000000LL
#define SEC		(1000 * MSEC)

/* How long to wait for what must happen. Only a failing test takes this long. */
#define PATIENCE	(40 * SEC)
/* How long to watch for what must not happen. */
#define A_MOMENT	(50 * MSEC)

/* Both fail the test from any thread or child, by abort(). */
#define require(condition) \
	((condition) ? (void)0 : give_up(__FILE__, __LINE__, "%s is false", #condition))
#define require_eq(expected, seen) require_equal(__FILE__, __LINE__, #seen, expected, seen)

void give_up(const char *file, int line, const char *format, ...)
	__attribute__((noreturn, format(printf, 3, 4)));
void require_equal(const char *file, int line, const char *what, int64_t expected, int64_t seen);

/* Polls until @condition holds. False if it does not within PATIENCE. */
#define eventually(condition) ({					\
	int64_t start__ = now_ns();					\
	bool met__;							\
									\
	do								\
		met__ = (condition);					\
	while (!met__ && back_off(start__));				\
	met__;								\
})

/* Accesses to memory that the GPU or another thread uses at the same time. */
#define peek(place)		__atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define poke(place, value)	__atomic_store_n(&(place), value, __ATOMIC_SEQ_CST)

int64_t now_ns(void);
int64_t cpu_time_ns(void);
void sleep_ns(int64_t ns);
/* Sleeps for a time that grows with the time since @start. False once PATIENCE is up. */
bool back_off(int64_t start);

/* The environment variable @name, which must be from 1 to @most, or @usual if it is not set. */
uint64_t number_from_env(const char *name, uint64_t usual, uint64_t most);
/* AQL_TEST_SEED, or 1. */
uint32_t test_seed(void);
/* @full with AQL_TEST_FULL=1 in the environment, else a tenth of it. */
unsigned int scaled(unsigned int full);
/* The next number of the sequence that *@state, not zero, seeds. */
uint32_t random_next(uint64_t *state);

/* Forks a child that dies with its parent. It ends with _exit(). */
pid_t spawn(void);
/* Returns the child's exit status, or minus the signal that killed it. */
int reap(pid_t child);
/* Whether a process or thread is blocked in system call @number. */
bool sleeps_in(pid_t task, long number);
/* Zeroed memory that children share. */
void *map_shared(size_t size);
/* Gives up root and every capability, if the caller has them. */
void become_nobody(void);
void pin_to_cpu(unsigned int nth);

/* Returns the whole file, to be freed, or NULL. */
char *read_text(const char *format, ...) __attribute__((format(printf, 1, 2)));
bool write_text(const char *path, const char *text);
/* The number that follows the first @key in @text, or -1. */
int64_t number_after(const char *text, const char *key);
unsigned int count_matches(const char *text, const char *needle);

/* A numeric parameter of the module; -1 or false if it cannot be read or written. */
int64_t parameter_get(const char *name);
bool parameter_set(const char *name, int64_t value);

#endif
