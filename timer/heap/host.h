/* What timer/heap/ needs from OCaml's runtime. integration/common/heap/ and the families define it.
 *
 * A *block* is the address of a heap block's first field. A *frame* is a number that stands for one
 * call or allocation in the program's code. */
#ifndef TREEALLOC_TIMER_HEAP_HOST_H
#define TREEALLOC_TIMER_HEAP_HOST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* In the program. */

/* The innermost `most` frames of the OCaml code that is calling the runtime, in a buffer that lasts
 * until this domain's next call. `allocation` picks one of the innermost frame's, or is -1. */
size_t ta_host_stack(size_t most, int allocation, const uintptr_t **frames);

/* Makes the program call ta_schedule_serve soon. Any thread may call it. Returns false if the
 * runtime has not started. */
bool ta_host_interrupt(void);

/* If a dead block is a bigarray whose slices may live on, the address of its data; or else 0. */
uintptr_t ta_host_bequest(uintptr_t block);

/* In a copy. */

struct ta_host_facts {
  const char *release;
  const char *bytecode_path; /* NULL for native code */
  uint64_t heap_bytes;       /* of the major and the minor heap, as far as they are resident */
};

/* Whose stacks can be read. That of a thread which is running OCaml code cannot. */
enum ta_stacks { TA_ALL_STACKS, TA_OWN_STACKS, TA_NO_STACKS };

/* Call first. It lists the roots with ta_roots_add, and leaves the runtime unfit to run. */
struct ta_host_facts ta_host_open(enum ta_stacks stacks);

/* The block that a field's value points to or into, or 0 if it is none of the heap's. */
uintptr_t ta_host_block(uintptr_t field);

struct ta_fields {
  const uintptr_t *start, *end;
};

/* The values that a block keeps alive. For a continuation they last until the next call. */
struct ta_fields ta_host_fields(uintptr_t block);

/* Calls `visit` for each weak array and ephemeron, dead or alive, with its keys and its data. */
void ta_host_each_ephemeron(void (*visit)(uintptr_t block, struct ta_fields fields));

enum ta_form {
  TA_FORM_BLOCK,
  TA_FORM_CLOSURE,
  TA_FORM_OBJECT,
  TA_FORM_LAZY,
  TA_FORM_FIBER,
  TA_FORM_STRING,
  TA_FORM_FLOAT,
  TA_FORM_FLOATS,
  TA_FORM_BIGARRAY,
  TA_FORM_CUSTOM,
  TA_FORM_ABSTRACT,
  TA_FORMS
};

struct ta_shape {
  enum ta_form form;
  size_t wosize;
  uintptr_t detail; /* a closure's code, as ta_host_address has it; a custom block's identifier */
};

struct ta_shape ta_host_shape(uintptr_t block);

/* The memory outside the heap that a bigarray or a fiber uses. Slices of one bigarray have the same
 * `address`, and each has the size of the whole. */
struct ta_holding {
  uintptr_t address;
  uint64_t bytes;
  bool is_shared;
};

struct ta_holding ta_host_holding(uintptr_t block);

/* The innermost `most` frames of a suspended fiber. */
size_t ta_host_fiber_stack(uintptr_t block, uintptr_t *frames, size_t most);

/* A frame's return address, or for bytecode its offset in the code. 0 if it has none. */
uintptr_t ta_host_address(uintptr_t frame);

struct ta_source {
  const char *function, *file;
  int line;
};

/* What the runtime's own tables say of a frame: the functions that are inlined there, innermost
 * first, and then the one that holds them. */
size_t ta_host_sources(uintptr_t frame, struct ta_source *sources, size_t most);

/* The code that a frame's call goes to directly, or 0. */
uintptr_t ta_host_callee(uintptr_t frame);

/* What those tables call the function that holds the first call after `address`, or NULL. That may
 * be a later function. Unlike a symbol, the name has the submodules. */
const char *ta_host_name_after(uintptr_t address);

enum { TA_USERS = 8 };

/* What a module's code shows about one of its globals. */
struct ta_global {
  struct ta_source definition; /* all zero if it is unknown */
  uintptr_t users[TA_USERS];   /* addresses of code that reads it */
  size_t user_count;
};

struct ta_global ta_host_global(uintptr_t slot);

#endif
