#include "timer/objects.h"

#include "timer/system.h"

#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stddef.h>

enum { MOST_INITIAL = 256 };

/* An object's addresses, from its first segment to the end of its last. */
struct extent {
  uintptr_t start, end;
  struct ta_object object;
};

static struct extent initial[MOST_INITIAL];
static size_t initial_count;
static bool had_threads_at_fork, may_lock_be_stuck;

static struct extent extent_of(const struct dl_phdr_info *object) {
  struct extent extent = {UINTPTR_MAX, 0, {object->dlpi_addr, object->dlpi_name}};
  for (size_t i = 0; i < object->dlpi_phnum; i++) {
    const ElfW(Phdr) *const segment = &object->dlpi_phdr[i];
    if (segment->p_type != PT_LOAD)
      continue;
    extent.start = ta_least(extent.start, object->dlpi_addr + segment->p_vaddr);
    extent.end = object->dlpi_addr + segment->p_vaddr + segment->p_memsz;
  }
  return extent;
}

static bool holds(const struct extent *extent, uintptr_t address) {
  return extent->start <= address && address < extent->end;
}

static int remember(struct dl_phdr_info *object, size_t bytes, void *unused) {
  (void)bytes;
  (void)unused;
  initial[initial_count++] = extent_of(object);
  return initial_count == MOST_INITIAL;
}

static void before_fork(void) {
  const int saved_errno = errno;
  had_threads_at_fork = !ta_is_only_thread();
  errno = saved_errno;
}

static void in_child(void) {
  may_lock_be_stuck |= had_threads_at_fork;
}

void ta_objects_start(void) {
  dl_iterate_phdr(remember, NULL);
  pthread_atfork(before_fork, NULL, in_child);
}

static struct ta_object initial_object_of(uintptr_t address) {
  for (size_t i = 0; i < initial_count; i++)
    if (holds(&initial[i], address))
      return initial[i].object;
  return (struct ta_object){0};
}

struct search {
  uintptr_t address;
  struct ta_object found;
};

static int search_object(struct dl_phdr_info *object, size_t bytes, void *context) {
  (void)bytes;
  struct search *const search = context;
  const struct extent extent = extent_of(object);
  if (holds(&extent, search->address))
    search->found = extent.object;
  return search->found.path != NULL;
}

/* dladdr would do, but it also searches all the object's symbols, which is slow. */
struct ta_object ta_object_of(uintptr_t address) {
  struct search search = {address, initial_object_of(address)};
  if (search.found.path == NULL && !may_lock_be_stuck)
    dl_iterate_phdr(search_object, &search);
  return search.found;
}

bool ta_object_is_initial(uintptr_t address) {
  return initial_object_of(address).path != NULL;
}

bool ta_objects_are_at_rest(void) {
  return !may_lock_be_stuck && ta_is_only_thread();
}
