#include "checker/writeup.h"

#include "checker/memcheck.h"
#include "checker/symbols.h"

#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A piece that does not fit is left out. */
struct buffer {
  size_t used;
  char bytes[1 << 18];
};

static struct buffer text, fields;
/* These two are made as the program starts, because it may change its arguments and directory. */
static struct buffer process_fields, replay;
static struct ta_report_settings settings;

__attribute__((format(printf, 2, 3))) static void add(struct buffer *buffer, const char *format,
                                                      ...) {
  const size_t room = sizeof buffer->bytes - buffer->used;
  va_list arguments;
  va_start(arguments, format);
  const int length = vsnprintf(buffer->bytes + buffer->used, room, format, arguments);
  va_end(arguments);
  if (length > 0 && (size_t)length < room)
    buffer->used += (size_t)length;
}

#define say(...) add(&text, __VA_ARGS__)

static void add_field(struct buffer *buffer, const char *key, const char *content) {
  add(buffer, "%s=%s%c", key, content, '\0');
}

static void add_shell_word(const char *word) {
  const bool plain = *word != '\0' && strpbrk(word, " \t\n!\"#$&'()*;<>?[\\]^`{|}~") == NULL;
  add(&replay, "%s", plain ? "" : "'");
  for (; *word != '\0'; word++)
    add(&replay, *word == '\'' ? "'\\%c'" : "%c", *word);
  add(&replay, "%s", plain ? " " : "' ");
}

static void add_variable(const char *name) {
  const char *const content = getenv(name);
  if (content != NULL) {
    add(&replay, "%s=", name);
    add_shell_word(content);
  }
}

static void make_replay(void) {
  add_variable("OCAMLRUNPARAM");
  add_variable("TREEALLOC_OPTIONS");
  add(&replay, "treealloc check%s --stress --seed %" PRIu64 " -- ",
      ta_memcheck_mode == TA_MEMCHECK_OFF ? " --no-valgrind" : "", settings.seed);
  for (char *const *word = settings.argv; *word != NULL; word++)
    add_shell_word(*word);
}

void ta_writeup_start(struct ta_report_settings given) {
  char directory[PATH_MAX];
  settings = given;
  if (getcwd(directory, sizeof directory) != NULL)
    add_field(&process_fields, "directory", directory);
  for (char *const *word = settings.argv; *word != NULL; word++)
    add_field(&process_fields, "argument", *word);
  if (settings.stress)
    make_replay();
}

static void add_frame_fields(const struct ta_symbol *symbol) {
  add_field(&fields, "function", symbol->function);
  add_field(&fields, "place", symbol->place);
  if (symbol->line != 0) {
    add_field(&fields, "file", symbol->file);
    add(&fields, "line=%lu%c", symbol->line, '\0');
  }
}

static void add_frame(const struct ta_symbol *symbol, void *number) {
  say("    #%u %s (%s)%s\n", (*(unsigned *)number)++, symbol->function, symbol->place,
      symbol->inlined ? ", inlined" : "");
  add_frame_fields(symbol);
}

/* The report has its own heading by now, which may say more. */
static void add_stack(const char *heading, const struct ta_trace *trace) {
  unsigned number = 0;
  add_field(&fields, "stack", heading);
  ta_symbolise(trace->pcs, trace->count, add_frame, &number);
}

static void say_stack(const char *heading, const struct ta_trace *trace) {
  say("%s:\n", heading);
  add_stack(heading, trace);
}

static void say_position(const struct ta_story *story, const char *address) {
  const char *start = (const char *)(story->block + 1);
  const char *end = (const char *)(story->block + story->words);
  if (address < start)
    say("  %p is its header\n", (const void *)address);
  else if (story->words != 0 && address >= end)
    say("  %p is %td bytes past its end\n", (const void *)address, address - end);
  else
    say("  %p is %td bytes inside it\n", (const void *)address, address - start);
}

