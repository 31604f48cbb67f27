/* The sheets that nodes are cut from. */
#include "tests/unit/unit.h"

#include "alloc/nodes.h"
#include "alloc/pages.h"
#include "tests/unit/kernel.h"

#include <errno.h>
#include <string.h>

enum { NODES = 2000 };

static struct ta_node *nodes[NODES];

static int start_afresh(void **state) {
  (void)state;
  ta_nodes_free_all();
  kernel_reset();
  return 0;
}

/* A new node must be all zero. It is then filled with a byte of its own. */
static void make(size_t number) {
  static const struct ta_node zero;
  nodes[number] = ta_nodes_source.allocate(1, sizeof(struct ta_node));
  assert_non_null(nodes[number]);
  assert_memory_equal(nodes[number], &zero, sizeof zero);
  memset(nodes[number], (int)(1 + number % 255), sizeof zero);
}

static void drop(size_t number) {
  struct ta_node filled;
  memset(&filled, (int)(1 + number % 255), sizeof filled);
  assert_memory_equal(nodes[number], &filled, sizeof filled);
  ta_nodes_source.deallocate(nodes[number]);
}

static void make_all(void) {
  for (size_t i = 0; i < NODES; i++)
    make(i);
}

static size_t resident_nodes(void) {
  size_t count = 0;
  for (size_t i = 0; i < NODES; i++)
    count += ta_page_is_resident(nodes[i]);
  return count;
}

TEST(freed_nodes_are_reused_before_another_sheet_is_mapped) {
  make_all();
  const size_t mappings = kernel.mappings;
  assert_in_range(mappings, 2, 2 + NODES * sizeof(struct ta_node) * 9 / 8 / TA_SHEET_BYTES);
  for (size_t stride = 2; stride < 200; stride += 7) {
    for (size_t i = 0; i < NODES; i += stride)
      drop(i);
    for (size_t i = 0; i < NODES; i += stride)
      make(i);
  }
  assert_int_equal(kernel.mappings, mappings);
}

TEST(empty_sheets_go_back_but_for_one) {
  make_all();
  for (size_t i = 0; i < NODES; i++)
    drop(i * 7 % NODES);
  assert_in_range(resident_nodes(), 1, TA_SHEET_BYTES / sizeof(struct ta_node));
  kernel.mappings = 0;
  make(0);
  assert_int_equal(kernel.mappings, 0);
}

TEST(all_nodes_can_be_freed_at_once) {
  make_all();
  ta_nodes_recycle();
  assert_in_range(resident_nodes(), 1, TA_SHEET_BYTES / sizeof(struct ta_node));
  make_all();
  ta_nodes_free_all();
  assert_int_equal(resident_nodes(), 0);
}

TEST(a_refusal_changes_nothing) {
  kernel.largest_bytes = 0;
  errno = EDOM;
  assert_null(ta_nodes_source.allocate(1, sizeof(struct ta_node)));
  assert_int_equal(errno, EDOM);
  kernel_reset();
  make(0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(freed_nodes_are_reused_before_another_sheet_is_mapped, start_afresh),
      cmocka_unit_test_setup(empty_sheets_go_back_but_for_one, start_afresh),
      cmocka_unit_test_setup(all_nodes_can_be_freed_at_once, start_afresh),
      cmocka_unit_test_setup(a_refusal_changes_nothing, start_afresh),
  };
  return cmocka_run_group_tests_name("nodes", tests, NULL, NULL);
}
