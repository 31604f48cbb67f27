#include "command/time/names/names.h"

#include "checker/demangle.h"
#include "command/base/memory.h"
#include "command/base/text.h"
#include "command/time/names/marks.h"

#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <string.h>

struct ta_names {
  Dwfl *session;
  Dwfl_Module *module; /* NULL for bytecode */
  struct ta_contents bytecode;
  struct ta_mark *marks;
  size_t count;
};

/* Only the file itself is read: libdw's own search would ask servers on the network. */
static int find_no_other_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                              const char *file, const char *link, GElf_Word checksum,
                              char **found) {
  (void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)checksum;
  (void)found;
  return -1;
}

static void list_symbols(struct ta_names *names, const char *path, FILE *marks) {
  static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_no_other_file};
  names->session = dwfl_begin(&callbacks);
  names->module = dwfl_report_elf(names->session, path, path, -1, 0, true);
  dwfl_report_end(names->session, NULL, NULL);
  const int count = dwfl_module_getsymtab(names->module);
  for (int i = 0; i < count; i++) {
    GElf_Sym symbol;
    GElf_Addr address = 0;
    const char *const name =
        dwfl_module_getsym_info(names->module, i, &symbol, &address, NULL, NULL, NULL);
    if (name == NULL || GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_size == 0)
      continue;
    const struct ta_mark mark = {address, address + symbol.st_size,
                                 .function = {name, strlen(name)}};
    fwrite(&mark, sizeof mark, 1, marks);
  }
}

static int by_start(const void *a, const void *b) {
  const struct ta_mark *const left = a, *const right = b;
  if (left->start == right->start)
    return (left->line > right->line) - (left->line < right->line);
  return left->start > right->start ? 1 : -1;
}

struct ta_names *ta_names_open(const char *path, bool is_native) {
  struct ta_names *const names = ta_allocate(1, sizeof *names);
  char *memory = NULL;
  size_t bytes = 0;
  FILE *const marks = ta_allocated(open_memstream(&memory, &bytes));
  if (is_native)
    list_symbols(names, path, marks);
  else if (ta_contents_open(&names->bytecode, path))
    ta_bytecode_marks(&names->bytecode, marks);
  fclose(marks);
  names->marks = (struct ta_mark *)memory;
  names->count = bytes / sizeof *names->marks;
  qsort(names->marks, names->count, sizeof *names->marks, by_start);
  return names;
}

void ta_names_close(struct ta_names *names) {
  if (names == NULL)
    return;
  dwfl_end(names->session);
  ta_contents_close(&names->bytecode);
  free(names->marks);
  free(names);
}

char *ta_name_of_definition(const char *definition) {
  char *const name = ta_format("%s", definition);
  ta_demangle_definition(name);
  return name;
}

static const struct ta_mark *mark_at(const struct ta_names *names, uint64_t offset) {
  size_t low = 0, high = names->count;
  while (low < high) {
    const size_t middle = low + (high - low) / 2;
    if (names->marks[middle].start <= offset)
      low = middle + 1;
    else
      high = middle;
  }
  return low > 0 && offset < names->marks[low - 1].end ? &names->marks[low - 1] : NULL;
}

static char *copy(struct ta_contents text) {
  return ta_format("%.*s", (int)text.bytes, text.start);
}

struct ta_place ta_names_find(const struct ta_names *names, uint64_t offset) {
  const bool is_native = names->module != NULL;
  const struct ta_mark *const mark = mark_at(names, offset - is_native);
  if (mark == NULL)
    return (struct ta_place){0};
  struct ta_place place = {copy(mark->function), mark->line == 0 ? NULL : copy(mark->file),
                           mark->line};
  if (is_native)
    ta_demangle_symbol(place.function);
  else
    ta_demangle_definition(place.function);
  Dwfl_Line *const row = is_native ? dwfl_module_getsrc(names->module, offset - 1) : NULL;
  int line = 0;
  const char *const file = row == NULL ? NULL : dwfl_lineinfo(row, NULL, &line, NULL, NULL, NULL);
  if (file != NULL && line > 0) {
    place.file = ta_format("%s", file);
    place.line = (uint64_t)line;
  }
  return place;
}
