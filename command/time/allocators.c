#include "command/time/allocators.h"

#include "command/base/json.h"
#include "command/base/memory.h"
#include "command/base/text.h"
#include "command/time/names/names.h"
#include "timer/system.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SITES = 4096, SHOWN = 20 };

struct site {
  struct site *next;
  uint64_t offset, samples;
  double words, major_words;
  struct ta_place place;
  char *client; /* empty if there is none */
};

/* A file of code, and the sites that were sampled in it. */
struct ta_origin {
  struct ta_origin *next;
  struct ta_code_file file; /* an empty path if it is unknown */
  bool is_native;
  struct site *sites;
  void *by_offset; /* a tree of tsearch */
};

static struct ta_origin *origin_of(struct ta_allocators *allocators,
                                   const struct ta_code_file *file, bool is_native) {
  for (struct ta_origin *origin = allocators->origins; origin != NULL; origin = origin->next)
    if (origin->file.modified_ns == file->modified_ns && strcmp(origin->file.path, file->path) == 0)
      return origin;
  if (allocators->site_count >= MOST_SITES)
    return NULL;
  struct ta_origin *const origin = ta_allocate(1, sizeof *origin);
  *origin = (struct ta_origin){.next = allocators->origins, .file = *file, .is_native = is_native};
  return allocators->origins = origin;
}

static int by_offset(const void *a, const void *b) {
  const struct site *const left = a, *const right = b;
  const int order = (left->offset > right->offset) - (left->offset < right->offset);
  return order != 0 ? order : strcmp(left->client, right->client);
}

/* Finds or adds our entry for a record's site. NULL if it is new and there is no room. */
static struct site *site_of(struct ta_allocators *allocators, const struct ta_record *record,
                            const struct ta_site *sampled) {
  static const struct ta_code_file unknown;
  const bool located = sampled->code_file < TA_CODE_FILES;
  struct ta_origin *const origin = origin_of(
      allocators, located ? &record->code_files[sampled->code_file] : &unknown, record->is_native);
  if (origin == NULL)
    return NULL;
  const struct site key = {.offset = sampled->offset,
                           .client = ta_name_of_definition(sampled->client_name)};
  struct site *const *const known = tfind(&key, &origin->by_offset, by_offset);
  if (known != NULL || allocators->site_count >= MOST_SITES) {
    free(key.client);
    return known != NULL ? *known : NULL;
  }
  struct site *const site = ta_allocate(1, sizeof *site);
  *site = (struct site){.next = origin->sites, .offset = key.offset, .client = key.client};
  if (sampled->function[0] != '\0')
    site->place = (struct ta_place){ta_name_of_definition(sampled->function),
                                    ta_format("%s", sampled->file), sampled->line};
  tsearch(site, &origin->by_offset, by_offset);
  allocators->site_count++;
  return origin->sites = site;
}

/* The factor that makes the sampled words add up to the runtime's exact total. It is at most 2:
 * samples that have missed most of the allocation say too little about the rest. */
static double scale(uint64_t words, uint64_t sampled_words) {
  return words / 2 >= sampled_words ? 2 : (double)words / (double)sampled_words;
}

void ta_allocators_add(struct ta_allocators *allocators, const struct ta_record *record) {
  uint64_t young_words = 0, major_words = 0, promoted_words = 0;
  for (size_t i = 0; i < TA_DOMAINS; i++) {
    young_words += record->domains[i].counts[TA_MINOR_WORDS];
    major_words += record->domains[i].counts[TA_MAJOR_WORDS];
    promoted_words += record->domains[i].counts[TA_PROMOTED_WORDS];
  }
  major_words = ta_excess(major_words, promoted_words);
  allocators->allocated_words += (double)young_words + (double)major_words;
  const double young_scale = scale(young_words, record->sampled_young_words);
  const double major_scale = scale(major_words, record->sampled_major_words);
  for (const struct ta_site *sampled = record->sites; sampled < record->sites + TA_SITES;
       sampled++) {
    struct site *const site = sampled->samples == 0 ? NULL : site_of(allocators, record, sampled);
    if (site == NULL)
      continue;
    site->samples += sampled->samples;
    site->major_words += (double)sampled->major_words * major_scale;
    site->words +=
        (double)sampled->young_words * young_scale + (double)sampled->major_words * major_scale;
  }
}

