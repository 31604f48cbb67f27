#include "integration/common/checker/blame.h"

#include "checker/history.h"
#include "checker/stacks.h"
#include "integration/common/arch/flow.h"
#include "integration/common/arch/machine.h"
#include "integration/common/checker/collector.h"
#include "integration/common/checker/culprit.h"
#include "integration/common/checker/finalisers.h"
#include "integration/common/checker/stubs/calls.h"
#include "integration/common/checker/stubs/global_roots.h"
#include "integration/common/checker/stubs/sightings.h"
#include "integration/common/checker/trace.h"
#include "integration/common/family.h"

/* The function that held a value across a collection. */

/* The innermost level, from 0, at which one call of one function is in both chains; or -1. If
 * `later` is not past `earlier` in that function, and `forwards` says that it should be, then they
 * are two calls of it. */
static int shared_level(const struct ta_trace *earlier, const struct ta_trace *later,
                        bool forwards) {
  for (size_t i = 0; i < earlier->count && i < later->count; i++) {
    const uintptr_t one = earlier->pcs[i];
    const uintptr_t other = later->pcs[i];
    /* The same call has led to two functions, so the first has ended in a tail call. */
    if (!ta_trace_is_one_function(one, other))
      return (int)i;
    if (one != other || i + 1 == earlier->count || i + 1 == later->count)
      return forwards && i > 0 && other <= one ? (int)i - 1 : (int)i;
  }
  return -1;
}

static void blame_holder(struct ta_finding *finding, const struct ta_trace *use, bool in_root) {
  const struct ta_trace birth = ta_stack_trace(finding->story.born);
  const struct ta_trace death = ta_stack_trace(finding->story.collection.stack);
  const struct ta_trace born = ta_culprit_chain(&birth);
  const struct ta_trace died = ta_culprit_chain(&death);
  const struct ta_trace used = ta_culprit_chain(use);
  /* The collection may have come in another thread, or in a stub that a callback called. */
  if (died.count == 0 || used.count == 0 ||
      !(ta_trace_is_one_function(died.pcs[0], used.pcs[0]) ||
        ta_trace_is_one_function(died.pcs[0], ta_stub_function())))
    return;
  const int since_birth = finding->story.promoted ? -1 : shared_level(&born, &died, true);
  const int until_use = shared_level(&died, &used, in_root);
  const int level = since_birth > until_use ? since_birth : until_use;
  if (level >= 0 && !ta_trace_is_one_function(died.pcs[level], finding->culprit))
    finding->culprit = died.pcs[level];
}

/* The stub that kept a value in C memory. */

enum { MOST_CANDIDATES = 64 };

/* How sure it is that a candidate kept the word, from least to most. */
enum rank { NOBODY, HAD_IT_ROOTED, HAD_IT, PASSED_IT_ON, STORED_IT };

struct keeper {
  enum rank rank;
  uintptr_t function, caller;
  struct ta_escape escape;
};

struct quest {
  uintptr_t start; /* of the block, or of the memory that it owned */
  size_t bytes;
  bool owned;
  uint32_t death;     /* the collection that made it stale */
  bool died_earlier;  /* than the running stub started */
  uint64_t own_entry; /* the running stub's sightings */
  struct keeper best;
};

/* A stub that registered the value is to blame only if it let a second copy out as well. */
static enum rank rank_of(struct ta_escape escape, bool rooted) {
  if (rooted && escape.stores < 2)
    return HAD_IT_ROOTED;
  if (escape.stores != 0)
    return STORED_IT;
  return escape.instruction != 0 ? PASSED_IT_ON : HAD_IT;
}

static void consider(struct quest *quest, const struct ta_sightings *entry,
                     struct ta_sighting sighting) {
  const struct ta_source source = {sighting.place, sighting.number, sighting.depth != 0};
  const struct ta_escape escape = ta_flow_of_word(entry->function, entry->function, source);
  const enum rank rank = rank_of(escape, sighting.rooted);
  if (rank > quest->best.rank)
    quest->best = (struct keeper){rank, entry->function, entry->caller, escape};
}

static bool is_before(uint32_t collection, uint32_t other) {
  return (int32_t)(collection - other) < 0;
}

/* With `tag` at -1, considers the calls that had the word. Otherwise it considers those that were
 * given any block with that tag, for when the call that had the word was not watched. */
static void search_sightings(struct quest *quest, int tag) {
  const struct ta_sightings *entry = NULL;
  uintptr_t last = 0;
  size_t candidates = 0;
  for (uint64_t age = 1; candidates < MOST_CANDIDATES && (entry = ta_sightings_of_age(age)) != NULL;
       age++) {
    if (entry->name == quest->own_entry || entry->function == last ||
        (quest->owned && entry->is_finaliser) || is_before(quest->death, entry->collection))
      continue;
    for (size_t i = 0; i < entry->count; i++) {
      const struct ta_sighting sighting = entry->of[i];
      if (sighting.owned != quest->owned ||
          (tag < 0 ? entry->words[i] - quest->start >= quest->bytes
                   : sighting.tag != tag || sighting.rooted || sighting.depth != 0))
        continue;
      consider(quest, entry, sighting);
      last = entry->function;
      candidates++;
    }
  }
}

