/* Linked into our bytecode interpreters, and into no archive.
 *
 * From 5.5 on, a constant tells the runtime where its bytecode is. `ocamlc -make-runtime` sets it
 * to APPENDED, as for -custom, and such an interpreter never runs the file named on its command
 * line. So the build renames ocamlc's definition, and this one takes its place. */
#include "integration/ocaml5/runtime.h"

const enum caml_byte_program_mode caml_byte_program_mode = STANDARD;
