#include "integration/common/checker/access.h"

#include "checker/finding.h"
#include "checker/history.h"
#include "checker/memcheck.h"
#include "checker/memcheck_log.h"
#include "checker/memory.h"
#include "checker/stacks.h"
#include "integration/common/checker/blame.h"
#include "integration/common/checker/checker.h"
#include "integration/common/checker/code.h"
#include "integration/common/checker/collector.h"
#include "integration/common/checker/culprit.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/report.h"
#include "integration/common/checker/stale.h"
#include "integration/common/checker/stubs/lock.h"
#include "integration/common/checker/stubs/recent.h"
#include "integration/common/checker/trace.h"
#include "integration/common/checker/young/area.h"
#include "integration/common/family.h"

#include <ctype.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

/* Chooses the culprit of a bad access, which is normally the C function that made it. If OCaml
 * code or the collector made it, some C function left a stale value for them earlier. We then
 * blame the stub that returned that value; or else the C function that was running when the
 * block was moved or freed; or else the one that allocated the block. */
static void blame(struct ta_finding *finding) {
  finding->culprit = ta_culprit_in_c(&finding->trace);
  if (finding->story.fate != NULL &&
      (ta_word)Val_hp(finding->story.block) == ta_checker.stale_result &&
      (finding->culprit == 0 || ta_collector.depth != 0)) {
    finding->culprit = ta_checker.stale_result_of;
  } else if (finding->culprit == 0 && finding->story.fate != NULL) {
    finding->culprit = ta_culprit_in_c_at(finding->story.collection.stack);
    if (finding->culprit == 0)
      finding->culprit = ta_culprit_in_c_at(finding->story.born);
    finding->inferred = true;
  } else if (finding->culprit == 0) {
    finding->culprit = ta_culprit_in_ocaml(&finding->trace);
  }
}

/* Reads a number of Valgrind's, which has commas. */
static size_t read_number(const char *text) {
  size_t number = 0;
  for (; isdigit((unsigned char)*text) || *text == ','; text++)
    number = *text == ',' ? number : number * 10 + (size_t)(*text - '0');
  return number;
}

void ta_access_blame_result(struct ta_finding *finding, uintptr_t address) {
  enum { NEAR_FIELDS = 8, MOST_STUBS = 8 };
  if (finding->fault == TA_WRONG_SHAPE)
    finding->last_stubs = ta_recent_stubs(MOST_STUBS);
  for (intptr_t field = -1; field < NEAR_FIELDS && address % 2 == 0 && address != 0; field++) {
    const uintptr_t stub = ta_recent_returned(address - (uintptr_t)field * sizeof(ta_word));
    if (stub != 0) {
      finding->fault = TA_BAD_RESULT;
      finding->culprit = stub;
      finding->inferred = true;
      return;
    }
  }
}

/* For an access outside the heap. `more` may say "is 8 bytes inside a block of size 64 free'd". */
static void explain_outside(struct ta_finding *finding, const void *address, const char *more) {
  static const char inside[] = " bytes inside a block of size ";
  const char *offset = strstr(more, " is ");
  const char *size = strstr(more, inside);
  if (offset != NULL && size != NULL && strstr(size, "free'd") != NULL) {
    ta_blame_freed(finding, (uintptr_t)address - read_number(offset + strlen(" is ")),
                   read_number(size + strlen(inside)));
  } else if (address != NULL && ta_is_ocaml_code(finding->culprit) && ta_collector.depth == 0) {
    if (strstr(more, "not stack'd") != NULL && !ta_is_mapped(address))
      finding->fault = TA_WRONG_SHAPE;
    ta_access_blame_result(finding, (uintptr_t)address);
  }
}

/* A write does no harm only in a red zone. A read does none unless what it gives is unsound. */
static bool is_survivable(enum ta_fault fault, bool writes) {
  return fault == TA_OVERFLOW ||
         (!writes && (fault == TA_MEMORY_ERROR || fault == TA_USE_WITHOUT_LOCK));
}

void ta_access_explain(const void *address, const struct ta_trace *raw, const char *what,
                       const char *more) {
  const bool in_heap = address != NULL && (ta_area_holds(address) || ta_major_holds(address));
  const bool unlocked = ta_lock_expose_heap() && in_heap;
  struct ta_finding finding = {
      .fault = TA_MEMORY_ERROR, .address = address, .trace = ta_trace_mend(raw)};
  const bool ours = in_heap || ta_compaction_left(address);
  if (ours)
    finding.story = ta_story_of(address);
  else
    finding.address = NULL;

  if (ours && !ta_lock_is_held() && (unlocked || finding.story.fate != NULL))
    finding.fault = TA_USE_WITHOUT_LOCK;
  else if (finding.story.fate != NULL)
    finding.fault = ta_stale_fault(&finding.story);
  else if (finding.story.block != NULL)
    finding.fault = TA_OVERFLOW;
  else if (ours)
    finding.fault = ta_area_is_spent(address) ? TA_USE_AFTER_MOVE : TA_USE_AFTER_FREE;
  blame(&finding);
  if (!ours)
    explain_outside(&finding, address, more);
  else if (finding.fault == TA_USE_AFTER_MOVE || finding.fault == TA_USE_AFTER_FREE)
    ta_blame_stale(&finding, &finding.trace, false);
  void (*const found)(struct ta_finding, const char *, ...) =
      is_survivable(finding.fault, strstr(what, "write") != NULL) ? ta_found_survivable : ta_found;
  if (ours)
    found(finding, "%s at %p", what, address);
  else
    found(finding, "%s%s", what, more);
}

TA_COLD static void explain_logged_errors(void) {
  static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
  static struct ta_memcheck_error error;
  const int saved_errno = errno;
  pthread_mutex_lock(&mutex);
  while (ta_memcheck_next_error(&error)) {
    ta_memcheck_mute();
    /* For a use of undefined bytes Valgrind may give an address too. That address is valid, so it
     * must not be explained as an overflow or a stale pointer. */
    const bool undefined = strstr(error.what, "ninitialised") != NULL;
    ta_access_explain(undefined ? NULL : error.address, &error.trace, error.what, error.rest);
    ta_memcheck_unmute();
  }
  pthread_mutex_unlock(&mutex);
  errno = saved_errno;
}

void ta_access_poll(void) {
  if (atomic_load_explicit(&ta_lock_reporters, memory_order_relaxed) != 0)
    ta_lock_await_report();
  if (ta_memcheck_has_news())
    explain_logged_errors();
}