/* Names the sites that the process could not name, from the file itself. If that has changed since
 * the run its names would be wrong, so the sites get offsets instead. */
static void name_sites(const struct ta_origin *origin) {
  const char *const path = origin->file.path;
  struct ta_names *names = NULL;
  for (struct site *site = origin->sites; site != NULL; site = site->next) {
    if (site->place.function != NULL)
      continue;
    if (names == NULL && ta_modified_ns(path) == origin->file.modified_ns)
      names = ta_names_open(path, origin->is_native);
    if (names != NULL)
      site->place = ta_names_find(names, site->offset);
    if (site->place.function == NULL)
      site->place.function = path[0] == '\0'
                                 ? ta_format("(unknown code)")
                                 : ta_format("%s+0x%" PRIx64, ta_file_name(path), site->offset);
  }
  ta_names_close(names);
}

static int by_words(const void *a, const void *b) {
  const struct site *const left = a, *const right = b;
  return (left->words < right->words) - (left->words > right->words);
}

static int compare_names(const struct site *left, const struct site *right) {
  const int order = strcmp(left->place.function, right->place.function);
  return order != 0 ? order : strcmp(left->client, right->client);
}

static int by_function(const void *a, const void *b) {
  const int order = compare_names(a, b);
  return order != 0 ? order : by_words(a, b);
}

/* Merges the sites that have the same function and client into the one with most words, sets the
 * others' words to 0, and sorts by words. */
static void sum_by_function(struct site *sites, size_t count) {
  qsort(sites, count, sizeof *sites, by_function);
  for (struct site *first = sites, *site = sites + 1; site < sites + count; site++) {
    if (compare_names(first, site) != 0) {
      first = site;
      continue;
    }
    first->words += site->words;
    first->major_words += site->major_words;
    first->samples += site->samples;
    site->words = 0;
  }
  qsort(sites, count, sizeof *sites, by_words);
}

static json_t *whole_words(double words) {
  return ta_json_count(words < (double)INT64_MAX ? (uint64_t)words : INT64_MAX);
}

static json_t *describe(const struct site *site, double allocated_words) {
  const struct ta_place *const place = &site->place;
  return json_pack(
      "{so so so so so sf so so}", "function", ta_json_text(place->function), "caller",
      ta_json_text(site->client[0] != '\0' ? site->client : NULL), "file",
      ta_json_text(place->file), "line", ta_json_if(place->line != 0, ta_json_count(place->line)),
      "words", whole_words(site->words), "share",
      site->words < allocated_words ? site->words / allocated_words : 1.0, "major_words",
      whole_words(site->major_words), "samples", ta_json_count(site->samples));
}

json_t *ta_allocators_finish(struct ta_allocators *allocators) {
  struct site *const sites = ta_allocate(allocators->site_count, sizeof *sites);
  size_t count = 0;
  for (struct ta_origin *origin = allocators->origins, *next; origin != NULL; origin = next) {
    name_sites(origin);
    for (const struct site *site = origin->sites; site != NULL; site = site->next)
      sites[count++] = *site;
    tdestroy(origin->by_offset, free);
    next = origin->next;
    free(origin);
  }
  sum_by_function(sites, count);
  json_t *const list = json_array();
  for (size_t i = 0; i < count; i++) {
    if (i < SHOWN && sites[i].words > 0)
      json_array_append_new(list, describe(&sites[i], allocators->allocated_words));
    free(sites[i].place.function);
    free(sites[i].place.file);
    free(sites[i].client);
  }
  free(sites);
  return list;
}
