#include "command/launch/executable.h"

#include "command/base/contents.h"
#include "command/base/text.h"

#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

static bool is_privileged(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 &&
         (((status.st_mode & S_ISUID) != 0 && status.st_uid != getuid()) ||
          ((status.st_mode & S_ISGID) != 0 && status.st_gid != getgid()) ||
          (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0));
}

/* Every OCaml runtime contains this message. It is built from two pieces here, or the treealloc
 * command would contain it too, and be taken for an OCaml program. */
static bool has_ocaml_runtime(const struct ta_contents *file) {
  char *const message = ta_format("Fatal error: %s", "exception %s");
  const bool found = ta_contents_find(file, 0, message) != NULL;
  free(message);
  return found;
}

static bool has_interpreter(Elf *elf) {
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(elf, i, &segment) != NULL; i++)
    if (segment.p_type == PT_INTERP)
      return true;
  return false;
}

static bool exports(Elf *elf, const char *wanted) {
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) != NULL;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == NULL || header.sh_type != SHT_DYNSYM)
      continue;
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &symbol) != NULL; i++) {
      const char *const name = elf_strptr(elf, header.sh_link, symbol.st_name);
      if (name != NULL && strcmp(name, wanted) == 0)
        return true;
    }
  }
  return false;
}

struct ta_executable ta_executable_inspect(const char *path) {
  struct ta_contents file;
  struct ta_executable executable = {.is_privileged = is_privileged(path),
                                     .is_readable = ta_contents_open(&file, path)};
  elf_version(EV_CURRENT);
  Elf *const elf = elf_memory((char *)file.start, file.bytes);
  if (elf_kind(elf) == ELF_K_ELF) {
    executable.has_ocaml_runtime = has_ocaml_runtime(&file);
    executable.is_dynamic = has_interpreter(elf);
    executable.exports_runtime = exports(elf, "caml_minor_collection");
  }
  elf_end(elf);
  ta_contents_close(&file);
  return executable;
}
