#include "integration/ocaml5/releases/from-5.5/checker/program_mode.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#pragma weak caml_byte_program_mode /* a native program has none */

enum caml_byte_program_mode treealloc_checker_program_mode;

/* Appended bytecode ends with a magic number. In doubt, the runtime is left to judge. */
static bool surely_lacks_bytecode(void) {
  char magic[sizeof EXEC_MAGIC - 1];
  const int file = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return false;
  const bool was_read = lseek(file, -(off_t)sizeof magic, SEEK_END) >= 0 &&
                        read(file, magic, sizeof magic) == (ssize_t)sizeof magic;
  close(file);
  return was_read && memcmp(magic, EXEC_MAGIC, sizeof magic) != 0;
}

__attribute__((constructor(101))) static void choose_mode(void) {
  if (ta_is_native())
    return;
  const bool is_interpreter = caml_byte_program_mode == APPENDED && surely_lacks_bytecode();
  treealloc_checker_program_mode = is_interpreter ? STANDARD : caml_byte_program_mode;
}
