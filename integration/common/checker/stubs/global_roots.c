#include "integration/common/checker/stubs/global_roots.h"

#include "checker/finding.h"
#include "checker/image.h"
#include "checker/memcheck.h"
#include "checker/memory.h"
#include "checker/outages.h"
#include "checker/schedule.h"
#include "checker/stacks.h"
#include "integration/common/checker/checker.h"
#include "integration/common/checker/collector.h"
#include "integration/common/checker/finalisers.h"
#include "integration/common/checker/old.h"
#include "integration/common/checker/report.h"
#include "integration/common/checker/stubs/lock.h"
#include "integration/common/checker/stubs/root_table.h"
#include "integration/common/checker/stubs/roots.h"
#include "integration/common/checker/stubs/sightings.h"
#include "integration/common/checker/wrap.h"
#include "integration/common/checker/young/area.h"
#include "integration/common/family.h"

#include <caml/skiplist.h>
#include <stdatomic.h>

DECLARE_REAL(caml_register_global_root);
DECLARE_REAL(caml_remove_global_root);
DECLARE_REAL(caml_register_generational_global_root);
DECLARE_REAL(caml_remove_generational_global_root);
DECLARE_REAL(caml_modify_generational_global_root);

extern TA_SHARED struct skiplist caml_global_roots_young, caml_global_roots_old;

enum { RECENT = 32, MOST_SCANNED_SLOTS = 1 << 14, PATROLLED_SLOTS = 256, PATROLS_ALWAYS = 128 };

/* A ring of the roots that changed last, which the table's lock guards too. */
static value *recent[RECENT];
static atomic_uint_fast64_t changes;

/* The latest roots that were removed once, after they had been registered twice. */
static struct orphan {
  ta_word content;
  uintptr_t owner;
} orphans[RECENT];
static size_t orphan_count;

uint64_t ta_global_roots_changes(void) {
  return atomic_load_explicit(&changes, memory_order_relaxed);
}

static void note_change(value *place) {
  const uint64_t number = ta_global_roots_changes();
  recent[number % RECENT] = place;
  atomic_store_explicit(&changes, number + 1, memory_order_relaxed);
}

static inline bool is_in_heap(value content) {
  return Is_block(content) &&
         (ta_area_holds((void *)content) || ta_major_block_of_value((ta_word)content) != NULL);
}

/* Whether the program made the call. If so, checks that it may. A finaliser's tail call seems to
 * come from us. OCaml 5 has a mutex for its lists, so there only a root's contents need the lock.
 * A generational root's contents choose its list, and a minor collection changes both. */
static inline bool admit(struct ta_entry entry, bool reads_contents) {
  if (!ta_is_outside_caller(entry.caller) && !ta_is_checker_code(entry.caller))
    return false;
  if (reads_contents || TA_MOST_DOMAINS == 1)
    ta_lock_require(entry.name);
  return true;
}

TA_COLD static void report_twice(const struct ta_global_root *earlier, uintptr_t culprit) {
  struct ta_finding finding = {.fault = TA_ROOT_REGISTERED_TWICE,
                               .culprit = culprit,
                               .cause_heading = "first registered at"};
  ta_trace_add(&finding.cause, earlier->owner);
  ta_found_survivable(finding, "%p is a %sglobal root already", (void *)earlier->place,
                      earlier->generational ? "generational " : "");
}

/* Returns whether it is a fault that the root has an entry already. To register a plain root again
 * changes nothing in the runtime, so that is one only if the program counts on it. */
TA_COLD static bool replace_and_unlock(struct ta_global_root *slot, struct ta_global_root root) {
  const struct ta_global_root earlier = *slot;
  *slot = root;
  slot->again = !earlier.generational;
  ta_root_table_unlock();
  const bool twice = earlier.listed && (root.generational || earlier.generational);
  if (twice)
    report_twice(&earlier, root.owner);
  return twice;
}

