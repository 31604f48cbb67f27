/* The executable and the libraries that are loaded in this process.
 *
 * Listing them takes a lock of the dynamic linker's. Another thread may hold it, and a child that
 * is forked meanwhile finds it held for ever. So the objects that the program starts with are
 * remembered, and only the others need the lock. */
#ifndef TREEALLOC_TIMER_OBJECTS_H
#define TREEALLOC_TIMER_OBJECTS_H

#include <stdbool.h>
#include <stdint.h>

struct ta_object {
  uintptr_t base;
  const char *path; /* empty for the executable, NULL if there is no such object */
};

/* Call before the program starts. */
void ta_objects_start(void);

/* The object that holds an address. In the child of a process with threads, it finds only those
 * that the program started with. */
struct ta_object ta_object_of(uintptr_t address);

/* Whether the program started with the object that holds this address. */
bool ta_object_is_initial(uintptr_t address);

/* Whether no other thread can hold the dynamic linker's lock, or be half-way through loading. */
bool ta_objects_are_at_rest(void);

#endif
