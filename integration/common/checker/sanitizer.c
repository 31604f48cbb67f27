#include "integration/common/checker/sanitizer.h"

#include "checker/finding.h"
#include "checker/stacks.h"
#include "integration/common/checker/culprit.h"
#include "integration/common/checker/report.h"
#include "integration/common/checker/trace.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* AddressSanitizer's interface. In a program without it, all that we do not define is at 0. */
#define OF_ASAN(name) __asm__(name) __attribute__((weak, visibility("default")))
void ta_asan_on_error(void (*callback)(const char *text))
    OF_ASAN("__asan_set_error_report_callback");
int ta_asan_ignores_leaks(void) OF_ASAN("__lsan_is_turned_off");
extern int ta_asan_moves_frames OF_ASAN("__asan_option_detect_stack_use_after_return");

/* It cannot see pointers in the OCaml heap, so all that custom blocks own would count as leaked. */
int ta_asan_ignores_leaks(void) {
  return 1;
}

static bool starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Copies a line without its colours, and returns the start of the next. */
static const char *read_line(char *line, size_t bytes, const char *text) {
  size_t length = 0;
  for (; *text != '\0' && *text != '\n'; text++)
    if (starts_with(text, "\033["))
      text += strspn(text + 1, "[0123456789;m");
    else if (length + 1 < bytes)
      line[length++] = *text;
  line[length] = '\0';
  return text + (*text != '\0');
}

/* A frame reads `#1 0x55D2 in FUNCTION PLACE`. clang links AddressSanitizer into the program, where
 * its stand-ins for memcpy and the like would pass for the program's own code. */
static void add_frame(struct ta_trace *trace, const char *frame) {
  if (trace->count != 0 ||
      (strstr(frame, " in __asan_") == NULL && strstr(frame, "__interceptor_") == NULL))
    ta_trace_add(trace, strtoull(strchrnul(frame, ' '), NULL, 16));
}

/* The report's first stack becomes the finding's. Its other lines, up to the summary and with only
 * the first frames of each further stack, become the detail. */
static void report_error(void *text) {
  enum { MOST_FRAMES = 3 };
  const char *const error = strstr(text, "ERROR: ");
  char line[256], detail[1800] = "";
  struct ta_trace raw = {0};
  size_t used = 0, stacks = 0, frames = 0;
  for (const char *rest = error == NULL ? text : error + strlen("ERROR: "); *rest != '\0';) {
    rest = read_line(line, sizeof line, rest);
    if (starts_with(line, "SUMMARY"))
      break;
    const char *const start = line + strspn(line, " ");
    frames = *start == '#' ? frames + 1 : 0;
    stacks += frames == 1;
    if (frames != 0 && stacks == 1)
      add_frame(&raw, start);
    else if (*start != '\0' && frames <= MOST_FRAMES && used + sizeof line + 3 <= sizeof detail)
      used += (size_t)sprintf(detail + used, "%s%s", used == 0 ? "" : "\n  ", line);
  }
  const struct ta_trace trace = ta_trace_mend(&raw);
  ta_found_survivable((struct ta_finding){.fault = TA_MEMORY_ERROR,
                                          .trace = trace,
                                          .culprit = ta_culprit_of(&trace)},
                      "%s", detail);
}

static void on_error(const char *text) {
  ta_on_spare_stack(report_error, (void *)text);
}

void ta_sanitizer_start(void) {
  if (ta_asan_on_error == NULL)
    return;
  ta_asan_on_error(on_error);
  /* To find uses after return, it would move frames off the stack, and with them local roots. We
   * tell by a root's address whether its frame has gone. */
  if (&ta_asan_moves_frames != NULL)
    ta_asan_moves_frames = 0;
}