/* Returns whether the root has been reported as registered twice. */
static TA_INLINE bool add(struct ta_entry entry, value *place, bool generational) {
  /* The running stub matters only after a tail call, or for a root that may be in its frames. */
  const bool needs_call = ta_collector.finaliser == 0 &&
                          (ta_is_runtime_code(entry.caller) || (const void *)place >= entry.frame);
  const struct ta_stub_call *call = needs_call ? ta_stub_current() : NULL;
  const uintptr_t tail_caller = call != NULL ? call->function : ta_collector.finaliser;
  const bool on_stack =
      call != NULL && (const void *)place >= entry.frame && (uintptr_t *)place < call->return_slot;
  const struct ta_global_root root = {.place = place,
                                      .owner = ta_is_runtime_code(entry.caller) ? tail_caller
                                                                                : entry.caller,
                                      .generational = generational,
                                      .listed = !generational || is_in_heap(*place),
                                      .frame_of = on_stack ? call->number + 1 : 0};
  if (ta_collector.finaliser != 0)
    ta_finaliser_check_store((ta_word)*place, entry.name);
  ta_root_table_lock();
  struct ta_global_root *slot = ta_root_table_room_for(place);
  note_change(place);
  if (slot->place != NULL)
    return replace_and_unlock(slot, root);
  ta_root_table.count++;
  *slot = root;
  ta_root_table_unlock();
  return false;
}

/* Takes a root out of every list that the runtime may have it in, without reading it. The runtime's
 * mutex for them is private, so that is left undone while other domains run. */
static void unlist(value *place) {
  REAL(caml_remove_global_root)(place);
  if (ta_domain_is_alone()) {
    caml_skiplist_remove(&caml_global_roots_young, (uintnat)place);
    caml_skiplist_remove(&caml_global_roots_old, (uintnat)place);
  }
}

void caml_register_global_root(value *place) {
  if (admit(TA_ENTRY(), false) && add(TA_ENTRY(), place, false))
    unlist(place);
  REAL(caml_register_global_root)(place);
}

void caml_register_generational_global_root(value *place) {
  if (admit(TA_ENTRY(), true) && add(TA_ENTRY(), place, true))
    unlist(place);
  REAL(caml_register_generational_global_root)(place);
}

/* It does no harm to leave a static variable listed, because the collector can go on reading it. */
TA_COLD static void report_removal(value *place, const char *name, const char *why) {
  if (ta_image_holds((uintptr_t)place))
    return;
  ta_found_survivable(ta_caught_in_the_act(TA_DANGLING_ROOT, ta_stub_function()),
                      "%s does not remove the root at %p, which %s", name, (void *)place, why);
  unlist(place);
}

/* The runtime looks for a root only in the lists that its kind and its contents suggest. */
static TA_INLINE void remove_root(struct ta_entry entry, value *place, bool generational) {
  admit(entry, generational);
  ta_root_table_lock();
  struct ta_global_root *slot = ta_root_table.slots == NULL ? NULL : ta_root_table_slot(place);
  const struct ta_global_root root = slot == NULL ? (struct ta_global_root){0} : *slot;
  if (root.place != NULL)
    ta_root_table_erase(slot);
  if (root.again && !ta_memcheck_is_forbidden(place))
    orphans[orphan_count++ % RECENT] = (struct orphan){(ta_word)*place, root.owner};
  ta_root_table_unlock();
  if (root.listed && root.generational != generational)
    report_removal(place, entry.name, "was registered as the other kind");
  else if (root.listed && generational && Is_long(*place))
    report_removal(place, entry.name, "was given an integer by plain assignment");
}

uintptr_t ta_global_roots_second_owner(ta_word content) {
  for (size_t i = 0; i < RECENT; i++)
    if (orphans[i].content == content)
      return orphans[i].owner;
  return 0;
}

void caml_remove_global_root(value *place) {
  remove_root(TA_ENTRY(), place, false);
  REAL(caml_remove_global_root)(place);
}

void caml_remove_generational_global_root(value *place) {
  remove_root(TA_ENTRY(), place, true);
  REAL(caml_remove_generational_global_root)(place);
}

void caml_modify_generational_global_root(value *place, value content) {
  if (admit(TA_ENTRY(), true)) {
    ta_finaliser_check_store((ta_word)content, __func__);
    ta_root_table_lock();
    struct ta_global_root *slot = ta_root_table.slots == NULL ? NULL : ta_root_table_slot(place);
    if (slot != NULL && slot->generational) {
      slot->listed = is_in_heap(content);
      note_change(place);
    }
    ta_root_table_unlock();
  }
  REAL(caml_modify_generational_global_root)(place, content);
}

