#include "timer/imports.h"

#include "timer/objects.h"

#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

struct pass {
  const struct ta_import *imports;
  size_t count, objects_seen;
};

/* Of an object's slots for the imports, how many lead to ours or libc's, to another library's, or
 * nowhere yet. */
struct bindings {
  size_t usual, foreign, unbound;
};

/* The objects that have been dealt with come first in the dynamic linker's list. */
static size_t objects_done;
static unsigned long long loads_done, unloads_done;
static bool is_refused;

/* Some object has not shown whose functions it calls. It is looked at again, ever more rarely. */
static bool is_undecided;
static uint64_t undecided_calls;

/* The object's segment of this type that holds `address`, or NULL. */
static const Elf64_Phdr *segment_at(const struct dl_phdr_info *object, uint32_t type,
                                    uintptr_t address) {
  for (size_t i = 0; i < object->dlpi_phnum; i++) {
    const Elf64_Phdr *const segment = &object->dlpi_phdr[i];
    if (segment->p_type == type &&
        address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
      return segment;
  }
  return NULL;
}

static bool holds(const struct dl_phdr_info *object, uintptr_t address) {
  return segment_at(object, PT_LOAD, address) != NULL;
}

/* The value of an entry of the object's dynamic section, or 0. */
static uintptr_t dynamic_value(const struct dl_phdr_info *object, int64_t tag) {
  for (size_t i = 0; i < object->dlpi_phnum; i++) {
    if (object->dlpi_phdr[i].p_type != PT_DYNAMIC)
      continue;
    const Elf64_Dyn *entry = (const Elf64_Dyn *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);
    for (; entry->d_tag != DT_NULL; entry++)
      if (entry->d_tag == tag)
        return entry->d_un.d_val;
  }
  return 0;
}

/* The same, for a table's address. glibc has added the object's base to it, and musl has not. */
static const void *dynamic_table(const struct dl_phdr_info *object, int64_t tag) {
  const uintptr_t address = dynamic_value(object, tag);
  return (const void *)(address == 0 || holds(object, address) ? address
                                                               : address + object->dlpi_addr);
}

/* The dynamic linker has made the whole pages of the segment PT_GNU_RELRO read-only. */
static void store(const struct dl_phdr_info *object, uintptr_t slot, uintptr_t value) {
  const Elf64_Phdr *const load = segment_at(object, PT_LOAD, slot);
  const Elf64_Phdr *const sealed = segment_at(object, PT_GNU_RELRO, slot);
  const uintptr_t page_bytes = getauxval(AT_PAGESZ), page = slot & -page_bytes;
  const bool is_sealed =
      sealed != NULL && page + page_bytes <= object->dlpi_addr + sealed->p_vaddr + sealed->p_memsz;
  if (load == NULL || (load->p_flags & PF_W) == 0 ||
      (is_sealed && mprotect((void *)page, page_bytes, PROT_READ | PROT_WRITE) != 0))
    return;
  memcpy((void *)slot, &value, sizeof value);
  if (is_sealed)
    mprotect((void *)page, page_bytes, PROT_READ);
}

static const struct ta_import *import_named(const struct pass *pass, const char *name) {
  for (const struct ta_import *each = pass->imports; each < pass->imports + pass->count; each++)
    if (name[0] == each->name[0] && strcmp(name, each->name) == 0)
      return each;
  return NULL;
}

/* Goes through relocations from `first` up to `end`. It counts their slots in `bindings`, or
 * redirects them if that is NULL. One for a call may not be bound yet, and its slot then leads into
 * the object itself. */
static void visit_slots(const struct dl_phdr_info *object, const struct pass *pass,
                        const Elf64_Rela *first, const Elf64_Rela *end, bool are_calls,
                        struct bindings *bindings) {
  const Elf64_Sym *const symbols = dynamic_table(object, DT_SYMTAB);
  const char *const names = dynamic_table(object, DT_STRTAB);
  for (const Elf64_Rela *each = first; each < end; each++) {
    const Elf64_Sym *const symbol = &symbols[ELF64_R_SYM(each->r_info)];
    if (symbol->st_shndx != SHN_UNDEF || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC)
      continue;
    const struct ta_import *const import = import_named(pass, names + symbol->st_name);
    if (import == NULL)
      continue;
    const uintptr_t slot = object->dlpi_addr + each->r_offset;
    uintptr_t target = 0;
    memcpy(&target, (const void *)slot, sizeof target);
    const bool is_unbound = are_calls && holds(object, target);
    if (bindings == NULL) {
      if (target == import->original || is_unbound)
        store(object, slot, import->replacement);
    } else if (target == import->original || target == import->replacement) {
      bindings->usual++;
    } else if (is_unbound) {
      bindings->unbound++;
    } else {
      bindings->foreign += are_calls; /* the program may have changed a pointer in its data */
    }
  }
}

static void visit_all_slots(const struct dl_phdr_info *object, const struct pass *pass,
                            struct bindings *bindings) {
  const Elf64_Rela *const calls = dynamic_table(object, DT_JMPREL);
  const Elf64_Rela *const data = dynamic_table(object, DT_RELA);
  if (calls != NULL && dynamic_value(object, DT_PLTREL) == DT_RELA)
    visit_slots(object, pass, calls, calls + dynamic_value(object, DT_PLTRELSZ) / sizeof *calls,
                true, bindings);
  /* The first DT_RELACOUNT name no symbol. An OCaml program has a great many of them. */
  if (data != NULL)
    visit_slots(object, pass, data + dynamic_value(object, DT_RELACOUNT),
                data + dynamic_value(object, DT_RELASZ) / sizeof *data, false, bindings);
}

/* A library that was opened with RTLD_DEEPBIND may find the functions elsewhere than we do. Nothing
 * tells such a library from others until one of its slots is bound. */
static bool shares_our_functions(const struct dl_phdr_info *object, const struct pass *pass) {
  if (ta_object_is_initial((uintptr_t)object->dlpi_phdr))
    return true;
  struct bindings bindings = {0};
  visit_all_slots(object, pass, &bindings);
  is_undecided |= bindings.unbound != 0 && bindings.usual + bindings.foreign == 0;
  return bindings.usual != 0 && bindings.foreign == 0;
}

static bool provides(const struct dl_phdr_info *object, const struct pass *pass) {
  for (size_t i = 0; i < pass->count; i++)
    if (holds(object, pass->imports[i].original))
      return true;
  return false;
}

/* Decides, at the first object, which is the executable, whether this pass has anything to do. */
static bool begin_pass(const struct dl_phdr_info *executable, const struct pass *pass) {
  if (executable->dlpi_adds == loads_done || (is_refused = provides(executable, pass)))
    return false;
  if (executable->dlpi_subs != unloads_done)
    objects_done = 0;
  loads_done = executable->dlpi_adds;
  unloads_done = executable->dlpi_subs;
  return true;
}

static int visit(struct dl_phdr_info *object, size_t bytes, void *context) {
  (void)bytes;
  struct pass *const pass = context;
  if (pass->objects_seen++ == 0 && !begin_pass(object, pass))
    return 1;
  if (pass->objects_seen <= objects_done)
    return 0;
  objects_done = pass->objects_seen;
  const bool is_left_alone = provides(object, pass) || holds(object, (uintptr_t)&objects_done) ||
                             holds(object, (uintptr_t)getauxval) ||
                             holds(object, getauxval(AT_BASE));
  if (!is_left_alone && shares_our_functions(object, pass))
    visit_all_slots(object, pass, NULL);
  return 0;
}

void ta_imports_redirect(const struct ta_import *imports, size_t count) {
  if (is_refused || !ta_objects_are_at_rest())
    return;
  if (is_undecided && __builtin_popcountll(++undecided_calls) == 1) {
    is_undecided = false;
    loads_done = objects_done = 0;
  }
  struct pass pass = {imports, count, 0};
  dl_iterate_phdr(visit, &pass);
}
