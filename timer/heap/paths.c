#include "timer/heap/paths.h"

#include "timer/heap/frames.h"
#include "timer/heap/lines.h"
#include "timer/heap/samples.h"

/* Blocks of one form are alike if they have as many fields, or have more than this and the same
 * power of two. A table's array is thus not taken for one of its entries. */
enum { MOST_LIKE_FIELDS = 32 };

enum { MOST_DESCENTS = 12, MOST_STEPS = 24, FIBER_FRAMES = 16 };

static const char *const form_names[TA_FORMS] = {
    [TA_FORM_BLOCK] = "block",       [TA_FORM_CLOSURE] = "closure", [TA_FORM_OBJECT] = "object",
    [TA_FORM_LAZY] = "lazy",         [TA_FORM_FIBER] = "fiber",     [TA_FORM_STRING] = "string",
    [TA_FORM_FLOAT] = "float",       [TA_FORM_FLOATS] = "floats",   [TA_FORM_BIGARRAY] = "bigarray",
    [TA_FORM_ABSTRACT] = "abstract", [TA_FORM_CUSTOM] = "custom"};

struct group {
  uint32_t owner;
  struct ta_shape likeness;
  struct ta_amount amount;
};

/* What is known of a chosen owner. `top` is the node under which most of its group lies. */
struct choice {
  bool is_chosen;
  struct group group;
  uint32_t top, nearest;
};

/* The bytes of its owner's group that lie at or under a node, and the child that has the most. */
struct load {
  float bytes;
  uint32_t heaviest;
};

static const struct ta_node *nodes;
static struct choice *choices; /* by owner */
static struct load *loads;     /* by node */
static struct ta_table makers; /* by a sampled block: the outermost frame of its stack */

static void note_maker(const struct ta_sample *sample) {
  if (sample->depth > 0 && sample->depth < TA_SAMPLE_FRAMES)
    *ta_table_at(&makers, (struct ta_key){.a = sample->block}) = sample->frames[sample->depth - 1];
}

static struct ta_shape likeness_of(struct ta_shape shape) {
  if (shape.form != TA_FORM_BLOCK)
    shape.wosize = 0;
  else if (shape.wosize > MOST_LIKE_FIELDS)
    shape.wosize = (size_t)1 << (64 - __builtin_clzll(shape.wosize));
  return shape;
}

static bool is_same(struct ta_shape a, struct ta_shape b) {
  return a.form == b.form && a.wosize == b.wosize && a.detail == b.detail;
}

static struct ta_shape likeness_at(uint32_t node) {
  return likeness_of(ta_host_shape(nodes[node].block));
}

static bool is_in_group(uint32_t node) {
  return is_same(likeness_at(node), choices[nodes[node].owner].group.likeness);
}

static void find_groups(uint32_t node_end) {
  static TA_ARRAY(struct group) groups;
  static struct ta_table numbers;
  struct group *group = NULL;
  for (const struct ta_node *node = nodes + 1; node < nodes + node_end; node++) {
    if (!choices[node->owner].is_chosen)
      continue;
    const struct ta_shape shape = ta_host_shape(node->block), likeness = likeness_of(shape);
    if (group == NULL || group->owner != node->owner || !is_same(group->likeness, likeness)) {
      const struct ta_key key = {node->owner, likeness.wosize * TA_FORMS + likeness.form,
                                 likeness.detail};
      uint64_t *const number = ta_table_at(&numbers, key);
      if (*number == 0) {
        TA_PUSH(groups, (struct group){node->owner, likeness, {0}});
        *number = groups.count;
      }
      group = &groups.items[*number - 1];
    }
    ta_amount_add(&group->amount, ta_reach_amount(node->block, shape));
  }
  for (size_t i = 0; i < groups.count; i++) {
    struct group *const largest = &choices[groups.items[i].owner].group;
    if (ta_amount_bytes(groups.items[i].amount) > ta_amount_bytes(largest->amount))
      *largest = groups.items[i];
  }
}

static bool has_parents_owner(uint32_t node) {
  return nodes[nodes[node].parent].owner == nodes[node].owner;
}

/* A child comes after its parent, so one pass backwards sums every subtree. */
static void weigh(uint32_t node_end) {
  for (uint32_t node = node_end - 1; node > 0; node--) {
    struct choice *const choice = &choices[nodes[node].owner];
    if (!choice->is_chosen)
      continue;
    const struct ta_shape shape = ta_host_shape(nodes[node].block);
    if (is_same(likeness_of(shape), choice->group.likeness))
      loads[node].bytes += (float)ta_amount_bytes(ta_reach_amount(nodes[node].block, shape));
    uint32_t *rival = &choice->top;
    if (has_parents_owner(node)) {
      loads[nodes[node].parent].bytes += loads[node].bytes;
      rival = &loads[nodes[node].parent].heaviest;
    }
    if (loads[node].bytes > 0 && loads[node].bytes >= loads[*rival].bytes)
      *rival = node;
  }
}

