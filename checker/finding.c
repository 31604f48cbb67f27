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
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static const struct wording {
  const char *name, *meaning, *cure;
} wordings[] = {
    [TA_BROKEN_INVARIANT] =
        {"invariant", "the heap is corrupt",
         "look for the write that did it: run under `treealloc check --stress`, "
         "or with TREEALLOC_OPTIONS=check_every=1"},
    [TA_USE_AFTER_MOVE] =
        {"use-after-move", "a value that is not a registered root was used after a collection",
         "register it with CAMLparam, CAMLlocal or caml_register_global_root, and "
         "take String_val or Field again after each allocation or callback"},
    [TA_USE_AFTER_FREE] = {"use-after-free",
                           "a value that is not a registered root was used after it was collected",
                           "register it with CAMLparam, CAMLlocal or caml_register_global_root for "
                           "as long as it, or memory that it owns, is in use"},
    [TA_USE_WITHOUT_LOCK] = {"use-without-lock",
                             "the OCaml heap was accessed after the runtime system was released",
                             "copy the data to C memory before caml_release_runtime_system, and "
                             "back after caml_acquire_runtime_system"},
    [TA_OVERFLOW] = {"overflow", "a block was accessed beyond its size",
                     "check the index against Wosize_val or caml_string_length, and the size that "
                     "was allocated: words for caml_alloc, bytes for caml_alloc_custom"},
    [TA_UNINITIALISED_FIELD] = {"uninitialised-field",
                                "a structured block was not filled with well-formed values",
                                "set every field after caml_alloc_small or caml_alloc_shr, before "
                                "the next allocation, or use caml_alloc"},
    [TA_MODIFY_UNINITIALISED] =
        {"modify-uninitialised", "a field from caml_alloc_shr was first set with caml_modify",
         "set it with caml_initialize: caml_modify and Store_field read the "
         "old contents as a value"},
    [TA_MISSING_BARRIER] = {"missing-barrier",
                            "a field was assigned directly, without the write barrier",
                            "use Store_field or caml_modify, except to fill a block fresh from "
                            "caml_alloc_small"},
    [TA_FINALISER_ALLOCATES] =
        {"finaliser-allocates", "a custom block's finalisation function called into the runtime",
         "it must not allocate in the OCaml heap or call back: keep the work "
         "in C, or use Gc.finalise"},
    [TA_NOALLOC_ALLOCATES] = {"noalloc-allocates",
                              "an external marked [@@noalloc] called into the runtime",
                              "remove [@@noalloc]: such a function must not allocate, raise, call "
                              "back or release the runtime system"},
    [TA_LOCAL_ROOTS_LEFT] = {"local-roots-left",
                             "a function that used CAMLparam returned without CAMLreturn",
                             "leave by CAMLreturn, CAMLreturn0 or CAMLreturnT on every path"},
    [TA_EXCEPTION_IN_ROOT] = {"exception-in-root",
                              "an exception result is not a value, and must not be kept in a root",
                              "test the result of caml_callback_exn with Is_exception_result, and "
                              "apply Extract_exception, before the next allocation"},
    [TA_OVERSIZED_SMALL] = {"oversized-alloc-small",
                            "caml_alloc_small needs a size from 1 to Max_young_wosize",
                            "use caml_alloc, and fill the block with Store_field"},
    [TA_MODIFY_OUTSIDE_BLOCK] = {"modify-outside-block",
                                 "caml_modify was given something other than a field of a "
                                 "structured block",
                                 "keep values held by C in global roots, and update those by "
                                 "assignment or caml_modify_generational_global_root"},
    [TA_NAKED_POINTER] = {"naked-pointer",
                          "a structured block holds a pointer outside the OCaml heap",
                          "keep C pointers in a block with Abstract_tag or Custom_tag"},
    [TA_MEMORY_ERROR] = {"memory-error", "an invalid use of memory",
                         "check the pointer and the size; if a custom block or a bigarray owns the "
                         "memory, keep that value "
                         "registered with CAMLparam while the memory is in use"},
};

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

void ta_report(const struct ta_finding *finding) {
  /* One fault gives one report: a second thread waits here for the exit. */
  static atomic_flag reporting = ATOMIC_FLAG_INIT;
  sigset_t signals;
  sigfillset(&signals);
  sigdelset(&signals, SIGSEGV);
  sigprocmask(SIG_SETMASK, &signals, NULL);
  while (atomic_flag_test_and_set(&reporting))
    pause();
  close(ta_folder_open(TA_FINDING_FILE, O_WRONLY | O_CREAT));

  const struct wording *wording = &wordings[finding->fault];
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
  _exit(TA_EXIT_FINDING);
}
