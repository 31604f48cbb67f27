/* Builds the list [0; 1; ...] outside the heap, as libraries for shared or ancient data do. */
#define CAML_NAME_SPACE
#define CAML_INTERNALS
#include <caml/address_class.h>
#include <caml/fail.h>
#include <caml/gc.h>
#include <caml/major_gc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

value foreign_build(value source, value cells);
value foreign_head(value unit);
value foreign_set_registered(value registered);
value foreign_checksum(value unit);
value foreign_release(value unit);
value foreign_adopt(value cells);

enum { CELL_WORDS = 3, HASH_MULTIPLIER = 31 };

/* The one list that is outside the heap. */
static struct {
  value *start;
  size_t words;
  bool is_chunk;
} area;

static value *checked(void *memory) {
  if (memory == NULL) {
    caml_raise_out_of_memory();
  }
  return memory;
}

static void write_list(value *start, size_t cells, color_t colour) {
  for (size_t i = 0; i < cells; i++) {
    value *cell = start + i * CELL_WORDS;
    cell[0] = (value)Make_header(2, Tag_cons, colour);
    cell[1] = Val_long(i);
    cell[2] = i + 1 < cells ? Val_hp(cell + CELL_WORDS) : Val_emptylist;
  }
}

/* The cells are white, so a collector that takes them for its own changes the checksum. */
value foreign_build(value source, value cells) {
  area.is_chunk = Int_val(source) == 1;
  area.words = Unsigned_long_val(cells) * CELL_WORDS;
  /* Whole pages, since the page table classifies nothing smaller. */
  const size_t bytes = (Bsize_wsize(area.words) / Page_size + 1) * Page_size;
  area.start =
      checked(area.is_chunk ? caml_alloc_for_heap(bytes) : aligned_alloc(Page_size, bytes));
  write_list(area.start, Unsigned_long_val(cells), Caml_white);
  return Val_unit;
}

value foreign_head(value unit) {
  (void)unit;
  return Val_hp(area.start);
}

value foreign_set_registered(value registered) {
  value *end = area.start + area.words;
  /* The compactor requires static data to be black. */
  write_list(area.start, area.words / CELL_WORDS, Caml_black);
  const int status = Bool_val(registered) ? caml_page_table_add(In_static_data, area.start, end)
                                          : caml_page_table_remove(In_static_data, area.start, end);
  if (status != 0) {
    caml_failwith("the page table refused the change");
  }
  return Val_unit;
}

value foreign_checksum(value unit) {
  (void)unit;
  uintnat sum = 0;
  for (size_t i = 0; i < area.words; i++) {
    sum = sum * HASH_MULTIPLIER + (uintnat)area.start[i];
  }
  return Val_long(sum);
}

value foreign_release(value unit) {
  if (area.is_chunk) {
    caml_free_for_heap((char *)area.start);
  } else {
    free(area.start);
  }
  return unit;
}

/* Blocks must tile a chunk, so an abstract block covers what the list leaves. */
value foreign_adopt(value cells) {
  const size_t list_words = Unsigned_long_val(cells) * CELL_WORDS;
  value *chunk = checked(caml_alloc_for_heap(Bsize_wsize(list_words + 2)));
  const size_t chunk_words = Wsize_bsize(Chunk_size(chunk));
  const color_t colour = caml_allocation_color(chunk);
  write_list(chunk, Unsigned_long_val(cells), colour);
  chunk[list_words] = (value)Make_header(chunk_words - list_words - 1, Abstract_tag, colour);
  if (caml_add_to_heap((char *)chunk) != 0) {
    caml_failwith("caml_add_to_heap refused the chunk");
  }
  caml_allocated_words += chunk_words;
  return Val_hp(chunk);
}
