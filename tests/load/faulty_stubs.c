/* Stands between a whole process and the system's memory, and refuses what these variables name:
 *
 *   FAULT="FUNCTION BYTES N"   the Nth call of that function for that size
 *   FAULT_LASTS=1              and every later call of any function, until faulty_relent
 *   FAULT_NO_ARENA=1           every mapping at a chosen address, so that chunks come from malloc
 *
 * With no FAULT, it lists each call on stderr. The program has one thread. */
#undef _FILE_OFFSET_BITS /* which would rename mmap */
#define _GNU_SOURCE 1
#define CAML_NAME_SPACE
#define CAML_INTERNALS
#include <caml/address_class.h>
#include <caml/major_gc.h>
#include <caml/mlvalues.h>
#include <errno.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

void *__libc_malloc(size_t bytes);
void *__libc_calloc(size_t count, size_t bytes);
void *__libc_realloc(void *memory, size_t bytes);
void *__libc_memalign(size_t alignment, size_t bytes);
void __libc_free(void *memory);
extern const void *treealloc_tree(void) __attribute__((weak));

static bool outage;

/* stdio's streams would call malloc. */
static void say(const char *what, const char *call) {
  char line[128];
  (void)!write(STDERR_FILENO, line, (size_t)snprintf(line, sizeof line, "%s %s\n", what, call));
}

static bool refuses(const char *function, size_t bytes) {
  static unsigned long seen;
  const char *const fault = getenv("FAULT");
  char call[64];
  const size_t length = (size_t)snprintf(call, sizeof call, "%s %zu ", function, bytes);
  if (fault == NULL) {
    say("called", call);
    return false;
  }
  if (strncmp(fault, call, length) == 0 && ++seen == strtoul(fault + length, NULL, 10)) {
    say("refused", fault);
    outage = getenv("FAULT_LASTS") != NULL;
  } else if (!outage) {
    return false;
  }
  errno = ENOMEM;
  return true;
}

value faulty_relent(value unit) {
  outage = false;
  return unit;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
void *mmap(void *address, size_t bytes, int protection, int flags, int file, off_t offset) {
  if (address != NULL && getenv("FAULT_NO_ARENA") != NULL) {
    errno = ENOMEM;
    return MAP_FAILED;
  }
  return refuses("mmap", bytes)
             ? MAP_FAILED
             : (void *)syscall(SYS_mmap, address, bytes, protection, flags, file, offset);
}

int munmap(void *address, size_t bytes) {
  return refuses("munmap", bytes) ? -1 : (int)syscall(SYS_munmap, address, bytes);
}

int mprotect(void *address, size_t bytes, int protection) {
  return refuses("mprotect", bytes) ? -1 : (int)syscall(SYS_mprotect, address, bytes, protection);
}

int madvise(void *address, size_t bytes, int advice) {
  return refuses("madvise", bytes) ? -1 : (int)syscall(SYS_madvise, address, bytes, advice);
}

void *malloc(size_t bytes) {
  /* The runtime's start-up uses its table of atoms without checking that it got one. */
  const bool for_atoms =
      caml_heap_start != NULL && caml_atom_table == NULL && bytes == (size_t)2 * Page_size;
  return !for_atoms && refuses("malloc", bytes) ? NULL : __libc_malloc(bytes);
}

void *calloc(size_t count, size_t bytes) {
  return refuses("calloc", count * bytes) ? NULL : __libc_calloc(count, bytes);
}

void *realloc(void *memory, size_t bytes) {
  return refuses("realloc", bytes) ? NULL : __libc_realloc(memory, bytes);
}

int posix_memalign(void **place, size_t alignment, size_t bytes) {
  *place = refuses("posix_memalign", bytes) ? NULL : __libc_memalign(alignment, bytes);
  return *place == NULL ? ENOMEM : 0;
}

/* The collector would take whatever malloc next puts in such memory for its own blocks, which shows
 * only by chance. Under `treealloc run` the chunks and the table are the stock runtime's affair. */
void free(void *memory) {
  if (treealloc_tree != NULL && caml_heap_start != NULL &&
      malloc_usable_size(memory) > (size_t)2 * Page_size &&
      Is_in_heap((char *)memory + Page_size)) {
    say("corrupt:", "freed memory is still in the page table");
    abort();
  }
  __libc_free(memory);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
