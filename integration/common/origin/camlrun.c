/* The origin check for bytecode that is linked with our runtime, which is either embedded in C
 * arrays or appended to the executable. Bytecode in a file of its own needs no check from us: the
 * runtime compares that file's magic number with its own. */
#include "integration/common/origin/origin.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define STARTUP_PARAMETERS                                                                         \
  code_t code, asize_t code_bytes, char *data, asize_t data_bytes, char *sections,                 \
      asize_t section_bytes, int pooling, char **argv
#define STARTUP_ARGUMENTS code, code_bytes, data, data_bytes, sections, section_bytes, pooling, argv

TA_SHARED void treealloc_real_startup_code(STARTUP_PARAMETERS);
TA_SHARED value treealloc_real_startup_code_exn(STARTUP_PARAMETERS);

static bool is_embedded;

/* With -output-complete-exe or -output-obj, the bytecode is passed as C arrays, and the runtime
 * checks nothing. The marshalled `sections` hold the digest of each interface that it uses. */
static void verify_embedded(const char *sections, size_t bytes) {
  static const char marshalled_name[] = {PREFIX_SMALL_STRING + 6, 'S', 't', 'd', 'l', 'i', 'b'};
  is_embedded = true;
  if (memmem(sections, bytes, marshalled_name, sizeof marshalled_name) != NULL)
    ta_origin_require(sections, bytes, ta_stdlib_interface);
}

void caml_startup_code(STARTUP_PARAMETERS) {
  verify_embedded(sections, section_bytes);
  treealloc_real_startup_code(STARTUP_ARGUMENTS);
}

value caml_startup_code_exn(STARTUP_PARAMETERS) {
  verify_embedded(sections, section_bytes);
  return treealloc_real_startup_code_exn(STARTUP_ARGUMENTS);
}

/* With -custom, the bytecode is appended to the executable, and ends in its release's magic number.
 * If that is another release's, the runtime concludes that nothing is appended, and tries to run
 * the file named by the program's first argument. So we look at the number first. */
static void verify_appended(void) {
  enum { MAGIC_BYTES = sizeof EXEC_MAGIC - 1, VERSION_BYTES = 3 };
  const int file = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return;
  char magic[MAGIC_BYTES];
  if (lseek(file, -MAGIC_BYTES, SEEK_END) >= 0 && read(file, magic, sizeof magic) == MAGIC_BYTES &&
      memcmp(magic, EXEC_MAGIC, MAGIC_BYTES - VERSION_BYTES) == 0 &&
      memcmp(magic, EXEC_MAGIC, MAGIC_BYTES) != 0)
    ta_origin_refuse();
  close(file);
}

void treealloc_verify_origin(void) {
  if (!is_embedded)
    verify_appended();
  caml_init_locale();
}
