#include "integration/common/heap/stacks.h"

#include "integration/common/patch/machine.h"
#include "timer/heap/frames.h"

#include <sys/mman.h>
#include <unistd.h>

static TA_ARRAY(struct call {
  uintptr_t frame;
  size_t first_value;
  enum ta_root_kind kind;
}) calls;
static TA_ARRAY(value) values;

/* The values before the first frame are that frame's too. */
void ta_stack_frame(uintptr_t frame, enum ta_root_kind kind) {
  TA_PUSH(calls, (struct call){frame, calls.count == 0 ? 0 : values.count, kind});
}

void ta_stack_value(value field) {
  TA_PUSH(values, field);
}

void ta_stack_bytecode(const value *low, const value *high, enum ta_root_kind kind) {
  for (const value *slot = low; slot < high; slot++)
    if (Is_block(*slot) && caml_find_code_fragment_by_pc((char *)*slot) != NULL)
      ta_stack_frame((uintptr_t)*slot, kind);
    else
      ta_stack_value(*slot);
}

/* The outermost frame has the first claim, because it lives longest. */
void ta_stack_add_roots(const struct caml__roots_block *locals) {
  if (calls.count == 0)
    ta_stack_frame(0, TA_ROOT_FRAME);
  uintptr_t client = 0;
  for (size_t i = calls.count; i-- > 0;) {
    const struct call call = calls.items[i];
    const bool is_standard = ta_frame_is_standard(call.frame);
    client = is_standard ? client : call.frame;
    for (; values.count > call.first_value; values.count--)
      ta_roots_add(is_standard ? TA_RANK_STANDARD_FRAMES : TA_RANK_FRAMES,
                   (uintptr_t)values.items[values.count - 1], call.kind, call.frame,
                   is_standard ? client : 0);
  }
  const uintptr_t caller = calls.items[0].frame;
  for (; locals != NULL; locals = locals->next)
    for (intnat table = 0; table < locals->ntables; table++)
      for (intnat item = 0; item < locals->nitems; item++)
        ta_roots_add(TA_RANK_OTHERS, (uintptr_t)locals->tables[table][item], TA_ROOT_C_LOCAL,
                     caller, client == caller ? 0 : client);
  calls.count = 0;
}

size_t ta_stack_take_frames(uintptr_t *frames, size_t most) {
  const size_t count = calls.count < most ? calls.count : most;
  for (size_t i = 0; i < count; i++)
    frames[i] = calls.items[i].frame;
  calls.count = values.count = 0;
  return count;
}

void ta_stack_replace_scanner(uintptr_t scanner, uintptr_t replacement) {
  const uintptr_t page = scanner & -(uintptr_t)getpagesize();
  if (mprotect((void *)page, scanner + TA_FAR_JUMP_BYTES - page,
               PROT_READ | PROT_WRITE | PROT_EXEC) == 0)
    ta_write_far_jump((uint8_t *)scanner, replacement);
}
