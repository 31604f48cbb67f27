/* Finds the OCaml code that has called the runtime. timer/sites.h has the contracts. */
#include "integration/common/timer/host.h"
#include "timer/objects.h"
#include "timer/sites.h"

#include <string.h>

/* How far up the stack we look for a function outside the standard library. That is enough for the
 * recursion of Map or Set. A deeper one, as in List.map, gets no client. */
enum { MOST_FRAMES = 48, MOST_BYTECODE_WORDS = 64 };

/* A deep recursion is looked for this far from the top, below the calls that it makes. */
enum { LEAF_FRAMES = 64, LEAF_BYTECODE_WORDS = 512 };

static bool is_bytecode(uintptr_t word) {
  return caml_find_code_fragment_by_pc((char *)word) != NULL;
}

static bool is_programs_bytecode(uintptr_t word) {
  return word % 2 == 0 && word - (uintptr_t)caml_start_code < caml_code_size;
}

/* Only the command can tell which bytecode is the standard library's. So it gets the next few
 * different addresses of code on the stack, to choose from. */
static void list_outer_bytecode(struct ta_caller *caller, const uintptr_t *words, size_t count) {
  size_t found = 0;
  for (size_t i = 0; i < count && found < TA_OUTER_CALLS; i++) {
    if (words[i] == caller->pc || !is_programs_bytecode(words[i]))
      continue;
    if (caller->pc == 0)
      caller->pc = words[i];
    else if (found == 0 || caller->outer[found - 1] != words[i])
      caller->outer[found++] = words[i];
  }
}

static struct ta_caller find_in_bytecode(struct ta_stack stack, enum ta_purpose purpose) {
  const uintptr_t *const words = (const uintptr_t *)stack.top;
  const size_t count = (size_t)(stack.end - stack.top) / sizeof *words;
  struct ta_caller caller = {0};
  if (purpose == TA_FOR_RECURSION) {
    if (count > LEAF_BYTECODE_WORDS)
      list_outer_bytecode(&caller, words + LEAF_BYTECODE_WORDS, count - LEAF_BYTECODE_WORDS);
    return caller;
  }
  caller.pc = ta_bytecode_pc(stack.top, stack.end, is_bytecode);
  if (caller.pc != 0 && purpose == TA_FOR_CULPRIT)
    list_outer_bytecode(&caller, words, ta_least(count, MOST_BYTECODE_WORDS));
  return caller;
}

static bool starts_with(const char *text, const char *prefix) {
  return text[0] == prefix[0] && strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_standard(const char *function) {
  return starts_with(function, "Stdlib__") || starts_with(function, "Stdlib.") ||
         starts_with(function, "Camlinternal");
}

/* The standard library always has debug information, so a frame without any is the client's. A
 * culprit also gets the address of its client's call, from which the command finds the line. */
static void find_client(struct ta_caller *caller, struct ta_stack stack, enum ta_purpose purpose) {
  const size_t most_frames = purpose == TA_FOR_RECURSION ? SIZE_MAX : MOST_FRAMES;
  bool is_innermost = true;
  const frame_descr *previous = NULL;
  for (size_t i = 0; i < most_frames && stack.top < stack.end; i++) {
    frame_descr *const frame = ta_host_frame(stack.pc);
    if (frame == NULL)
      return;
    /* A recursive call is of a function that we have just looked at. */
    debuginfo inlined = frame == previous ? NULL : caml_debuginfo_extract(frame);
    if (inlined == NULL && frame != previous) {
      caller->outer[0] = is_innermost ? 0 : stack.pc;
      return;
    }
    for (const void *const own = inlined; inlined != NULL;
         inlined = caml_debuginfo_next(inlined), is_innermost = false) {
      struct caml_loc_info place;
      caml_debuginfo_location(inlined, &place);
      if (!is_standard(place.loc_defname)) {
        caller->client = is_innermost ? NULL : place.loc_defname;
        caller->outer[0] =
            !is_innermost && inlined == own && purpose != TA_FOR_SAMPLE ? stack.pc : 0;
        return;
      }
    }
    previous = frame;
    ta_host_pop(&stack, frame);
  }
}

static bool skip_leaves(struct ta_stack *stack) {
  for (size_t i = 0; i < LEAF_FRAMES; i++) {
    frame_descr *const frame = ta_host_frame(stack->pc);
    if (frame == NULL)
      return false;
    ta_host_pop(stack, frame);
  }
  return true;
}

struct ta_caller ta_caller_find(enum ta_purpose purpose) {
  struct ta_stack stack = ta_host_stack();
  if (stack.top == NULL)
    return (struct ta_caller){0};
  if (!ta_is_native())
    return find_in_bytecode(stack, purpose);
  if (purpose == TA_FOR_RECURSION && !skip_leaves(&stack))
    return (struct ta_caller){0};
  struct ta_caller caller = {.pc = stack.pc};
  find_client(&caller, stack, purpose);
  return caller;
}

/* When Dynlink adds code, the runtime frees its table of frames and asks malloc for a larger one,
 * whose size is a power of two. No frame may be looked up during that call. */
static bool may_be_for_frame_table(uintptr_t from, size_t bytes) {
  enum { BIGARRAY_CODE_BYTES = 768 };
  return (bytes & (bytes - 1)) == 0 && from - (uintptr_t)caml_ba_alloc > BIGARRAY_CODE_BYTES;
}

struct ta_caller ta_caller_of_malloc(uintptr_t from, size_t bytes) {
  struct ta_caller caller = {0};
  if (!ta_host_is_calling(__builtin_frame_address(0)))
    return caller;
  const struct ta_stack stack = ta_host_stack();
  if (stack.top == NULL)
    return caller;
  if (!ta_is_native()) {
    list_outer_bytecode(
        &caller, (const uintptr_t *)stack.top,
        ta_least((size_t)(stack.end - stack.top) / sizeof(value), MOST_BYTECODE_WORDS));
    return caller;
  }
  caller = (struct ta_caller){.pc = stack.pc, .is_bare = may_be_for_frame_table(from, bytes)};
  /* A stub that is [@@noalloc] leaves no note of its caller, so `pc` may be anything. */
  if (!caller.is_bare && ta_host_frame(stack.pc) == NULL)
    return (struct ta_caller){0};
  if (!caller.is_bare)
    find_client(&caller, stack, TA_FOR_CULPRIT);
  return caller;
}

void ta_caller_describe(struct ta_site *site, const struct ta_caller *caller) {
  if (!ta_is_native()) {
    ta_site_locate_bytecode(site, caml_start_code, caml_code_size);
    for (size_t i = 0; i < TA_OUTER_CALLS && caller->outer[i] != 0; i++)
      site->outer_offsets[i] = (uint32_t)(caller->outer[i] - (uintptr_t)caml_start_code);
    return;
  }
  ta_site_locate(site);
  if (caller->outer[0] != 0) {
    const struct ta_object object = ta_object_of(caller->outer[0]);
    if (object.path != NULL && object.path[0] == '\0')
      site->outer_offsets[0] = (uint32_t)(caller->outer[0] - object.base);
  }
  frame_descr *const frame = caller->is_bare ? NULL : ta_host_frame(site->pc);
  if (frame == NULL)
    return;
  struct caml_loc_info place;
  caml_debuginfo_location(caml_debuginfo_extract(frame), &place);
  if (place.loc_valid)
    ta_site_name(site, place.loc_defname, place.loc_filename, ta_host_line(&place));
}
