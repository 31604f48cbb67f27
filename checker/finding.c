#include "checker/finding.h"

#include "checker/folder.h"
#include "checker/memcheck.h"
#include "checker/memory.h"
#include "checker/symbols.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static struct ta_report_settings settings;

void ta_report_start(struct ta_report_settings given) {
  settings = given;
}

bool ta_report_has_suppressions(void) {
  return settings.suppression_count != 0;
}

static bool matches_a_pattern(uintptr_t pc) {
  static struct verdict {
    uintptr_t pc;
    bool suppressed;
  } * verdicts;
  static size_t count, capacity;
  for (size_t i = 0; i < count; i++)
    if (verdicts[i].pc == pc)
      return verdicts[i].suppressed;
  const struct ta_symbol symbol = ta_symbol_at(pc);
  bool suppressed = false;
  for (size_t i = 0; i < settings.suppression_count; i++)
    suppressed |= fnmatch(settings.suppressions[i], symbol.function, 0) == 0;
  verdicts = ta_make_room(verdicts, count, &capacity, sizeof *verdicts);
  verdicts[count++] = (struct verdict){pc, suppressed};
  return suppressed;
}

bool ta_is_suppressed(uintptr_t pc) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  if (settings.suppression_count == 0 || pc == 0)
    return false;
  pthread_mutex_lock(&mutex);
  const bool suppressed = matches_a_pattern(pc);
  pthread_mutex_unlock(&mutex);
  return suppressed;
}

/* Reports bypass stdio's streams, because the faulty code may hold their lock or have damaged
 * their buffer. */
#define say(...) dprintf(STDERR_FILENO, __VA_ARGS__)

static void print_frame(const struct ta_symbol *symbol, void *number) {
  say("    #%u %s (%s)%s\n", (*(unsigned *)number)++, symbol->function, symbol->place,
      symbol->inlined ? ", inlined" : "");
}

static void print_trace(const struct ta_trace *trace) {
  unsigned number = 0;
  ta_symbolise(trace->pcs, trace->count, print_frame, &number);
}

static void print_position(const struct ta_story *story, const char *address) {
  const char *fields = (const char *)(story->block + 1);
  const char *end = (const char *)(story->block + story->words);
  if (address < fields)
    say("  %p is its header\n", (const void *)address);
  else if (story->words != 0 && address >= end)
    say("  %p is %td bytes past its end\n", (const void *)address, address - end);
  else
    say("  %p is %td bytes inside it\n", (const void *)address, address - fields);
}

static void print_story(const struct ta_story *story, const void *address) {
  say("block: %p, %s, ", (const void *)(story->block + 1), story->young ? "young" : "old");
  if (story->words != 0)
    say("%zu word%s (%zu bytes), ", story->words - 1, story->words == 2 ? "" : "s",
        (story->words - 1) * sizeof(ta_word));
  say("tag %u\n", story->tag);
  if (address >= (const void *)story->block)
    print_position(story, address);

  const struct ta_trace born = ta_stack_trace(story->born);
  say("allocated at:%s%s\n", born.count == 0 || story->promoted ? " inline in OCaml code" : "",
      story->promoted ? ", and promoted at" : "");
  print_trace(&born);
  if (story->fate != NULL && story->collection.kind == NULL) {
    say("%s by a collection long ago\n", story->fate);
  } else if (story->fate != NULL) {
    say("%s by %s %" PRIu64 "%s:\n", story->fate, story->collection.kind, story->collection.number,
        story->collection.forced ? ", forced by --stress" : "");
    const struct ta_trace died = ta_stack_trace(story->collection.stack);
    print_trace(&died);
  }
}

static void print_finding(const struct ta_finding *finding) {
  const struct ta_wording *wording = ta_fault_wording(finding->fault);
  if (finding->fault == TA_BROKEN_INVARIANT)
    say("treealloc: invariant %s: %s\n", ta_invariant_name(finding->invariant), wording->meaning);
  else
    say("treealloc: %s: %s\n", wording->name, wording->meaning);
  say("  %s\n", finding->detail);
  if (finding->culprit != 0) {
    const struct ta_symbol symbol = ta_symbol_at(finding->culprit);
    say("faulty function: %s (%s)\n", symbol.function, symbol.place);
    if (finding->inferred)
      say("  (inferred from the block's history: the fault was noticed only afterwards)\n");
  } else if (finding->fault != TA_BROKEN_INVARIANT) {
    say("  (no function can be named: the fault was noticed too long afterwards)\n");
  }
  if (finding->cause_heading != NULL) {
    say("%s:\n", finding->cause_heading);
    print_trace(&finding->cause);
  }
  say("noticed at:\n");
  print_trace(&finding->trace);
  if (finding->story.block != NULL)
    print_story(&finding->story, finding->address);
  if (ta_symbols_are_incomplete())
    say("note: files and lines are missing, because addr2line, from binutils, could not be run or "
        "could not read the program\n");
  say("GC phase: %s\n", finding->phase);
  if (settings.stress)
    say("replay: treealloc check%s --stress --seed %" PRIu64 "\n",
        ta_memcheck_mode == TA_MEMCHECK_OFF ? " --no-valgrind" : "", settings.seed);
  say("cure: %s\n", wording->cure);
}

static bool is_new(const struct ta_finding *finding) {
  static struct sighting {
    enum ta_fault fault;
    uintptr_t culprit;
  } * seen;
  static size_t count, capacity;
  for (size_t i = 0; i < count; i++)
    if (seen[i].fault == finding->fault && seen[i].culprit == finding->culprit)
      return false;
  seen = ta_make_room(seen, count, &capacity, sizeof *seen);
  seen[count++] = (struct sighting){finding->fault, finding->culprit};
  return true;
}

void ta_report(const struct ta_finding *finding, bool survivable) {
  static pthread_mutex_t reporting = PTHREAD_MUTEX_INITIALIZER;
  const bool goes_on = survivable && settings.keep_going;
  sigset_t signals, before;
  sigfillset(&signals);
  sigdelset(&signals, SIGSEGV);
  sigprocmask(SIG_SETMASK, &signals, &before);
  pthread_mutex_lock(&reporting);
  if (!goes_on || is_new(finding)) {
    close(ta_folder_open(TA_FINDING_FILE, O_WRONLY | O_CREAT));
    print_finding(finding);
  }
  if (!goes_on)
    _exit(TA_EXIT_FINDING);
  pthread_mutex_unlock(&reporting);
  sigprocmask(SIG_SETMASK, &before, NULL);
}
