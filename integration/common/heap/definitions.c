/* Finds the names of a native module's globals, which no table of the executable has.
 *
 * A module's code computes each top-level value, and then stores it in a field. With -g, the call
 * or allocation just before that store carries the name of the definition that it is part of.
 * Without -g, the functions that read the field are the best clue. */
#include "integration/common/heap/code.h"
#include "integration/common/heap/frames.h"
#include "timer/heap/tables.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

/* How far before a store its value may have been made, and the most functions inlined there. */
enum { REACH_BYTES = 4096, MOST_INLINED = 16 };

static TA_ARRAY(struct store {
  const uint8_t *code;
  uintptr_t slot;
}) stores; /* in the order of the code */

static TA_ARRAY(struct ta_global) globals;
static struct ta_table global_numbers, store_numbers; /* by slot, from 1 */

static struct ta_global *global_at(uintptr_t slot) {
  uint64_t *const number = ta_table_at(&global_numbers, (struct ta_key){.a = slot});
  if (*number == 0) {
    TA_PUSH(globals, (struct ta_global){0});
    *number = globals.count;
  }
  return &globals.items[*number - 1];
}

static void note_access(const uint8_t *code, uintptr_t slot, bool is_store) {
  if (is_store) {
    TA_PUSH(stores, (struct store){code, slot});
    *ta_table_at(&store_numbers, (struct ta_key){.a = slot}) = stores.count;
    return;
  }
  struct ta_global *const global = global_at(slot);
  if (global->user_count < TA_USERS)
    global->users[global->user_count++] = (uintptr_t)code;
}

static int read_object(struct dl_phdr_info *object, size_t bytes, void *unused) {
  (void)bytes, (void)unused;
  for (size_t i = 0; i < object->dlpi_phnum; i++) {
    const ElfW(Phdr) *const segment = &object->dlpi_phdr[i];
    const uint8_t *const start = (const uint8_t *)(object->dlpi_addr + segment->p_vaddr);
    if (segment->p_type == PT_LOAD && segment->p_flags == (PF_R | PF_X))
      ta_code_each_access(start, start + segment->p_memsz, note_access);
  }
  return 0;
}

/* Code that belongs to no definition has the bare name of its module. */
static struct ta_source definition_of(uintptr_t frame) {
  struct ta_source sources[MOST_INLINED];
  const size_t count = frame == 0 ? 0 : ta_host_sources(frame, sources, MOST_INLINED);
  const char *const name = count == 0 ? "" : sources[count - 1].function;
  return strchr(name, '.') != NULL ? sources[count - 1] : (struct ta_source){0};
}

/* One step may allocate the values of several definitions, so the stored block is traced to its
 * own. Any other value is put down to the last call or block, if no other store lies between. */
static struct ta_source find_definition(const struct store *store) {
  struct ta_source found = {0};
  Dl_info function;
  if (dladdr(store->code, &function) == 0 || function.dli_saddr == NULL)
    return found;
  for (const uint8_t *code = store->code;
       found.function == NULL && code > store->code - REACH_BYTES &&
       code > (const uint8_t *)function.dli_saddr;
       code--) {
    const bool is_first = store == stores.items || store[-1].code < code;
    const frame_descr *call = ta_heap_descriptor((uintptr_t)code);
    if (call == NULL && ta_code_allocation_return(code) != 0)
      call = ta_heap_descriptor(ta_code_allocation_return(code));
    if (call == NULL)
      continue;
    const bool allocates = ta_allocation_count(call) > 0;
    const size_t offset_bytes = allocates ? ta_code_stored_offset(code, store->code) : 0;
    if (offset_bytes == 0 && !is_first)
      break;
    if (allocates || call->retaddr == (uintptr_t)code)
      found = definition_of(allocates ? ta_allocation_frame(call, offset_bytes) : (uintptr_t)call);
  }
  return found;
}

struct ta_global ta_host_global(uintptr_t slot) {
  static bool has_read;
  if (!has_read)
    dl_iterate_phdr(read_object, NULL);
  has_read = true;
  struct ta_global global = *global_at(slot);
  const uint64_t number = ta_table_get(&store_numbers, (struct ta_key){.a = slot});
  if (number != 0)
    global.definition = find_definition(&stores.items[number - 1]);
  return global;
}
