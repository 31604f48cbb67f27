#include "alloc/domains/annex.h"

#include "alloc/pages.h"

#include <errno.h>

enum { GUESTS_PER_PROBE = 32, MOST_COLD_PROBES = 3 };

static void push(struct ta_guest **list, struct ta_guest *guest) {
  guest->next = *list;
  *list = guest;
}

static struct ta_guest *pop(struct ta_guest **list) {
  struct ta_guest *const guest = *list;
  *list = guest->next;
  return guest;
}

static struct ta_guest *make_guest(const struct ta_annex *annex, size_t words) {
  if (!ta_reserve_hold(&annex->depot->reserve))
    return NULL;
  const int saved_errno = errno;
  struct ta_guest *const guest = annex->source->allocate(sizeof *guest + words * sizeof(ta_word));
  errno = saved_errno;
  if (guest == NULL)
    ta_reserve_free(&annex->depot->reserve);
  return guest;
}

static void free_guest(const struct ta_annex *annex, struct ta_guest *guest) {
  const int saved_errno = errno;
  annex->source->deallocate(guest);
  errno = saved_errno;
}

static void free_list(const struct ta_annex *annex, struct ta_guest **list) {
  while (*list != NULL)
    free_guest(annex, pop(list));
}

/* Tells the depot and the vacancy of the annex's size. */
static void report(struct ta_annex *annex) {
  const size_t slabs = ta_slabs_for(annex->words);
  if (slabs == annex->reported_slabs)
    return;
  ta_depot_resize_annex(annex->depot, annex->reported_slabs, slabs);
  annex->reported_slabs = slabs;
  const size_t new_slabs = ta_vacancy_note(&annex->vacancy, slabs);
  if (new_slabs > 0)
    ta_depot_make_way(annex->depot, new_slabs);
}

void ta_annex_free_spares(struct ta_annex *annex) {
  free_list(annex, &annex->spares);
}

static void note_size(struct ta_annex *annex, size_t words) {
  annex->repeats++;
  if (words == annex->latest_words)
    return;
  ta_annex_free_spares(annex);
  annex->latest_words = words;
  annex->repeats = annex->spare_quota = 0;
}

ta_word *ta_annex_allocate(struct ta_annex *annex, size_t words) {
  note_size(annex, words);
  struct ta_guest *const guest =
      annex->spares != NULL ? pop(&annex->spares) : make_guest(annex, words);
  if (guest == NULL)
    return NULL;
  guest->words = words;
  push(&annex->guests[TA_SWEPT], guest);
  annex->words += words;
  annex->blocks++;
  report(annex);
  return guest->block;
}

/* The vacancy cannot tell if malloc has given the room back by itself, as it does with a giant. */
static void probe_room(struct ta_annex *annex, const ta_word *end) {
  annex->cold_probes = ta_pages_are_resident_beyond(end) ? 0 : annex->cold_probes + 1;
  if (annex->cold_probes < MOST_COLD_PROBES)
    return;
  annex->cold_probes = 0;
  if (!ta_vacancy_hurry(&annex->vacancy)) /* guests that were hardly written leave cold room too */
    return;
  const size_t former_slabs = ta_annex_known_record_slabs(annex);
  ta_annex_trim(annex); /* so that no room is left elsewhere in malloc's heap either */
  annex->former_slabs = former_slabs;
}

ta_word *ta_annex_allocate_in_room(struct ta_annex *annex, size_t words) {
  if (!annex->vacancy.has_room || ta_annex_would_grow(annex, words))
    return NULL;
  ta_word *const block = ta_annex_allocate(annex, words);
  if (block != NULL && ++annex->room_guests % GUESTS_PER_PROBE == 0)
    probe_room(annex, block + words);
  return block;
}

void ta_annex_begin_sweep(struct ta_annex *annex) {
  annex->guests[TA_UNSWEPT] = annex->guests[TA_SWEPT];
  annex->guests[TA_SWEPT] = NULL;
  ta_annex_free_spares(annex);
  annex->spare_quota = annex->repeats;
  annex->repeats = 0;
  annex->is_trim_due = ta_vacancy_end_cycle(&annex->vacancy, annex->reported_slabs);
}

static void bury(struct ta_annex *annex, struct ta_guest *guest, enum ta_fate fate) {
  ta_finalise(guest->block);
  annex->words -= guest->words;
  annex->blocks--;
  if (fate == TA_SPARE_OR_FREE && guest->words == annex->latest_words && annex->spare_quota > 0) {
    annex->spare_quota--;
    push(&annex->spares, guest);
    return;
  }
  if (fate == TA_PURGE_AND_FREE) {
    ta_pages_purge_within(guest->block, guest->words * sizeof(ta_word));
    ta_vacancy_clear(&annex->vacancy, ta_slabs_for(annex->words));
  }
  free_guest(annex, guest);
}

struct ta_swept ta_annex_sweep_step(struct ta_annex *annex, enum ta_colour dead,
                                    enum ta_fate fate) {
  struct ta_guest *const guest = pop(&annex->guests[TA_UNSWEPT]);
  struct ta_swept swept = {0};
  if (ta_colour(ta_load_header(guest->block)) == dead) {
    swept = (struct ta_swept){.dead_words = guest->words, .dead_blocks = 1};
    bury(annex, guest, fate);
  } else {
    swept.live_words = guest->words;
    push(&annex->guests[TA_SWEPT], guest);
  }
  if (annex->guests[TA_UNSWEPT] == NULL)
    report(annex);
  return swept;
}

void ta_annex_trim(struct ta_annex *annex) {
  annex->is_trim_due = false;
  annex->former_slabs = 0;
  ta_annex_free_spares(annex);
  const int saved_errno = errno;
  annex->source->trim();
  errno = saved_errno;
  ta_vacancy_clear(&annex->vacancy, annex->reported_slabs);
}

void ta_annex_trim_if_due(struct ta_annex *annex) {
  if (annex->is_trim_due)
    ta_annex_trim(annex);
}

void ta_annex_compact(struct ta_annex *annex) {
  if (ta_vacancy_compact(&annex->vacancy, annex->reported_slabs))
    ta_annex_trim(annex);
}

void ta_annex_absorb(struct ta_annex *annex, struct ta_annex *other) {
  while (other->guests[TA_SWEPT] != NULL)
    push(&annex->guests[TA_SWEPT], pop(&other->guests[TA_SWEPT]));
  annex->words += other->words;
  annex->blocks += other->blocks;
  annex->reported_slabs += other->reported_slabs;
  ta_vacancy_absorb(&annex->vacancy, &other->vacancy, other->reported_slabs, annex->reported_slabs);
  other->words = other->blocks = other->reported_slabs = 0;
}

void ta_annex_finalise_all(const struct ta_annex *annex) {
  for (enum ta_guest_list list = 0; list < TA_GUEST_LISTS; list++)
    for (struct ta_guest *guest = annex->guests[list]; guest != NULL; guest = guest->next)
      ta_finalise(guest->block);
}

void ta_annex_empty(struct ta_annex *annex) {
  for (enum ta_guest_list list = 0; list < TA_GUEST_LISTS; list++)
    free_list(annex, &annex->guests[list]);
  ta_annex_free_spares(annex);
  annex->words = annex->blocks = 0;
  report(annex);
  ta_vacancy_clear(&annex->vacancy, 0);
}
