#include "command/heap/symbols.h"

#include "checker/demangle.h"
#include "command/base/text.h"
#include "command/time/names/marks.h"
#include "command/time/names/marshal.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* OCaml's symbols for data may have no size, and several may share an address. A module's own is
 * then the shortest. */
static const char *search_table(Elf *elf, Elf_Scn *section, uint64_t address, const char *best) {
  GElf_Shdr header;
  GElf_Sym symbol;
  if (gelf_getshdr(section, &header) == NULL ||
      (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
    return best;
  Elf_Data *const table = elf_getdata(section, NULL);
  for (int i = 0; gelf_getsym(table, i, &symbol) != NULL; i++) {
    if (symbol.st_value != address && address - symbol.st_value >= symbol.st_size)
      continue;
    const char *const name = elf_strptr(elf, header.sh_link, symbol.st_name);
    if (name != NULL && *name != '\0' && (best == NULL || strlen(name) < strlen(best)))
      best = name;
  }
  return best;
}

char *ta_symbol_of_data(const char *path, uint64_t address) {
  elf_version(EV_CURRENT);
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  Elf *const elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
  const char *best = NULL;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) != NULL;)
    best = search_table(elf, section, address, best);
  char *const name = best == NULL ? NULL : ta_format("%s", best);
  if (name != NULL)
    ta_demangle_symbol(name);
  elf_end(elf);
  close(file);
  return name;
}

/* The section SYMB holds a count and a Map from names to numbers. The limits keep a damaged file
 * from making this loop. */
static struct ta_value find_key(struct ta_value map, uint64_t number) {
  enum { LEFT, KEY, NUMBER, RIGHT, MOST_DEPTH = 64, MOST_STEPS = 1 << 20 };
  struct ta_value waiting[MOST_DEPTH] = {map};
  for (size_t count = 1, steps = 0; count > 0 && count < MOST_DEPTH && steps < MOST_STEPS;
       steps++) {
    const struct ta_value node = waiting[--count], found = ta_value_field(node, NUMBER);
    if (found.kind != TA_INTEGER)
      continue;
    if (found.integer == number)
      return ta_value_field(ta_value_field(node, KEY), 0);
    waiting[count++] = ta_value_field(node, LEFT);
    waiting[count++] = ta_value_field(node, RIGHT);
  }
  return (struct ta_value){.kind = TA_OPAQUE};
}

char *ta_symbol_of_global(const char *path, uint64_t number) {
  struct ta_contents file;
  ta_contents_open(&file, path);
  struct ta_input section = {ta_bytecode_section(&file, "SYMB"), false};
  struct ta_value *const table = ta_marshal_read(&section);
  const struct ta_value key = table == NULL ? (struct ta_value){.kind = TA_OPAQUE}
                                            : find_key(ta_value_field(*table, 1), number);
  char *const name = key.kind == TA_STRING ? ta_format("%.*s", (int)key.size, key.string) : NULL;
  if (name != NULL)
    ta_demangle_definition(name);
  free(table);
  ta_contents_close(&file);
  return name;
}
