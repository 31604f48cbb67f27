/* Threads promote the same young blocks at once, through integration/ocaml5/tree/promote.c and its
 * copier. This file stands in for the rest of the runtime.
 *
 * In each round one thread makes a random graph of young blocks. All threads then run a minor
 * collection, with remembered sets that overlap. Afterwards every root and every field of every
 * copy must lead to the one copy of the block that it led to before. */
#include "integration/ocaml5/tree/heaps.h"
#include "integration/ocaml5/tree/promote.h"
#include "tests/threads/team.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>

enum { ROUNDS = 20, BLOCKS = 4000, MOST_WOSIZE = 8, FIELDS = 1500, ROOTS = 100, STACK_ROOTS = 2 };

/* Our closures hold two functions, and then their environment. */
enum { INFIX_HEADER = 2, ENVIRONMENT = 5 };

static value young[BLOCKS * (1 + MOST_WOSIZE)], pristine[BLOCKS * (1 + MOST_WOSIZE)];
static value blocks[BLOCKS];
static size_t promoted_blocks;

/* Each place has a twin that no collection changes. */
static struct places {
  value fields[FIELDS]; /* of old blocks */
  value roots[TEAM_SIZE][ROOTS];
  value stacks[BLOCKS][STACK_ROOTS]; /* of the blocks that are continuations */
} now, before;

/* ---- The runtime ---- */

struct ta_world ta_world;
struct global_heap_state caml_global_heap_state = {
    .MARKED = TA_GREY, .UNMARKED = TA_WHITE, .GARBAGE = TA_BLUE};
gc_phase_t caml_gc_phase = Phase_sweep_and_mark_main;
uintnat caml_minor_heaps_start, caml_minor_heaps_end;
atomic_uintnat caml_num_domains_running = TEAM_SIZE;
_Thread_local caml_domain_state *caml_state;

void caml_ev_begin(ev_runtime_phase phase) {
  (void)phase;
}

void caml_ev_end(ev_runtime_phase phase) {
  (void)phase;
}

unsigned caml_plat_spin_back_off(unsigned sleep_ns, const struct caml_plat_srcloc *loc) {
  (void)loc;
  sched_yield();
  return sleep_ns;
}

void caml_scan_stack(scanning_action f, scanning_action_flags flags, void *data,
                     struct stack_info *stack, value *v_gc_regs) {
  REQUIRE(flags == SCANNING_ONLY_YOUNG_VALUES && v_gc_regs == NULL);
  for (value *root = (value *)stack; root < (value *)stack + STACK_ROOTS; root++)
    f(data, *root, root);
}

void caml_do_local_roots(scanning_action f, scanning_action_flags flags, void *data,
                         struct caml__roots_block *roots, struct stack_info *stack,
                         value *v_gc_regs) {
  REQUIRE(flags == SCANNING_ONLY_YOUNG_VALUES && roots == NULL && stack == NULL);
  for (value *root = v_gc_regs; root < v_gc_regs + ROOTS; root++)
    f(data, *root, root);
}

void ta_heaps_report_sweeping(struct ta_local *local) {
  local->work_words = local->freed_words = 0;
}

void ta_heaps_out_of_memory(void) {
  team_fail(__FILE__, __LINE__, "there is memory");
}

/* ---- The young blocks ---- */

/* An integer, or a pointer to one of the first `count` blocks or into it. */
static value random_value(size_t count) {
  if (count == 0 || team_random(4) == 0)
    return Val_long(team_random(BLOCKS));
  const value block = blocks[team_random(count)];
  return Tag_val(block) == Closure_tag && team_random(2) == 0
             ? block + (value)Bsize_wsize(INFIX_HEADER + 1)
             : block;
}

static size_t random_wosize(tag_t tag) {
  switch (tag) {
  case Closure_tag:
    return ENVIRONMENT + team_random(MOST_WOSIZE - ENVIRONMENT + 1);
  case Cont_tag:
    return 2;
  case Forward_tag:
  case Lazy_tag:
  case Double_tag:
    return 1;
  default:
    return 1 + team_random(MOST_WOSIZE);
  }
}

static void fill_block(size_t number) {
  value *const fields = (value *)blocks[number];
  const tag_t tag = Tag_val(blocks[number]);
  /* A forced lazy value leads to an earlier block, so that there is no cycle of them. */
  for (size_t i = 0; i < Wosize_val(blocks[number]); i++)
    fields[i] = random_value(tag == Forward_tag ? number : BLOCKS);
  if (tag == Closure_tag) {
    fields[1] = (value)Make_closinfo(1, ENVIRONMENT);
    fields[INFIX_HEADER] = (value)Make_header(INFIX_HEADER + 1, Infix_tag, 0);
  } else if (tag == Cont_tag) {
    fields[0] = fields[1] = Val_ptr(now.stacks[number]);
    for (size_t i = 0; i < STACK_ROOTS; i++)
      now.stacks[number][i] = random_value(BLOCKS);
  }
}

