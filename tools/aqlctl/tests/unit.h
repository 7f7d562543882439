/* SPDX-License-Identifier: MIT */
/* cmocka, after the headers that it expects its user to include. */
#ifndef AQLCTL_TESTS_UNIT_H
#define AQLCTL_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#endif
