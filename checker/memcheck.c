#include "checker/memcheck.h"

#include "checker/arch/processor.h"
#include "checker/memory.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <valgrind/memcheck.h>

enum ta_memcheck_mode ta_memcheck_mode;

static const char pool;
static _Thread_local unsigned mute_depth;

void ta_memcheck_start(bool logging) {
  if (!RUNNING_ON_VALGRIND)
    return;
  ta_memcheck_mode = logging ? TA_MEMCHECK_LOGS : TA_MEMCHECK_REPORTS;
  if (ta_memcheck_mode == TA_MEMCHECK_REPORTS)
    VALGRIND_CREATE_MEMPOOL(&pool, 0, 0);
}

void ta_memcheck_forbid(const void *start, size_t bytes) {
  if (ta_memcheck_mode != TA_MEMCHECK_OFF)
    VALGRIND_MAKE_MEM_NOACCESS(start, bytes);
}

void ta_memcheck_define(const void *start, size_t bytes) {
  if (ta_memcheck_mode != TA_MEMCHECK_OFF)
    VALGRIND_MAKE_MEM_DEFINED(start, bytes);
}

void ta_memcheck_undefine(const void *start, size_t bytes) {
  if (ta_memcheck_mode != TA_MEMCHECK_OFF)
    VALGRIND_MAKE_MEM_UNDEFINED(start, bytes);
}

void ta_memcheck_block_born(const ta_word *block, size_t words) {
  if (ta_memcheck_mode == TA_MEMCHECK_REPORTS)
    VALGRIND_MEMPOOL_ALLOC(&pool, block + 1, (words - 1) * sizeof *block);
  ta_memcheck_define(block, words * sizeof *block);
}

void ta_memcheck_block_died(const ta_word *block) {
  if (ta_memcheck_mode == TA_MEMCHECK_REPORTS)
    VALGRIND_MEMPOOL_FREE(&pool, block + 1);
}

void ta_memcheck_mute(void) {
  if (ta_memcheck_mode != TA_MEMCHECK_OFF && mute_depth++ == 0)
    VALGRIND_DISABLE_ERROR_REPORTING;
}

void ta_memcheck_unmute(void) {
  if (ta_memcheck_mode != TA_MEMCHECK_OFF && --mute_depth == 0)
    VALGRIND_ENABLE_ERROR_REPORTING;
}

unsigned ta_memcheck_listen(void) {
  const unsigned depth = mute_depth;
  mute_depth = 0;
  if (depth != 0)
    VALGRIND_ENABLE_ERROR_REPORTING;
  return depth;
}

void ta_memcheck_restore(unsigned depth) {
  mute_depth = depth;
  if (depth != 0)
    VALGRIND_DISABLE_ERROR_REPORTING;
}

unsigned ta_memcheck_add_stack(const void *start, size_t bytes) {
  return VALGRIND_STACK_REGISTER(start, (const char *)start + bytes - 1);
}

void ta_memcheck_remove_stack(unsigned name) {
  VALGRIND_STACK_DEREGISTER(name);
}

bool ta_memcheck_is_forbidden(const void *address) {
  enum { NOT_ADDRESSABLE = 3 };
  uint8_t bits = 0;
  return ta_memcheck_mode != TA_MEMCHECK_OFF &&
         VALGRIND_GET_VBITS(address, &bits, 1) == NOT_ADDRESSABLE;
}

bool ta_memcheck_is_freed(const void *address) {
  return ta_memcheck_is_forbidden(address) && ta_is_mapped(address);
}

bool ta_memcheck_is_undefined(const void *word) {
  uint8_t bits = 0;
  if (ta_memcheck_mode != TA_MEMCHECK_OFF)
    (void)VALGRIND_GET_VBITS(word, &bits, 1);
  return (bits & 1) != 0;
}

unsigned ta_memcheck_error_count(void) {
  return VALGRIND_COUNT_ERRORS;
}

/* Valgrind runs the functions that take `thread` on the real processor, and passes them its own
 * number for the thread. */
static long protect_unseen(long thread, uintptr_t start, size_t bytes, long protection) {
  (void)thread;
  return ta_processor_protect(start, bytes, (int)protection);
}

static long set_thread_pointer(long thread, uintptr_t pointer) {
  (void)thread;
  return ta_processor_set_thread_pointer(pointer);
}

/* A compiler may turn any loop or assignment into a call of memset, memcpy or memmove. Calling them
 * here has the dynamic linker bind them, on the simulated processor. With _FORTIFY_SOURCE, a call
 * on an object of known size goes to __memset_chk and the like, so each is made in both ways. */
static bool bind_memory_functions(void) {
  char bytes[4] = {0};
  char *volatile const of_unknown_size = bytes;
  const char *volatile const source = bytes + 3;
  const volatile size_t one = 1;
  memset(bytes + 3, 1, one);
  memcpy(bytes + 1, source, one);
  memmove(bytes + 2, source, one);
  memset(of_unknown_size, 1, one);
  memcpy(of_unknown_size, source, one);
  memmove(of_unknown_size, source, one);
  return bytes[0] == 1;
}

/* Provides for what a compiler adds to code by itself: those calls, and a stack protector, which
 * reads through the thread pointer that Valgrind only simulates. */
static bool prepare_real_processor(void) {
  return bind_memory_functions() &&
         VALGRIND_NON_SIMD_CALL1(set_thread_pointer, ta_processor_thread_pointer()) == 0;
}

static long work_unseen(long thread, void (*work)(void *argument), void *argument) {
  (void)thread;
  work(argument);
  return 0;
}

void ta_memcheck_bypass(void (*work)(void *argument), void *argument) {
  static _Thread_local bool prepared;
  if (ta_memcheck_mode != TA_MEMCHECK_OFF && (prepared || (prepared = prepare_real_processor())))
    (void)VALGRIND_NON_SIMD_CALL2(work_unseen, work, argument);
  else
    work(argument);
}

void ta_protect(const void *start, size_t bytes, bool accessible) {
  const int protection = accessible ? PROT_READ | PROT_WRITE : PROT_NONE;
  const bool done = ta_memcheck_mode == TA_MEMCHECK_OFF
                        ? mprotect((void *)start, bytes, protection) == 0
                        : VALGRIND_NON_SIMD_CALL3(protect_unseen, start, bytes, protection) == 0;
  if (!done)
    ta_fail_to_protect();
}

size_t ta_page_bytes(void) {
  return (size_t)getpagesize();
}
