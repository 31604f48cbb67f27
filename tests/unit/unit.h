/* What every unit test includes: cmocka, and the kernel as the tests see it. */
#ifndef TREEALLOC_TESTS_UNIT_UNIT_H
#define TREEALLOC_TESTS_UNIT_UNIT_H

#include "tests/unit/kernel.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define TEST(name) static void name(__attribute__((unused)) void **state)

#endif
