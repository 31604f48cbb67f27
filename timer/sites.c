#include "timer/sites.h"

#include "timer/clock.h"
#include "timer/objects.h"
#include "timer/recorder.h"

#include <string.h>

/* The slots of the hash table in which a key may lie. */
enum { PROBES = 8 };

static const uint64_t golden_ratio = 0x9e3779b97f4a7c15;

uint64_t ta_random_below(uint64_t bound) {
  TA_PER_THREAD uint64_t state;
  state = state * 6364136223846793005 + golden_ratio;
  return (state >> 24) % bound;
}

static uint64_t weight(const struct ta_site *site) {
  return site->young_words + site->major_words;
}

/* The slot that has this key; else an empty one; else the one with the fewest words, to be reused.
 */
static struct ta_site *slot_for(uintptr_t pc, uintptr_t client) {
  const uint64_t hash = (pc + (client << 16)) * golden_ratio >> 32;
  struct ta_site *lightest = &ta_record->sites[hash % TA_SITES];
  for (uint64_t i = 0; i < PROBES; i++) {
    struct ta_site *const site = &ta_record->sites[(hash + i) % TA_SITES];
    if ((site->pc == pc && site->client == client) || site->pc == 0)
      return site;
    if (weight(site) < weight(lightest))
      lightest = site;
  }
  return lightest;
}

/* Copies `text`. One that is too long loses its start, since the end of a qualified name or a path
 * says more. */
static void copy_end(char *to, size_t room, const char *text) {
  const size_t bytes = strlen(text) + 1;
  memcpy(to, text + ta_excess(bytes, room), ta_least(bytes, room));
  if (bytes > room)
    memset(to, '.', 3);
}

static uintptr_t client_of(const struct ta_caller *caller) {
  uintptr_t key = (uintptr_t)caller->client;
  for (size_t i = 0; i < TA_OUTER_CALLS && caller->outer[i] != 0; i++)
    key = key * golden_ratio + caller->outer[i];
  return key;
}

bool ta_site_is(const struct ta_site *site, const struct ta_caller *caller) {
  return site->pc == caller->pc && site->client == client_of(caller);
}

void ta_site_set(struct ta_site *site, const struct ta_caller *caller) {
  *site =
      (struct ta_site){.pc = caller->pc, .client = client_of(caller), .code_file = TA_CODE_FILES};
  if (caller->client != NULL)
    copy_end(site->client_name, sizeof site->client_name, caller->client);
  if (caller->pc != 0)
    ta_caller_describe(site, caller);
}

struct ta_site *ta_sites_sample(uint64_t young_words, uint64_t major_words) {
  const struct ta_caller caller = ta_caller_find(TA_FOR_SAMPLE);
  if (caller.pc == 0)
    return NULL;
  ta_recorder_lock();
  struct ta_site *const site = slot_for(caller.pc, client_of(&caller));
  if (!ta_site_is(site, &caller))
    ta_site_set(site, &caller);
  site->young_words += young_words;
  site->major_words += major_words;
  site->samples++;
  ta_record->sampled_young_words += young_words;
  ta_record->sampled_major_words += major_words;
  ta_recorder_unlock();
  return site;
}

/* The index of `path` in the record's code_files, where it is added if it is new. */
static uint32_t code_file_of(const char *path) {
  if (path[0] == '\0')
    return 0;
  for (uint32_t i = 1; i < TA_CODE_FILES; i++) {
    struct ta_code_file *const file = &ta_record->code_files[i];
    if (file->path[0] == '\0')
      ta_code_file_set(file, path);
    if (strncmp(file->path, path, sizeof file->path) == 0)
      return i;
  }
  return TA_CODE_FILES;
}

void ta_site_locate(struct ta_site *site) {
  const struct ta_object object = ta_object_of(site->pc);
  site->offset = site->pc - object.base;
  if (object.path != NULL)
    site->code_file = code_file_of(object.path);
}

void ta_site_locate_bytecode(struct ta_site *site, const void *code, uint64_t code_bytes) {
  if (site->pc - (uintptr_t)code > code_bytes)
    return; /* loaded by Dynlink or the toplevel */
  site->offset = site->pc - (uintptr_t)code;
  site->code_file = 0;
}

uintptr_t ta_bytecode_pc(const void *top, const void *end, bool (*is_code)(uintptr_t word)) {
  enum { SAVED_WORDS = 4 };
  const uintptr_t *const words = top;
  for (size_t i = 0; i < SAVED_WORDS && (const void *)(words + i) < end; i++)
    if (words[i] % 2 == 0 && is_code(words[i]))
      return words[i];
  return 0;
}

void ta_site_name(struct ta_site *site, const char *function, const char *file, int line) {
  copy_end(site->function, sizeof site->function, function);
  copy_end(site->file, sizeof site->file, file);
  site->line = (uint32_t)line;
}