TA_COLD static void report_dangling(const struct ta_global_root *root, uintptr_t culprit,
                                    const char *where) {
  struct ta_finding finding = {
      .fault = TA_DANGLING_ROOT, .culprit = culprit, .cause_heading = "registered at"};
  ta_trace_add(&finding.cause, root->owner);
  ta_found_survivable(finding, "the root at %p is in %s, and was not removed", (void *)root->place,
                      where);
  unlist(root->place);
  ta_root_table_lock();
  if (ta_root_table_slot(root->place)->place != NULL)
    ta_root_table_erase(ta_root_table_slot(root->place));
  ta_root_table_unlock();
}

static bool is_gone(const value *place) {
  if (ta_memcheck_mode != TA_MEMCHECK_OFF)
    return ta_memcheck_is_forbidden(place);
  return !ta_is_mapped(place) && !ta_outage_is_known(TA_OUTAGE_MAPPINGS);
}

/* Reports a root that the collector would read in freed memory, and returns whether it is one. */
static bool dangles(const struct ta_global_root *root, uintptr_t suspect) {
  if (ta_image_holds((uintptr_t)root->place) || !is_gone(root->place))
    return false;
  if (!ta_is_suppressed(root->owner))
    report_dangling(root, suspect, "memory that has been freed");
  return true;
}

TA_COLD static void report_assigned(const struct ta_global_root *root, uintptr_t culprit) {
  ta_found_survivable((struct ta_finding){.fault = TA_MISSING_BARRIER, .culprit = culprit},
                      "the generational root at %p was given a block without "
                      "caml_modify_generational_global_root",
                      (void *)root->place);
  const value content = *root->place;
  *root->place = Val_unit;
  caml_modify_generational_global_root(root->place, content);
}

/* A generational root that is not listed may rightly be in memory that is gone. */
static void check(const struct ta_global_root *root, const struct ta_stub_call *call,
                  bool changed_by_call, bool returning) {
  const uintptr_t suspect = changed_by_call ? root->owner : call->function;
  if (root->listed && returning && root->frame_of == call->number + 1) {
    report_dangling(root, root->owner, "the frame of a function that has returned");
  } else if (root->listed ? !dangles(root, call->function)
                          : ta_image_holds((uintptr_t)root->place)) {
    ta_sightings_root(call->sightings, (ta_word)*root->place);
    if (!root->listed && is_in_heap(*root->place))
      report_assigned(root, call->function);
    else
      ta_root_check(root->place, suspect);
  }
}

void ta_global_roots_check(const struct ta_stub_call *call, bool returning) {
  const uint64_t latest = ta_global_roots_changes();
  const uint64_t own = latest - call->root_changes;
  const uint64_t wanted = call->early && returning ? latest : call->watched ? own : 0;
  for (uint64_t age = 1; age <= wanted && age <= RECENT && ta_domain_is_alone(); age++) {
    const struct ta_global_root root = ta_root_table_find(recent[(latest - age) % RECENT]);
    if (root.place != NULL)
      check(&root, call, age <= own, returning);
  }
}

void ta_global_roots_patrol(void) {
  static uint64_t visits;
  static size_t next;
  if (!ta_domain_is_alone() || ta_root_table.slots == NULL || ta_checker.shut_down ||
      !ta_schedule_due(0, TA_NO_STACK, ++visits, PATROLS_ALWAYS))
    return;
  for (size_t i = 0; i < PATROLLED_SLOTS; i++) {
    ta_root_table_lock();
    const struct ta_global_root root = ta_root_table.slots[next++ & (ta_root_table.capacity - 1)];
    ta_root_table_unlock();
    if (root.listed && !dangles(&root, root.owner))
      ta_root_check(root.place, root.owner);
  }
}

/* Another domain may be removing and freeing a root, so this looks only while there is none. */
bool ta_global_roots_after_finaliser(uintptr_t finaliser, ta_word block) {
  if (!ta_domain_is_alone())
    return false;
  for (size_t i = 0; i < RECENT; i++) {
    const struct ta_global_root root =
        recent[i] == NULL ? (struct ta_global_root){0} : ta_root_table_find(recent[i]);
    if (root.listed && root.frame_of == 0)
      dangles(&root, finaliser);
  }
  bool held = false;
  ta_root_table_lock();
  for (size_t i = 0; ta_root_table.capacity <= MOST_SCANNED_SLOTS && i < ta_root_table.capacity;
       i++)
    held |= ta_root_table.slots[i].listed && !ta_root_table.slots[i].generational &&
            (ta_word)*ta_root_table.slots[i].place == block;
  ta_root_table_unlock();
  return held;
}
