/* The memory of the file that the checker is linked into: the program, or a shared object. It is
 * read from the file's program headers, because linkers differ in how they order code and data, and
 * in which symbols such as __etext they define. */
#ifndef TREEALLOC_CHECKER_IMAGE_H
#define TREEALLOC_CHECKER_IMAGE_H

#include <stdbool.h>
#include <stdint.h>

/* Call it once, before the others. */
void ta_image_start(void);

/* Whether `address` is in one of the file's loaded segments. */
bool ta_image_holds(uintptr_t address);

/* Whether it is in an executable one. Some linkers, such as gold, put constants there too. */
bool ta_image_is_executable(uintptr_t address);

/* Whether the file was loaded before the program began, and not by dlopen. */
bool ta_image_came_at_start(void);

#endif