static void make_graph(void) {
  static const tag_t tags[] = {0,        0,           1,        Closure_tag, Closure_tag,
                               Cont_tag, Forward_tag, Lazy_tag, String_tag,  Double_tag};
  value *header = young;
  for (size_t i = 0; i < BLOCKS; i++, header += Whsize_hd((header_t)*header)) {
    const tag_t tag = tags[team_random(sizeof tags / sizeof *tags)];
    const size_t wosize = random_wosize(tag);
    *header = (value)Make_header(wosize, tag, 0);
    blocks[i] = Val_hp(header);
  }
  for (size_t i = 0; i < BLOCKS; i++)
    fill_block(i);
  for (size_t i = 0; i < FIELDS; i++)
    now.fields[i] = random_value(BLOCKS);
  for (size_t member = 0; member < TEAM_SIZE; member++)
    for (size_t i = 0; i < ROOTS; i++)
      now.roots[member][i] = random_value(BLOCKS);
  before = now;
  memcpy(pristine, young, sizeof young);
}

/* ---- What must come of them ---- */

static value pristine_of(value block) {
  return (value)(pristine + ((value *)block - young));
}

static bool is_skipped(value block) {
  if (Tag_val(pristine_of(block)) != Forward_tag)
    return false;
  const value result = Field(pristine_of(block), 0);
  const tag_t tag = Is_long(result) ? 0 : Tag_val(pristine_of(result));
  return tag != Forward_tag && tag != Lazy_tag && tag != Double_tag;
}

static value promoted(value old) {
  if (Is_block(old) && is_skipped(old))
    old = Field(pristine_of(old), 0);
  if (Is_long(old))
    return old;
  const value twin = pristine_of(old);
  const value offset_bytes = Tag_val(twin) == Infix_tag ? (value)Infix_offset_val(twin) : 0;
  REQUIRE(Hd_val(old - offset_bytes) == 0);
  return Field(old - offset_bytes, 0) + offset_bytes;
}

static void check_copy(size_t number) {
  const value copy = Field(blocks[number], 0), twin = pristine_of(blocks[number]);
  const tag_t tag = Tag_val(twin);
  REQUIRE(Hd_val(copy) == (Hd_val(twin) | caml_global_heap_state.MARKED));
  const size_t first_value = tag >= No_scan_tag ? SIZE_MAX : tag == Closure_tag ? ENVIRONMENT : 0;
  for (size_t i = 0; i < Wosize_val(twin); i++)
    REQUIRE(Field(copy, i) == (i < first_value ? Field(twin, i) : promoted(Field(twin, i))));
  for (size_t i = 0; tag == Cont_tag && i < STACK_ROOTS; i++)
    REQUIRE(now.stacks[number][i] == promoted(before.stacks[number][i]));
  promoted_blocks++;
}

static void check_graph(void) {
  for (size_t i = 0; i < FIELDS; i++)
    REQUIRE(now.fields[i] == promoted(before.fields[i]));
  for (size_t member = 0; member < TEAM_SIZE; member++)
    for (size_t i = 0; i < ROOTS; i++)
      REQUIRE(now.roots[member][i] == promoted(before.roots[member][i]));
  for (size_t i = 0; i < BLOCKS; i++)
    if (Hd_val(blocks[i]) == 0)
      check_copy(i);
}

/* ---- The domains ---- */

static void keep_root(void *context, value root, volatile value *place) {
  (void)context, (void)root, (void)place;
  team_fail(__FILE__, __LINE__, "our copier takes the roots");
}

/* Member 0 remembers every field. The others have shorter sets, some too short to be offered. */
static void collect(size_t member, value **entries) {
  struct caml_ref_table *const table = &caml_state->minor_tables->major_ref;
  table->base = table->ptr = entries;
  for (size_t i = 0, count = member == 0 ? FIELDS : team_random(FIELDS); i < count; i++)
    *table->ptr++ = &now.fields[member == 0 ? i : team_random(FIELDS)];
  team_barrier();
  ta_promote_remembered();
  treealloc_do_local_roots(keep_root, SCANNING_ONLY_YOUNG_VALUES, NULL, NULL, NULL,
                           now.roots[member]);
  team_barrier();
}

static void act_as_domain(size_t member) {
  value *entries[FIELDS];
  struct caml_minor_tables tables = {0};
  struct ta_local *const local = ta_world_open(&ta_world, 0);
  REQUIRE(local != NULL);
  caml_domain_state domain = {
      .id = (int)member, .minor_tables = &tables, .shared_heap = (struct caml_heap_state *)local};
  caml_state = &domain;
  for (size_t round = 0; round < ROUNDS; round++) {
    if (member == 0)
      make_graph();
    collect(member, entries);
    if (member == 0)
      check_graph();
  }
  caml_state = NULL;
  ta_world_close(local);
}

int main(void) {
  caml_minor_heaps_start = (uintnat)young;
  caml_minor_heaps_end = caml_minor_heaps_start + sizeof young;
  team_init_world(&ta_world, TA_BLUE);
  team_run(act_as_domain);
  REQUIRE(promoted_blocks > ROUNDS * BLOCKS / 2);
  printf("promotion: no race among %zu copies; %zu more were made in vain\n", promoted_blocks,
         (size_t)ta_world_allocations(&ta_world) - promoted_blocks);
  return 0;
}
