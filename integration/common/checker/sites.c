#include "integration/common/checker/sites.h"

#include "checker/memcheck.h"
#include "checker/stacks.h"
#include "integration/common/arch/machine.h"
#include "integration/common/checker/code.h"
#include "integration/common/checker/domains.h"
#include "integration/common/checker/stubs/calls.h"
#include "integration/common/checker/trace.h"
#include "integration/common/checker/wrap.h"
#include "integration/common/family.h"

enum { SITE_OCAML_FRAMES = 4, SITES = 1 << 14 };

static _Thread_local uintptr_t entered_from;

void ta_site_entered_from(uintptr_t caller) {
  if (!ta_is_runtime_code(caller))
    entered_from = caller;
}

TA_COLD static ta_stack capture_c_frames(void) {
  ta_memcheck_mute();
  struct ta_trace trace = ta_trace_here();
  ta_memcheck_unmute();
  size_t c_frames = 0;
  while (c_frames < trace.count && !ta_is_ocaml_code(trace.pcs[c_frames]))
    c_frames++;
  trace.count = c_frames;
  return ta_stack_store(&trace);
}

struct site {
  uint64_t key;
  ta_stack c_frames;
  ta_stack whole; /* c_frames, and the OCaml callers that this site had last time */
  size_t callers;
  struct {
    size_t offset_bytes; /* from the top of OCaml's stack */
    uintptr_t return_address;
  } caller[SITE_OCAML_FRAMES - 1];
};

/* Whether the OCaml callers are the same as last time, found without a look-up in the frame
 * tables. A return address determines the size of its frame, so as long as the addresses match,
 * the next saved offset is the place of the next return address. */
static bool has_same_callers(const struct site *site) {
  for (size_t i = 0; i < site->callers; i++)
    if (*ta_return_slot(ta_ocaml_top() + site->caller[i].offset_bytes) !=
        site->caller[i].return_address)
      return false;
  return true;
}

/* Walks the OCaml frames, and saves their return addresses and offsets for has_same_callers. It
 * stops at a callback, because offsets beyond one depend on the sizes of C frames. */
__attribute__((noinline)) static void find_callers(struct site *site) {
  struct ta_trace trace = ta_stack_trace(site->c_frames);
  struct ta_frames frames = ta_is_native() ? ta_frames_start() : (struct ta_frames){0};
  site->callers = 0;
  for (size_t i = 0; frames.top != NULL && i < SITE_OCAML_FRAMES; i++) {
    const uintptr_t return_address = frames.return_address;
    if (ta_frames_step(&frames) != return_address)
      break;
    ta_trace_add(&trace, return_address - 1);
    if (i + 1 < SITE_OCAML_FRAMES) {
      site->caller[site->callers].offset_bytes = (size_t)(frames.top - ta_ocaml_top());
      site->caller[site->callers++].return_address = frames.return_address;
    }
  }
  site->whole = ta_stack_store(&trace);
}

/* The stack of the caller, which is cached under `key`. */
static TA_INLINE ta_stack look_up(uint64_t key) {
  static void *caches[TA_MOST_DOMAINS];
  struct site *sites = ta_domain_part(caches, SITES * sizeof *sites);
  struct site *site = &sites[key % SITES];
  if (site->key != key) {
    *site = (struct site){.key = key, .c_frames = capture_c_frames()};
    find_callers(site);
  } else if (!has_same_callers(site)) {
    find_callers(site);
  }
  return site->whole;
}

/* The cache's key stands in for the C frames between OCaml and here. It is a hash of the OCaml
 * code that called C, the stub, the call of the wrapper, and the depth of the C stack. Two
 * calls of one helper from one function agree in all of those, and both get the stack of the first.
 */
ta_stack ta_site_here(struct ta_entry entry) {
  ta_site_entered_from(entry.caller);
  const uintptr_t stub = ta_stub_function();
  const uintptr_t depth = ta_c_stack_base() - (uintptr_t)__builtin_frame_address(0);
  uint64_t key = ta_hash_step(entry.caller + (depth << 32), ta_ocaml_return_address() << 8);
  key = ta_hash_step(key, (uintptr_t)entry.name);
  if (stub != 0)
    key = ta_hash_step(ta_hash_step(key, stub), entered_from);
  return look_up(key);
}

ta_stack ta_site_exact(struct ta_entry entry) {
  if (ta_trace_is_one_function(entered_from, ta_stub_function()))
    return ta_site_here(entry);
  struct ta_trace raw;
  ta_trace_unwind(&raw, 0);
  uint64_t key = ta_hash_step(ta_ocaml_return_address(), ta_stub_function());
  for (size_t i = 0; i < raw.count; i++)
    key = ta_hash_step(key, raw.pcs[i]);
  return look_up(key);
}
