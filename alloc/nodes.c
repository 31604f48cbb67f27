#include "alloc/nodes.h"

#include "alloc/arena.h"

#include <pthread.h>
#include <string.h>

/* With this alignment, a node's keys are one cache line. */
struct cell {
  union {
    _Alignas(64) struct ta_node node;
    struct cell *next_free;
  };
  struct sheet *sheet;
};

struct link {
  struct link *next, *previous;
};

enum { CELLS = TA_SHEET_BYTES / sizeof(struct cell) - 1 };

struct sheet {
  struct link link;
  struct cell *free;
  size_t cut, used; /* cells that were ever handed out, and those that are now */
  struct cell cells[CELLS];
};
_Static_assert(sizeof(struct sheet) <= TA_SHEET_BYTES, "the header takes at most one cell");

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct link ring = {&ring, &ring}; /* the sheets in use, with the full ones last */
static struct sheet *spare;

static void detach(const struct sheet *sheet) {
  sheet->link.previous->next = sheet->link.next;
  sheet->link.next->previous = sheet->link.previous;
}

static void attach_after(struct link *place, struct sheet *sheet) {
  sheet->link = (struct link){place->next, place};
  place->next->previous = &sheet->link;
  place->next = &sheet->link;
}

static void replace_spare(struct sheet *sheet) {
  ta_arena_unmap_outside(spare, TA_SHEET_BYTES);
  spare = sheet;
}

static void retire(struct sheet *sheet) {
  detach(sheet);
  sheet->free = NULL;
  sheet->cut = sheet->used = 0;
  replace_spare(sheet);
}

static struct sheet *sheet_with_room(void) {
  if (ring.next != &ring && ((struct sheet *)ring.next)->used < CELLS)
    return (struct sheet *)ring.next;
  struct sheet *const sheet = spare != NULL ? spare : ta_arena_map_outside(TA_SHEET_BYTES);
  spare = NULL;
  if (sheet != NULL)
    attach_after(&ring, sheet);
  return sheet;
}

static struct ta_node *take_node(struct sheet *sheet) {
  struct cell *cell = sheet->free;
  if (cell != NULL)
    sheet->free = cell->next_free;
  else
    cell = &sheet->cells[sheet->cut++];
  if (++sheet->used == CELLS) {
    detach(sheet);
    attach_after(ring.previous, sheet);
  }
  cell->sheet = sheet;
  return memset(&cell->node, 0, sizeof cell->node);
}

static void *allocate(size_t count, size_t bytes) {
  (void)count, (void)bytes;
  pthread_mutex_lock(&lock);
  struct sheet *const sheet = sheet_with_room();
  struct ta_node *const node = sheet == NULL ? NULL : take_node(sheet);
  pthread_mutex_unlock(&lock);
  return node;
}

static void deallocate(void *node) {
  struct cell *const cell = node;
  struct sheet *const sheet = cell->sheet;
  pthread_mutex_lock(&lock);
  cell->next_free = sheet->free;
  sheet->free = cell;
  if (sheet->used == CELLS) {
    detach(sheet);
    attach_after(&ring, sheet);
  }
  if (--sheet->used == 0)
    retire(sheet);
  pthread_mutex_unlock(&lock);
}

const struct ta_node_source ta_nodes_source = {allocate, deallocate};

void ta_nodes_recycle(void) {
  pthread_mutex_lock(&lock);
  while (ring.next != &ring)
    retire((struct sheet *)ring.next);
  pthread_mutex_unlock(&lock);
}

void ta_nodes_free_all(void) {
  ta_nodes_recycle();
  pthread_mutex_lock(&lock);
  replace_spare(NULL);
  pthread_mutex_unlock(&lock);
}
