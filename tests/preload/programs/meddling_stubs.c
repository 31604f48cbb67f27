/* The runtime's side of meddling.ml. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#undef _FILE_OFFSET_BITS /* it would rename our mmap */
#define CAML_NAME_SPACE
#define CAML_INTERNALS
#include <caml/fail.h>
#include <caml/freelist.h>
#include <caml/gc.h>
#include <caml/major_gc.h>
#include <caml/memory.h>
#include <caml/roots.h>

#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static void (*roots_hook)(scanning_action action);
static void (*sweep_hook)(void);
static bool refusing;

value meddling_clear_hooks(value unit) {
  roots_hook = caml_scan_roots_hook;
  sweep_hook = caml_major_gc_hook;
  caml_scan_roots_hook = NULL;
  caml_major_gc_hook = NULL;
  caml_minor_gc_begin_hook = caml_minor_gc_end_hook = NULL;
  caml_major_slice_begin_hook = caml_major_slice_end_hook = NULL;
  return unit;
}

value meddling_restore_hooks(value unit) {
  caml_scan_roots_hook = roots_hook;
  caml_major_gc_hook = sweep_hook;
  return unit;
}

value meddling_is_preloaded(value unit) {
  (void)unit;
  Dl_info place;
  return Val_bool(dladdr((void *)caml_fl_p_allocate, &place) != 0 &&
                  strstr(place.dli_fname, "/tree.so") != NULL);
}

/* Shared objects call this one. malloc has its own, so the heap can still grow. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
void *mmap(void *address, size_t bytes, int protection, int flags, int file, off_t offset) {
  if (!refusing)
    return (void *)syscall(SYS_mmap, address, bytes, protection, flags, file, offset);
  errno = ENOMEM;
  return MAP_FAILED;
}

value meddling_refuse_mappings(value unit) {
  refusing = true;
  return unit;
}

value meddling_miscount_chunks(value change) {
  Caml_state->stat_heap_chunks += Long_val(change);
  return Val_unit;
}

/* The allocator first hears of this chunk when the sweeper reaches it. */
value meddling_add_dead_chunk(value bytes) {
  char *chunk = caml_alloc_for_heap((asize_t)Long_val(bytes));
  if (chunk == NULL)
    caml_raise_out_of_memory();
  Hd_hp(chunk) = Make_header(Wosize_bhsize(Chunk_size(chunk)), Abstract_tag, Caml_black);
  if (caml_add_to_heap(chunk) != 0)
    caml_raise_out_of_memory();
  return Val_unit;
}
