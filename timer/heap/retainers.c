#include "timer/heap/retainers.h"

#include "timer/heap/frames.h"
#include "timer/heap/lines.h"
#include "timer/heap/paths.h"

enum { MOST_RETAINERS = 100 };

static const char *const kind_names[TA_ROOT_KINDS] = {
    [TA_ROOT_GLOBAL] = "global",     [TA_ROOT_BYTECODE_GLOBAL] = "bytecode_global",
    [TA_ROOT_C_GLOBAL] = "c_global", [TA_ROOT_CALLBACK] = "callback",
    [TA_ROOT_FRAME] = "frame",       [TA_ROOT_C_LOCAL] = "c_local",
    [TA_ROOT_RUNTIME] = "runtime",   [TA_ROOT_FINALISER] = "finaliser",
    [TA_ROOT_WEAK] = "weak",         [TA_ROOT_SHARED] = "shared",
    [TA_ROOT_FIBER] = "fiber"};

static TA_ARRAY(uint32_t) wanted; /* the owners to write */
static bool *is_wanted;

static void want(uintptr_t owner) {
  if (!is_wanted[owner])
    TA_PUSH(wanted, (uint32_t)owner);
  is_wanted[owner] = true;
}

/* Fills `chosen` with the largest owners in order, and returns their count. */
static size_t choose(const struct ta_ownership *ownership, uint32_t *chosen) {
  size_t count = 0;
  for (uint32_t owner = 1; owner < ownership->owner_end; owner++) {
    const uint64_t bytes = ta_amount_bytes(ownership->owners[owner].retained);
    if (bytes == 0)
      continue;
    size_t i = count;
    for (; i > 0 && ta_amount_bytes(ownership->owners[chosen[i - 1]].retained) < bytes; i--)
      if (i < MOST_RETAINERS)
        chosen[i] = chosen[i - 1];
    if (i < MOST_RETAINERS)
      chosen[i] = owner;
    count += count < MOST_RETAINERS;
  }
  return count;
}

/* A global that is only another's alias has no definition of its own, so the others are tried. */
static struct ta_global find_global(struct ta_root root) {
  struct ta_global global = ta_host_global(root.a);
  const ta_root_list *const globals = ta_roots_of(TA_RANK_GLOBALS);
  for (size_t i = 0; i < globals->count && global.definition.function == NULL; i++)
    if (globals->items[i].block == root.block && globals->items[i].a != root.a)
      global.definition = ta_host_global(globals->items[i].a).definition;
  for (size_t i = 0; i < global.user_count; i++)
    ta_frames_write_code(global.users[i]);
  return global;
}

static void write_global(struct ta_root root, struct ta_global global) {
  ta_line_text("definition", global.definition.function);
  ta_line_text("file", global.definition.file);
  ta_line_number("line", (uint64_t)global.definition.line);
  ta_line_list("users", global.users, global.user_count);
  const struct ta_shape shape = ta_host_shape(root.block);
  if (shape.form == TA_FORM_CLOSURE)
    ta_line_number("code", shape.detail);
}

static void write_owner(uint32_t number, const struct ta_owner *owner, bool is_chosen) {
  const struct ta_root root = owner->root;
  const uintptr_t frames[] = {root.a, root.b};
  const bool has_frames =
      root.kind == TA_ROOT_FRAME || root.kind == TA_ROOT_FIBER || root.kind == TA_ROOT_C_LOCAL;
  if (has_frames)
    ta_frames_write(frames, 2);
  const struct ta_global global =
      root.kind == TA_ROOT_GLOBAL ? find_global(root) : (struct ta_global){0};
  ta_line("owner");
  ta_line_number("id", number);
  ta_line_text("kind", kind_names[root.kind]);
  ta_line_number("a", root.a);
  ta_line_number("b", root.b);
  if (is_chosen) {
    ta_line_number("blocks", owner->retained.blocks);
    ta_line_number("heap_bytes", owner->retained.heap_bytes);
    ta_line_number("off_heap_bytes", owner->retained.off_heap_bytes);
  }
  if (has_frames)
    ta_line_list("frames", frames, 2);
  if (root.kind == TA_ROOT_GLOBAL)
    write_global(root, global);
  if (root.kind == TA_ROOT_CALLBACK || root.kind == TA_ROOT_RUNTIME)
    ta_line_text("text", (const char *)root.a);
  if (root.kind == TA_ROOT_WEAK)
    want(root.a);
  ta_line_list("sharers", owner->sharers, owner->sharer_count);
  ta_line_number("has_more_sharers", owner->has_more_sharers);
  for (size_t i = 0; i < owner->sharer_count; i++)
    want(owner->sharers[i]);
}

void ta_retainers_write(const struct ta_ownership *ownership) {
  uint32_t chosen[MOST_RETAINERS];
  const size_t count = choose(ownership, chosen);
  is_wanted = ta_pages(ownership->owner_end * sizeof *is_wanted);
  for (size_t i = 0; i < count; i++)
    want(chosen[i]);
  for (size_t i = 0; i < wanted.count; i++)
    write_owner(wanted.items[i], &ownership->owners[wanted.items[i]], i < count);
  ta_paths_write(ownership, chosen, count);
}
