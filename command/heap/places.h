/* Names the code and the data that a snapshot mentions. A *place* is a JSON object with the keys
 * `function`, `file` and `line`. The last two are null if they are unknown. */
#ifndef TREEALLOC_COMMAND_HEAP_PLACES_H
#define TREEALLOC_COMMAND_HEAP_PLACES_H

#include "command/heap/snapshot.h"

/* Names every frame of a snapshot, and keeps the names in it. Call it before the others. */
void ta_places_find(json_t *snapshot);

/* A new array of the places of a list of frames, innermost first, with inlined functions. If the
 * list `is_chain`, in which each frame has called the one before, a function that was called by
 * name and has left by a tail call is put back. */
json_t *ta_places_of(const json_t *snapshot, const json_t *frames, bool is_chain);

/* The function that holds a frame, if that is a JSON number of a known frame; or else "". */
const char *ta_function_of_frame(const json_t *snapshot, const json_t *frame);

/* The new place of the instruction at `address`, or for bytecode at that offset. */
json_t *ta_place_of_code(const json_t *snapshot, json_int_t address);

/* Whether a symbol is that of the code of a module's top level. */
bool ta_is_top_level(const char *symbol);

/* Who is to answer for a stack: a new place for its innermost function that is not the standard
 * library's, with two more keys. `via` is the library's function that it has called, and `caller`
 * the next other function. Either may be null. */
json_t *ta_place_to_blame(const json_t *places);

/* These return text from malloc, or NULL: the name of the native module or C variable at `address`,
 * and that of the module which is global number `number` in bytecode. */
char *ta_name_of_data(const json_t *snapshot, json_int_t address);
char *ta_name_of_bytecode_global(const json_t *snapshot, json_int_t number);

#endif