/* The nearest block of the group may be a stray one, in another field than the bulk. So the path
 * first goes down for as long as one child has most of the group, but not along a list. */
static uint32_t descend(uint32_t node) {
  uint32_t path[MOST_DESCENTS] = {node};
  for (size_t depth = 1; depth < MOST_DESCENTS; depth++) {
    const uint32_t child = loads[path[depth - 1]].heaviest;
    if (2 * loads[child].bytes <= loads[node].bytes)
      return path[depth - 1];
    for (size_t i = depth < 3 ? 0 : depth - 3; i < depth; i++)
      if (is_same(likeness_at(path[i]), likeness_at(child)) &&
          loads[child].bytes < loads[path[i]].bytes)
        return path[i];
    path[depth] = child;
  }
  return path[MOST_DESCENTS - 1];
}

/* One pass forwards finds the first block of the group under each `top`. The loads have served, and
 * a negative one now marks a node as lying there. */
static void find_nearest(uint32_t node_end) {
  for (uint32_t node = 1; node < node_end; node++) {
    struct choice *const choice = &choices[nodes[node].owner];
    if (!choice->is_chosen || choice->nearest != 0 ||
        (node != choice->top && !(has_parents_owner(node) && loads[nodes[node].parent].bytes < 0)))
      continue;
    loads[node].bytes = -1;
    if (is_in_group(node))
      choice->nearest = node;
  }
}

static void write_shape(const char *kind, uint32_t owner, struct ta_shape shape, uintptr_t block) {
  uintptr_t frames[FIBER_FRAMES] = {0};
  const size_t depth =
      shape.form == TA_FORM_FIBER ? ta_host_fiber_stack(block, frames, FIBER_FRAMES) : 0;
  const uintptr_t maker = ta_table_get(&makers, (struct ta_key){.a = block});
  ta_frames_write(frames, depth);
  ta_frames_write(&maker, 1);
  ta_line(kind);
  ta_line_list("maker", &maker, maker != 0);
  ta_line_number("owner", owner);
  ta_line_text("form", form_names[shape.form]);
  ta_line_number("fields", shape.wosize);
  if (shape.form == TA_FORM_CLOSURE)
    ta_line_number("code", shape.detail);
  if (shape.form == TA_FORM_CUSTOM)
    ta_line_text("identifier", (const char *)shape.detail);
  if (depth > 0)
    ta_line_list("frames", frames, depth);
}

static void write_field(uintptr_t parent, uintptr_t child) {
  if (ta_host_shape(parent).form == TA_FORM_FIBER)
    return;
  for (struct ta_fields fields = ta_host_fields(parent); fields.start != fields.end; fields.start++)
    if (ta_host_block(*fields.start) == child) {
      ta_line_number("field", (uint64_t)(fields.start - (const uintptr_t *)parent));
      return;
    }
}

/* A run of like blocks is one step. Of a longer path than MOST_STEPS, the middle is left out. */
static void write_path(uint32_t owner, uint32_t last) {
  static TA_ARRAY(struct step { uint32_t node, next, repeats; }) steps;
  steps.count = 0;
  for (uint32_t node = last, next = 0; node != 0; next = node, node = nodes[node].parent)
    if (next != 0 && next != last && is_same(likeness_at(node), likeness_at(next)))
      steps.items[steps.count - 1].repeats++;
    else
      TA_PUSH(steps, (struct step){node, next, 1});
  for (size_t i = steps.count; i-- > 0;) {
    const struct step step = steps.items[i];
    if (i >= MOST_STEPS / 2 && steps.count - i > MOST_STEPS / 2)
      continue;
    const uintptr_t block = nodes[step.node].block;
    write_shape("step", owner, ta_host_shape(block), block);
    ta_line_number("repeats", step.repeats);
    if (steps.count > MOST_STEPS && i == MOST_STEPS / 2 - 1)
      ta_line_number("left_out", steps.count - MOST_STEPS);
    if (step.next != 0)
      write_field(block, nodes[step.next].block);
  }
}

void ta_paths_write(const struct ta_ownership *ownership, const uint32_t *chosen, size_t count) {
  nodes = ownership->nodes;
  choices = ta_pages(ownership->owner_end * sizeof *choices);
  loads = ta_pages(ownership->node_end * sizeof *loads);
  for (size_t i = 0; i < count; i++)
    choices[chosen[i]].is_chosen = true;
  ta_samples_each(note_maker);
  find_groups(ownership->node_end);
  weigh(ownership->node_end);
  for (size_t i = 0; i < count; i++)
    choices[chosen[i]].top = descend(choices[chosen[i]].top);
  find_nearest(ownership->node_end);
  for (size_t i = 0; i < count; i++) {
    const struct choice *const choice = &choices[chosen[i]];
    if (choice->nearest == 0)
      continue;
    write_shape("group", chosen[i], choice->group.likeness, nodes[choice->nearest].block);
    ta_line_number("blocks", choice->group.amount.blocks);
    ta_line_number("bytes", ta_amount_bytes(choice->group.amount));
    write_path(chosen[i], choice->nearest);
  }
}
