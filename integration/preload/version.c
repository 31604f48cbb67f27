#include "integration/preload/version.h"

#include <dlfcn.h>
#include <link.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* A range of memory. The table caml_data_segments has one for the data of each linked unit. */
struct span {
  const char *begin, *end;
};

/* Whether `text` starts with a version of three numbers. If so, writes the first two. */
static bool parse(struct span text, char release[TA_RELEASE_NAME_BYTES]) {
  char start[TA_RELEASE_NAME_BYTES] = {0};
  const size_t bytes = (size_t)(text.end - text.begin);
  memcpy(start, text.begin, bytes < sizeof start ? bytes : sizeof start - 1);
  char major[3];
  char minor[3];
  char patch[2];
  return sscanf(start, "%2[0-9].%2[0-9].%1[0-9]", major, minor, patch) == 3 &&
         snprintf(release, TA_RELEASE_NAME_BYTES, "%s.%s", major, minor) > 0;
}

/* In native code, Sys.ocaml_version is one of the constant strings in the data of Sys. */
static bool find_in_sys(const struct span *units, char release[TA_RELEASE_NAME_BYTES]) {
  enum { STRING_TAG = 252, WORD = sizeof(uintptr_t) };
  const uintptr_t sys = (uintptr_t)dlsym(RTLD_DEFAULT, "camlStdlib__Sys");
  for (const struct span *unit = units; unit->begin != NULL; unit++) {
    if (sys < (uintptr_t)unit->begin || sys > (uintptr_t)unit->end)
      continue;
    for (const char *block = unit->begin; unit->end - block > WORD; block += WORD) {
      uintptr_t header = 0;
      memcpy(&header, block, WORD);
      if ((uint8_t)header == STRING_TAG && parse((struct span){block + WORD, unit->end}, release))
        return true;
    }
  }
  return false;
}

struct search {
  uintptr_t in_runtime;
  char *release;
};

static bool holds(const struct dl_phdr_info *object, uintptr_t address) {
  for (const Elf64_Phdr *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
       part++)
    if (part->p_type == PT_LOAD && address - (object->dlpi_addr + part->p_vaddr) < part->p_memsz)
      return true;
  return false;
}

/* The bytecode runtime has the line that `ocamlrun -version` prints among its read-only data. */
static int find_in_interpreter(struct dl_phdr_info *object, size_t bytes, void *context) {
  static const char line[] = "The OCaml runtime, version ";
  const struct search *const search = context;
  (void)bytes;
  if (!holds(object, search->in_runtime))
    return false;
  for (const Elf64_Phdr *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
       part++) {
    if (part->p_type != PT_LOAD || (part->p_flags & (PF_R | PF_W)) != PF_R)
      continue;
    const char *const begin = (const char *)(object->dlpi_addr + part->p_vaddr);
    const char *const found = memmem(begin, part->p_filesz, line, strlen(line));
    if (found != NULL &&
        parse((struct span){found + strlen(line), begin + part->p_filesz}, search->release))
      return true;
  }
  return false;
}

bool ta_version_find(const void *in_runtime, char release[TA_RELEASE_NAME_BYTES]) {
  const struct span *const units = dlsym(RTLD_DEFAULT, "caml_data_segments");
  if (units != NULL)
    return find_in_sys(units, release);
  struct search search = {(uintptr_t)in_runtime, release};
  return dl_iterate_phdr(find_in_interpreter, &search) != 0;
}