/* Follows a new block out through the functions that were running as it was allocated. */
static void consider_maker(struct quest *quest, ta_stack born) {
  const struct ta_trace birth = ta_stack_trace(born);
  const struct ta_trace chain = ta_culprit_chain(&birth);
  for (size_t i = chain.count; i-- > 0;) {
    const uintptr_t function = ta_trace_function_start(chain.pcs[i]);
    const struct ta_escape escape =
        ta_flow_of_word(function, chain.pcs[i] + 1, (struct ta_source){.place = TA_IN_RESULT});
    const enum rank rank = rank_of(escape, false);
    if (rank > quest->best.rank && (rank > HAD_IT || i == 0))
      quest->best = (struct keeper){rank, chain.pcs[i], 0, escape};
  }
}

static struct quest start_quest(uintptr_t start, size_t bytes, uint32_t death) {
  const struct ta_stub_call *call = ta_collector.finaliser != 0 ? NULL : ta_stub_current();
  return (struct quest){.start = start,
                        .bytes = bytes,
                        .death = death,
                        .died_earlier = call == NULL || !is_before(call->collection, death),
                        .own_entry = call == NULL ? 0 : call->sightings};
}

/* How the running stub was handed the word while it was still good, or NULL if it was not. */
static const struct ta_sighting *own_sighting(const struct quest *quest) {
  const struct ta_sightings *entry = ta_sightings_named(quest->own_entry);
  for (size_t i = 0; entry != NULL && i < entry->count; i++)
    if (entry->of[i].owned == quest->owned && entry->words[i] - quest->start < quest->bytes)
      return &entry->of[i];
  return NULL;
}

static void blame_keeper(struct ta_finding *finding, const struct keeper *keeper) {
  const bool located = keeper->escape.site != 0;
  finding->culprit = located && ta_trace_is_one_function(keeper->escape.site, keeper->function)
                         ? keeper->escape.site
                         : keeper->function;
  finding->inferred = true;
  finding->cause_heading = "stored in C memory at";
  if (located && keeper->escape.instruction != finding->culprit)
    ta_trace_add(&finding->cause, keeper->escape.instruction);
  ta_trace_add(&finding->cause, finding->culprit);
  if (keeper->caller != 0)
    ta_trace_add(&finding->cause, keeper->caller - 1);
}

static bool was_made_by_running_stub(const struct ta_story *story) {
  const struct ta_trace birth = ta_stack_trace(story->born);
  const struct ta_trace chain = ta_culprit_chain(&birth);
  return !story->promoted && chain.count != 0 &&
         ta_trace_is_one_function(chain.pcs[0], ta_stub_function());
}

static bool find_keeper(struct ta_finding *finding) {
  const struct ta_story *story = &finding->story;
  const bool known = story->block != NULL && story->words != 0;
  const uint32_t death = story->collection.kind != NULL ? story->collection.name : 0;
  struct quest quest =
      start_quest((uintptr_t)(known ? story->block : finding->address),
                  known ? Bsize_wsize(story->words) : 1, death != 0 ? death : ta_history_latest());
  quest.died_earlier |= death == 0;
  /* If the block died during the running stub, that stub may have lost it by itself, so another is
   * blamed only on better evidence. */
  const struct ta_sighting *own = own_sighting(&quest);
  enum rank least = quest.died_earlier ? HAD_IT : own != NULL ? STORED_IT : PASSED_IT_ON;
  if (!quest.died_earlier && (was_made_by_running_stub(story) || (own != NULL && own->depth == 0)))
    return false;
  search_sightings(&quest, -1);
  /* A root kept the block alive, so what is stale is a copy, which the same stub probably made. */
  if (quest.best.rank == HAD_IT_ROOTED && quest.died_earlier && ta_story_was_moved(story))
    least = HAD_IT_ROOTED;
  if (quest.best.rank != HAD_IT_ROOTED && !story->promoted && (quest.died_earlier || own == NULL))
    consider_maker(&quest, story->born);
  if (quest.best.rank == NOBODY && quest.died_earlier && known) {
    search_sightings(&quest, (int)story->tag);
    least = STORED_IT;
  }
  if (quest.best.rank < least)
    return false;
  if (known && quest.best.function == ta_finaliser_of(story->block))
    finding->fault = TA_FINALISER_RESURRECTS;
  blame_keeper(finding, &quest.best);
  return true;
}

/* The runtime does not count registrations, so the first removal undoes them all. */
static bool find_second_owner(struct ta_finding *finding) {
  const ta_word *block = finding->story.block;
  const uintptr_t owner = block == NULL ? 0 : ta_global_roots_second_owner((ta_word)(block + 1));
  if (owner == 0)
    return false;
  finding->fault = TA_ROOT_REGISTERED_TWICE;
  finding->culprit = owner;
  finding->inferred = true;
  return true;
}

void ta_blame_stale(struct ta_finding *finding, const struct ta_trace *use, bool in_root) {
  if (find_second_owner(finding) || find_keeper(finding))
    return;
  const struct ta_stub_call *call = ta_stub_current();
  if (call == NULL || is_before(call->collection, finding->story.collection.name))
    blame_holder(finding, use, in_root);
}

void ta_blame_freed(struct ta_finding *finding, uintptr_t start, size_t bytes) {
  uint32_t death = 0;
  if (ta_collector.finaliser != 0 || !ta_finaliser_owned(start, bytes, &death))
    return;
  struct quest quest = start_quest(start, bytes, death);
  quest.owned = true;
  if (own_sighting(&quest) != NULL)
    return;
  search_sightings(&quest, -1);
  if (quest.best.rank >= PASSED_IT_ON)
    blame_keeper(finding, &quest.best);
}
