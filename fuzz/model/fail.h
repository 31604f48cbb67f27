/* How a model reports that the real heap disagrees with it. */
#ifndef TREEALLOC_FUZZ_MODEL_FAIL_H
#define TREEALLOC_FUZZ_MODEL_FAIL_H

/* Each test program defines this. It must not return. */
__attribute__((format(printf, 1, 2))) _Noreturn void model_fail(const char *format, ...);

#endif
