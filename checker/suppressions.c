#include "checker/suppressions.h"

#include "checker/demangle.h"
#include "checker/memory.h"
#include "checker/symbols.h"

#include <fnmatch.h>
#include <pthread.h>
#include <string.h>

static const char **patterns;
static size_t pattern_count;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* The thread that held the mutex does not exist in a forked child. */
static void start_in_child(void) {
  pthread_mutex_init(&mutex, NULL);
}

void ta_suppress(const char *pattern, size_t length) {
  static size_t capacity;
  if (pattern_count == 0 && pthread_atfork(NULL, NULL, start_in_child) != 0)
    ta_out_of_memory();
  patterns = ta_make_room(patterns, pattern_count, &capacity, sizeof *patterns);
  if ((patterns[pattern_count++] = strndup(pattern, length)) == NULL)
    ta_out_of_memory();
}

bool ta_report_has_suppressions(void) {
  return pattern_count != 0;
}

/* A name that is copied from a report matches as it stands, even `operator[]`. */
static bool is_pattern_itself(const char *pattern, const char *name) {
  for (; *name != '\0'; pattern++, name++) {
    pattern += *pattern == '\\';
    if (*pattern != *name)
      return false;
  }
  return *pattern == '\0';
}

static bool matches(const char *name) {
  for (size_t i = 0; i < pattern_count; i++)
    if (fnmatch(patterns[i], name, 0) == 0 || is_pattern_itself(patterns[i], name))
      return true;
  return false;
}

static bool has_matching_name(uintptr_t pc) {
  struct ta_symbol symbol = ta_symbol_at(pc);
  if (matches(symbol.function))
    return true;
  if (!ta_demangle_drop_signature(symbol.function))
    return false;
  if (matches(symbol.function))
    return true;
  ta_demangle_drop_template_arguments(symbol.function);
  return matches(symbol.function) || matches(ta_mangled_symbol_at(pc).function);
}

static bool cached_verdict(uintptr_t pc) {
  static struct verdict {
    uintptr_t pc;
    bool suppressed;
  } * verdicts;
  static size_t count, capacity;
  for (size_t i = 0; i < count; i++)
    if (verdicts[i].pc == pc)
      return verdicts[i].suppressed;
  const bool suppressed = has_matching_name(pc);
  verdicts = ta_make_room(verdicts, count, &capacity, sizeof *verdicts);
  verdicts[count++] = (struct verdict){pc, suppressed};
  return suppressed;
}

bool ta_is_suppressed(uintptr_t pc) {
  if (pattern_count == 0 || pc == 0)
    return false;
  pthread_mutex_lock(&mutex);
  const bool suppressed = cached_verdict(pc);
  pthread_mutex_unlock(&mutex);
  return suppressed;
}
