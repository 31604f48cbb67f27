/* Sums figures by the function that they belong to, over the records of one program, and finds the
 * functions' names. A spot is a site as the command knows it: by its file and its offset, which are
 * the same in each process. */
#ifndef TREEALLOC_COMMAND_TIME_SPOTS_H
#define TREEALLOC_COMMAND_TIME_SPOTS_H

#include "command/time/names/names.h"
#include "timer/record.h"

#include <jansson.h>

enum { TA_SUMS = 5 };

struct ta_spot {
  struct ta_spot *next;
  uint64_t offset;
  uint32_t outer_offsets[TA_OUTER_CALLS];
  struct ta_origin *program;     /* the file that those lie in */
  const struct ta_spot *c_spot;  /* the C code that it has called, or NULL */
  struct ta_place place, client; /* the client's `function` is empty if there is none */
  double sums[TA_SUMS];          /* their meaning is the user's */
};

/* Starts all zero. */
struct ta_spots {
  struct ta_origin *origins; /* one for each file of code */
  size_t count;
  struct ta_spot *merged;
  size_t merged_count;
};

/* The sums for a site of `record`, or NULL if it is new and there is no room. `c_site` may be NULL.
 * A `site` whose `pc` is 0 has no function. */
double *ta_spots_sums(struct ta_spots *spots, const struct ta_record *record,
                      const struct ta_site *site, const struct ta_site *c_site);

/* Fills `merged` with one spot for each function, client and C function, most of the sum `index`
 * first. A merged spot has the line that had most. Call it after the last ta_spots_sums. */
void ta_spots_rank(struct ta_spots *spots, size_t index);

/* A new object with the keys `function`, `caller`, `file` and `line`. */
json_t *ta_spot_describe(const struct ta_spot *spot);

/* The report's list of `culprits`: the few with most of the sum `index`, each with its share of
 * that. Unless `figures` is NULL, each also gets the keys of the new object that it makes of the
 * sums. */
json_t *ta_spots_culprits(struct ta_spots *spots, size_t index,
                          json_t *figures(const double *sums));

/* Frees all that `spots` holds, and leaves it empty. */
void ta_spots_clear(struct ta_spots *spots);

#endif
