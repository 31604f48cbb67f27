#include "command/time/spots.h"

#include "command/base/json.h"
#include "command/base/memory.h"
#include "command/base/text.h"
#include "command/time/names/shelf.h"
#include "timer/system.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SPOTS = 4096, MOST_CULPRITS = 5 };

/* A file of code, and the spots in it. */
struct ta_origin {
  struct ta_origin *next;
  struct ta_code_file file; /* an empty path if it is unknown */
  bool is_native;
  struct ta_spot *spots;
  void *by_key; /* a tree of tsearch */
};

static struct ta_origin *origin_of(struct ta_spots *spots, const struct ta_code_file *file,
                                   bool is_native) {
  for (struct ta_origin *origin = spots->origins; origin != NULL; origin = origin->next)
    if (origin->file.modified_ns == file->modified_ns && origin->is_native == is_native &&
        strcmp(origin->file.path, file->path) == 0)
      return origin;
  if (spots->count >= MOST_SPOTS)
    return NULL;
  struct ta_origin *const origin = ta_allocate(1, sizeof *origin);
  *origin = (struct ta_origin){.next = spots->origins, .file = *file, .is_native = is_native};
  return spots->origins = origin;
}

static int compare_numbers(uint64_t a, uint64_t b) {
  return (a > b) - (a < b);
}

static int by_key(const void *a, const void *b) {
  const struct ta_spot *const left = a, *const right = b;
  int order = compare_numbers(left->offset, right->offset);
  if (order == 0)
    order = compare_numbers((uintptr_t)left->c_spot, (uintptr_t)right->c_spot);
  if (order == 0)
    order = memcmp(left->outer_offsets, right->outer_offsets, sizeof left->outer_offsets);
  return order != 0 ? order : strcmp(left->client.function, right->client.function);
}

static struct ta_spot *spot_of(struct ta_spots *spots, const struct ta_record *record,
                               const struct ta_site *site, const struct ta_spot *c_spot,
                               bool is_native) {
  static const struct ta_code_file unknown;
  const bool located = site->code_file < TA_CODE_FILES;
  struct ta_origin *const origin =
      origin_of(spots, located ? &record->code_files[site->code_file] : &unknown, is_native);
  if (origin == NULL)
    return NULL;
  struct ta_spot key = {.next = origin->spots,
                        .offset = site->offset,
                        .program = origin_of(spots, &record->code_files[0], is_native),
                        .c_spot = c_spot,
                        .client = {ta_name_of_definition(site->client_name)}};
  memcpy(key.outer_offsets, site->outer_offsets, sizeof key.outer_offsets);
  struct ta_spot *const *const known = tfind(&key, &origin->by_key, by_key);
  if (known != NULL || spots->count >= MOST_SPOTS) {
    free(key.client.function);
    return known != NULL ? *known : NULL;
  }
  struct ta_spot *const spot = ta_allocate(1, sizeof *spot);
  *spot = key;
  if (site->function[0] != '\0')
    spot->place = (struct ta_place){ta_name_of_definition(site->function),
                                    ta_format("%s", site->file), site->line};
  else if (site->pc == 0)
    spot->place.function = ta_format("%s", "");
  tsearch(spot, &origin->by_key, by_key);
  spots->count++;
  return origin->spots = spot;
}

double *ta_spots_sums(struct ta_spots *spots, const struct ta_record *record,
                      const struct ta_site *site, const struct ta_site *c_site) {
  const struct ta_spot *const c_spot =
      c_site == NULL ? NULL : spot_of(spots, record, c_site, NULL, true);
  struct ta_spot *const spot = spot_of(spots, record, site, c_spot, record->is_native);
  return spot == NULL || (c_site != NULL && c_spot == NULL) ? NULL : spot->sums;
}

/* If the file has changed since the run its names would be wrong, so it then has none. */
static struct ta_place look_up(const struct ta_origin *origin, uint64_t offset) {
  if (ta_modified_ns(origin->file.path) != origin->file.modified_ns)
    return (struct ta_place){0};
  return ta_names_find(ta_shelf_names(origin->file.path, origin->is_native), offset);
}

static void free_place(struct ta_place place) {
  free(place.function);
  free(place.file);
}

/* The standard library's functions, and the glue that the compiler generates. */
static bool is_standard(const char *function) {
  static const char *const prefixes[] = {"Stdlib.", "Camlinternal", "caml_"};
  for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
    if (strncmp(function, prefixes[i], strlen(prefixes[i])) == 0)
      return true;
  return false;
}

/* Completes the client from the first outer call that is not in the standard library. A name that
 * the process gave is the better one. */
static void name_client(struct ta_spot *spot) {
  if (spot->program == NULL || !is_standard(spot->place.function))
    return;
  for (size_t i = 0; i < TA_OUTER_CALLS && spot->outer_offsets[i] != 0; i++) {
    struct ta_place place = look_up(spot->program, spot->outer_offsets[i]);
    if (place.function == NULL || is_standard(place.function)) {
      free_place(place);
      continue;
    }
    const bool is_named = spot->client.function[0] != '\0';
    free(is_named ? place.function : spot->client.function);
    spot->client = (struct ta_place){is_named ? spot->client.function : place.function, place.file,
                                     place.line};
    return;
  }
}

