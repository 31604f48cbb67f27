#include "integration/ocaml5/timer/ring_size.h"

#include "integration/ocaml5/timer/internals.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Each domain's part of the ring has 2^e words. The runtime hangs or aborts on an event that takes
 * more than half of that, and one that the program writes can take 131 words. */
enum { LEAST_LOG_WORDS = 9, MOST_LOG_WORDS = 27 };

/* The runtime maps the ring and so does the timer. As much again must be left for the program. */
enum { RINGS_OF_ADDRESS_SPACE = 4 };

/* The value that OCAMLRUNPARAM gives to `letter`, or else `amount`. */
static uint64_t setting(char letter, uint64_t amount) {
  const char *text = getenv("OCAMLRUNPARAM");
  if (text == NULL)
    text = getenv("CAMLRUNPARAM");
  for (; text != NULL; text = strchr(text, ',')) {
    text += strspn(text, ",");
    if (text[0] != letter)
      continue;
    amount = 1;
    if (text[1] != '=')
      continue;
    char *unit = NULL;
    amount = (uint32_t)strtoul(text + 2, &unit, strncmp(text + 2, "0x", 2) == 0 ? 16 : 10);
    amount <<= *unit == 'k' ? 10 : *unit == 'M' ? 20 : *unit == 'G' ? 30 : 0;
  }
  return amount;
}

size_t ta_ring_size_bytes(uint64_t address_space_bytes) {
  const uint64_t log_words = setting('e', Default_runtime_events_log_wsize);
  const uint64_t domains = setting('d', Max_domains_def);
  if (log_words < LEAST_LOG_WORDS || log_words > MOST_LOG_WORDS || domains > Max_domains_max)
    return 0;
  const uint64_t bytes =
      sizeof(struct runtime_events_metadata_header) +
      domains * (sizeof(struct runtime_events_buffer_header) + (sizeof(uint64_t) << log_words)) +
      RUNTIME_EVENTS_MAX_CUSTOM_EVENTS * sizeof(struct runtime_events_custom_event);
  /* The runtime reserves the minor heaps of all possible domains as it starts. */
  const uint64_t minor_heaps_bytes = domains * Bsize_wsize(setting('s', Minor_heap_def));
  const bool fits = minor_heaps_bytes + RINGS_OF_ADDRESS_SPACE * bytes <= address_space_bytes;
  return fits && bytes <= INT_MAX ? bytes : 0; /* the runtime keeps the size in an int */
}
