// SPDX-License-Identifier: MIT
/*
 * AddressSanitizer refuses to start unless it is the first library, lest another take its malloc().
 * The layer leaves malloc() alone, and passes what it does replace on to the sanitizer.
 */

const char *__asan_default_options(void);

/* A program's own definition comes before this one. For that case "aqlctl exec" sets a variable. */
const char *__asan_default_options(void)
{
	return "verify_asan_link_order=0";
}
