#include "integration/ocaml5/tree/contended.h"

#include "integration/ocaml5/releases/pacing.h"

enum { LINE_WORDS = Cache_line_bsize / sizeof(ta_word), ROOM_WORDS = 3 * LINE_WORDS };

/* The room on each side of the line is a block that nothing refers to, so the sweeper frees it. */
ta_word *ta_allocate_line(struct ta_local *local) {
  struct ta_space *const space = &local->spaces[TA_FIXED];
  ta_word *const room = ta_space_allocate(space, ROOM_WORDS, TA_FROM_SYSTEM);
  if (room == NULL)
    return NULL;
  space->blocks += 2; /* the room becomes three */
  /* The runtime paces the GC by the line alone. */
  ta_count_allocation(Caml_state, ROOM_WORDS - LINE_WORDS);
  /* A block has two words or more. */
  ta_word *const line =
      (ta_word *)((uintptr_t)(room + 1 + LINE_WORDS) & -(uintptr_t)Cache_line_bsize);
  const size_t before_words = (size_t)(line - room);
  *room = ta_header(before_words, ta_fresh_colour(), TA_ABSTRACT_TAG);
  *line = ta_header(LINE_WORDS, ta_fresh_colour(), 0);
  line[LINE_WORDS] =
      ta_header(ROOM_WORDS - before_words - LINE_WORDS, ta_fresh_colour(), TA_ABSTRACT_TAG);
  return line;
}

value caml_atomic_make_contended(value contents) {
  CAMLparam1(contents);
  const value atomic = caml_alloc_shr_reserved(LINE_WORDS - 1, 0, TA_WANTS_LINE);
  for (size_t field = 0; field < LINE_WORDS - 1; field++)
    caml_initialize(&Field(atomic, field), field == 0 ? contents : Val_unit);
  CAMLreturn(atomic);
}
