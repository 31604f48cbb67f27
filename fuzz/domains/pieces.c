#include "fuzz/domains/pieces.h"

#include "fuzz/domains/system.h"
#include "fuzz/model/fail.h"

#include <errno.h>
#include <sanitizer/asan_interface.h>
#include <string.h>
#include <sys/mman.h>

enum { MOST_PIECES = 256, WINDOW_BYTES = PIECES_WORDS * sizeof(ta_word) };

/* In address order. Every input ends with none. */
static struct piece { char *start, *end; } pieces[MOST_PIECES];
static size_t count;

ta_word *pieces_window(void) {
  static void *window;
  if (window != NULL)
    return window;
  window = mmap(NULL, WINDOW_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (window == MAP_FAILED)
    model_fail("the harness cannot map memory for guests");
  ASAN_POISON_MEMORY_REGION(window, WINDOW_BYTES);
  return window;
}

size_t pieces_count(void) {
  return count;
}

/* The number of the piece that holds `address`, or `count`. */
static size_t number_of(const char *address) {
  size_t number = 0;
  while (number < count && (address < pieces[number].start || address >= pieces[number].end))
    number++;
  return number;
}

size_t pieces_bytes_at(const void *memory) {
  const size_t number = number_of(memory);
  const struct piece *const piece = &pieces[number];
  return number < count && piece->start == memory ? (size_t)(piece->end - piece->start) : 0;
}

void pieces_check_purge(const void *start, size_t bytes, enum ta_colour dead) {
  const size_t number = number_of(start);
  if (number == count || (const char *)start + bytes > pieces[number].end)
    model_fail("the purge at %p goes beyond one guest", start);
  const struct ta_guest *const guest = (const void *)pieces[number].start;
  if (ta_colour(*guest->block) != dead)
    model_fail("the live guest at %p was purged", (const void *)guest->block);
}

static void *allocate(size_t bytes) {
  char *const window = (char *)pieces_window();
  char *start = window;
  size_t number = 0;
  for (; number < count && start + bytes > pieces[number].start; number++)
    start = pieces[number].end;
  if (!system_grants_malloc(count < MOST_PIECES && start + bytes <= window + WINDOW_BYTES))
    return NULL;
  memmove(&pieces[number + 1], &pieces[number], (count++ - number) * sizeof *pieces);
  pieces[number] = (struct piece){start, start + bytes};
  ASAN_UNPOISON_MEMORY_REGION(start, bytes);
  errno = ENOMEM; /* as malloc may, even if it succeeds */
  return start;
}

static void deallocate(void *memory) {
  const size_t number = number_of(memory), bytes = pieces_bytes_at(memory);
  if (bytes == 0)
    model_fail("%p was freed, but is no guest", memory);
  ASAN_POISON_MEMORY_REGION(memory, bytes);
  memmove(&pieces[number], &pieces[number + 1], (--count - number) * sizeof *pieces);
  errno = ENOMEM;
}

static void trim(void) {
  errno = ENOMEM;
}

const struct ta_guest_source pieces_source = {allocate, deallocate, trim};