static void name_spot(const struct ta_origin *origin, struct ta_spot *spot) {
  const char *const path = origin->file.path;
  if (spot->place.function == NULL)
    spot->place = look_up(origin, spot->offset);
  if (spot->place.function == NULL)
    spot->place.function = path[0] == '\0'
                               ? ta_format("(unknown code)")
                               : ta_format("%s+0x%" PRIx64, ta_file_name(path), spot->offset);
  name_client(spot);
}

static const char *c_function_of(const struct ta_spot *spot) {
  return spot->c_spot == NULL ? "" : spot->c_spot->place.function;
}

static int compare_names(const struct ta_spot *left, const struct ta_spot *right) {
  int order = strcmp(left->place.function, right->place.function);
  if (order == 0)
    order = strcmp(left->client.function, right->client.function);
  return order != 0 ? order : strcmp(c_function_of(left), c_function_of(right));
}

static int by_sum(const void *a, const void *b, void *index) {
  const double left = ((const struct ta_spot *)a)->sums[*(const size_t *)index];
  const double right = ((const struct ta_spot *)b)->sums[*(const size_t *)index];
  return (left < right) - (left > right);
}

static int by_names(const void *a, const void *b, void *index) {
  const int order = compare_names(a, b);
  return order != 0 ? order : by_sum(a, b, index);
}

void ta_spots_rank(struct ta_spots *spots, size_t index) {
  const bool is_named = spots->merged != NULL;
  if (!is_named)
    spots->merged = ta_allocate(spots->count + 1, sizeof *spots->merged);
  struct ta_spot *const all = spots->merged;
  size_t count = 0;
  for (struct ta_origin *origin = spots->origins; origin != NULL; origin = origin->next)
    for (struct ta_spot *spot = origin->spots; spot != NULL; spot = spot->next) {
      if (!is_named)
        name_spot(origin, spot);
      all[count++] = *spot;
    }
  qsort_r(all, count, sizeof *all, by_names, &index);
  spots->merged_count = 0;
  for (size_t i = 0; i < count; i++) {
    if (i == 0 || compare_names(&all[spots->merged_count - 1], &all[i]) != 0)
      all[spots->merged_count++] = all[i];
    else
      for (size_t sum = 0; sum < TA_SUMS; sum++)
        all[spots->merged_count - 1].sums[sum] += all[i].sums[sum];
  }
  qsort_r(all, spots->merged_count, sizeof *all, by_sum, &index);
}

static json_t *name_or_null(const char *name) {
  return ta_json_text(name[0] != '\0' ? name : NULL);
}

static json_t *describe(const struct ta_place *place, const char *key, const char *other) {
  return json_pack("{so so so so}", "function", name_or_null(place->function), key,
                   name_or_null(other), "file", ta_json_text(place->file), "line",
                   ta_json_if(place->line != 0, ta_json_count(place->line)));
}

json_t *ta_spot_describe(const struct ta_spot *spot) {
  return describe(&spot->place, "caller", spot->client.function);
}

/* The one to blame for what the standard library does is its client. */
static json_t *describe_culprit(const struct ta_spot *spot, double share) {
  json_t *const object = spot->client.function[0] != '\0'
                             ? describe(&spot->client, "through", spot->place.function)
                             : describe(&spot->place, "through", "");
  json_object_set_new(object, "c_function", name_or_null(c_function_of(spot)));
  json_object_set_new(object, "share", json_real(share));
  return object;
}

json_t *ta_spots_culprits(struct ta_spots *spots, size_t index,
                          json_t *figures(const double *sums)) {
  ta_spots_rank(spots, index);
  double total = 0;
  for (size_t i = 0; i < spots->merged_count; i++)
    total += spots->merged[i].sums[index];
  json_t *const list = json_array();
  for (size_t i = 0; i < spots->merged_count && i < MOST_CULPRITS; i++) {
    const struct ta_spot *const spot = &spots->merged[i];
    if (spot->sums[index] == 0)
      break;
    json_t *const culprit = describe_culprit(spot, spot->sums[index] / total);
    if (figures != NULL)
      json_object_update_new(culprit, figures(spot->sums));
    json_array_append_new(list, culprit);
  }
  return list;
}

static void free_spot(void *memory) {
  struct ta_spot *const spot = memory;
  free_place(spot->place);
  free_place(spot->client);
  free(spot);
}

void ta_spots_clear(struct ta_spots *spots) {
  for (struct ta_origin *origin = spots->origins, *next; origin != NULL; origin = next) {
    next = origin->next;
    tdestroy(origin->by_key, free_spot);
    free(origin);
  }
  free(spots->merged);
  *spots = (struct ta_spots){0};
}