static void say_story(const struct ta_story *story, const void *address) {
  say("block: %p, %s, ", (const void *)(story->block + 1), story->young ? "young" : "old");
  if (story->words != 0)
    say("%zu word%s (%zu bytes), ", story->words - 1, story->words == 2 ? "" : "s",
        (story->words - 1) * sizeof(ta_word));
  say("tag %u\n", story->tag);
  if (address >= (const void *)story->block)
    say_position(story, address);

  const struct ta_trace born = ta_stack_trace(story->born);
  say("allocated at:%s%s\n", born.count == 0 || story->promoted ? " inline in OCaml code" : "",
      story->promoted ? ", and promoted at" : "");
  add_stack("allocated at", &born);
  if (story->fate != NULL && story->collection.kind == NULL) {
    say("%s by a collection long ago\n", story->fate);
  } else if (story->fate != NULL) {
    say("%s by %s %" PRIu64 "%s:\n", story->fate, story->collection.kind, story->collection.number,
        story->collection.forced ? ", forced by --stress" : "");
    const struct ta_trace died = ta_stack_trace(story->collection.stack);
    add_stack(strcmp(story->fate, "moved") == 0 ? "moved by" : "freed by", &died);
  }
}

static void say_kind(const struct ta_finding *finding) {
  const struct ta_wording *const wording = ta_fault_wording(finding->fault);
  if (finding->fault == TA_BROKEN_INVARIANT) {
    say("treealloc: invariant %s: %s\n", ta_invariant_name(finding->invariant), wording->meaning);
    add_field(&fields, "invariant", ta_invariant_name(finding->invariant));
  } else {
    say("treealloc: %s: %s\n", wording->name, wording->meaning);
  }
  say("  %s\n", finding->detail);
  add_field(&fields, "kind", wording->name);
  add_field(&fields, "meaning", wording->meaning);
  add_field(&fields, "cure", wording->cure);
  add_field(&fields, "detail", finding->detail);
  add_field(&fields, "phase", finding->phase);
}

static void say_culprit(const struct ta_finding *finding) {
  if (finding->culprit == 0) {
    if (finding->fault == TA_CRASH)
      say("  (no function can be named: no stub had run)\n");
    else if (finding->fault != TA_BROKEN_INVARIANT)
      say("  (no function can be named: the fault was noticed too long afterwards)\n");
    return;
  }
  const struct ta_symbol symbol = ta_symbol_at(finding->culprit);
  say("faulty function: %s (%s)\n", symbol.function, symbol.place);
  add_frame_fields(&symbol);
  if (finding->inferred) {
    say("  (inferred %s: the fault was noticed only afterwards)\n",
        finding->fault == TA_CRASH ? "as the last stub that ran" : "from the block's history");
    add_field(&fields, "inferred", "");
  }
}

static void compose(const struct ta_finding *finding) {
  text.used = fields.used = 0;
  if (settings.stress)
    add(&fields, "seed=%" PRIu64 "%c", settings.seed, '\0');
  say_kind(finding);
  say_culprit(finding);
  if (finding->cause_heading != NULL)
    say_stack(finding->cause_heading, &finding->cause);
  say_stack("noticed at", &finding->trace);
  if (finding->story.block != NULL)
    say_story(&finding->story, finding->address);
  if (finding->last_stubs.count != 0) {
    say("last stubs, the latest first:\n");
    add_stack("last stubs", &finding->last_stubs);
  }
  if (ta_symbols_are_incomplete())
    say("note: files and lines are missing, because addr2line, from binutils, could not be run or "
        "could not read the program\n");
  say("GC phase: %s\n", finding->phase);
}

static bool put(int file, const char *bytes, size_t count) {
  for (ssize_t written = 0; count > 0; bytes += written, count -= (size_t)written)
    if ((written = write(file, bytes, count)) <= 0)
      return false;
  return true;
}

static bool put_count(int file, uint64_t count) {
  char field[sizeof "count=" + TA_COUNT_DIGITS];
  snprintf(field, sizeof field, "count=%0*" PRIu64, TA_COUNT_DIGITS, count);
  return put(file, field, sizeof field);
}

bool ta_writeup_save(const struct ta_finding *finding, int file) {
  static const char end[] = "\0end=";
  compose(finding);
  return put_count(file, 1) && put(file, process_fields.bytes, process_fields.used) &&
         put(file, fields.bytes, fields.used) && put(file, "text=", strlen("text=")) &&
         put(file, text.bytes, text.used) && put(file, end, sizeof end);
}

void ta_writeup_print(const struct ta_finding *finding) {
  compose(finding);
  if (settings.stress)
    say("replay: %.*s\n", (int)replay.used - 1, replay.bytes);
  say("cure: %s\n", ta_fault_wording(finding->fault)->cure);
  put(STDERR_FILENO, text.bytes, text.used);
}

void ta_writeup_recount(int file, uint64_t count) {
  put_count(file, count);
}
