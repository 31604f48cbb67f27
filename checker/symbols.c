#include "checker/symbols.h"

#include "checker/demangle.h"
#include "checker/stacks.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static atomic_bool incomplete;

bool ta_symbols_are_incomplete(void) {
  return incomplete;
}

static const struct link_map *object_of(uintptr_t pc, Dl_info *info) {
  void *map = NULL;
  return dladdr1((const void *)pc, info, &map, RTLD_DL_LINKMAP) != 0 ? map : NULL;
}

const void *ta_elf_object_of(uintptr_t pc) {
  Dl_info info;
  return object_of(pc, &info);
}

bool ta_is_system_code(uintptr_t pc) {
  static const char *const prefixes[] = {"libc.so", "libpthread.so", "ld-linux", "vgpreload_"};
  const struct link_map *object = ta_elf_object_of(pc);
  if (object == NULL)
    return true;
  const char *name = basename(object->l_name);
  for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
    if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
      return true;
  return false;
}

static void set_function(struct ta_symbol *symbol, const char *name) {
  snprintf(symbol->function, sizeof symbol->function, "%.*s", (int)sizeof symbol->function - 1,
           name);
  ta_demangle_symbol(symbol->function);
}

/* The name and offset that the dynamic loader knows for `pc`. It is used where addr2line has no
 * answer, as for stripped code. */
static struct ta_symbol exported_symbol(uintptr_t pc) {
  struct ta_symbol symbol = {.function = "??"};
  Dl_info info;
  const struct link_map *object = object_of(pc, &info);
  if (object != NULL && info.dli_sname != NULL)
    set_function(&symbol, info.dli_sname);
  snprintf(symbol.place, sizeof symbol.place, "%s+%#" PRIxPTR,
           object == NULL ? "" : basename(info.dli_fname),
           object == NULL ? pc : pc - object->l_addr);
  return symbol;
}

/* The loader has no name for the main program. Only the bytes that readlink counts are valid: newer
 * Valgrinds write the program's path over their own, and leave the rest of that in the buffer. */
static bool find_file(const struct link_map *object, char path[PATH_MAX]) {
  if (object->l_name[0] != '\0')
    return snprintf(path, PATH_MAX, "%s", object->l_name) < PATH_MAX;
  const ssize_t length = readlink("/proc/self/exe", path, PATH_MAX - 1);
  if (length > 0)
    path[length] = '\0';
  return length > 0;
}

/* Starts addr2line on addresses of one object, and returns its output, or NULL. */
static FILE *start_addr2line(const struct link_map *object, const uintptr_t *pcs, size_t count,
                             pid_t *child) {
  char path[PATH_MAX];
  if (!find_file(object, path))
    return NULL;
  enum { FIXED = 3 };
  char offsets[TA_TRACE_FRAMES][24];
  char *arguments[FIXED + TA_TRACE_FRAMES + 1] = {"addr2line", "-afise", path};
  for (size_t i = 0; i < count; i++) {
    snprintf(offsets[i], sizeof offsets[i], "%#" PRIxPTR, pcs[i] - object->l_addr);
    arguments[FIXED + i] = offsets[i];
  }
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    return NULL;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  const int error = posix_spawnp(child, arguments[0], &actions, NULL, arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (error == 0)
    return fdopen(ends[0], "r");
  close(ends[0]);
  return NULL;
}

/* Long lines are cut. At the end of the output the line is empty. */
static void read_line(FILE *output, char *line, size_t bytes) {
  size_t length = 0;
  for (int byte; output != NULL && (byte = getc(output)) != EOF && byte != '\n';)
    if (length + 1 < bytes)
      line[length++] = (char)byte;
  line[length] = '\0';
}

static bool ends_an_address(const char *line) {
  return line[0] == '\0' || strncmp(line, "0x", 2) == 0;
}

/* The output for each address is a line with that address, then a function and a place for each
 * level of inlining. */
static void symbolise_object(const uintptr_t *pcs, size_t count, ta_symbol_visitor *visit,
                             void *context) {
  const struct link_map *object = ta_elf_object_of(pcs[0]);
  pid_t child = 0;
  FILE *output = object == NULL ? NULL : start_addr2line(object, pcs, count, &child);
  char line[sizeof(struct ta_symbol){0}.place];
  read_line(output, line, sizeof line);
  if (object != NULL && line[0] == '\0')
    incomplete = true;
  for (size_t i = 0; i < count; i++) {
    read_line(output, line, sizeof line);
    do {
      struct ta_symbol symbol = exported_symbol(pcs[i]);
      if (!ends_an_address(line)) {
        if (line[0] != '?')
          set_function(&symbol, line);
        read_line(output, line, sizeof line);
        char *remark = strstr(line, " (discriminator");
        if (remark != NULL)
          *remark = '\0';
        if (strchr(line, '?') == NULL)
          memcpy(symbol.place, line, sizeof line);
        read_line(output, line, sizeof line);
      }
      symbol.inlined = !ends_an_address(line);
      visit(&symbol, context);
    } while (!ends_an_address(line));
  }
  if (output != NULL) {
    fclose(output);
    waitpid(child, NULL, 0);
  }
}

void ta_symbolise(const uintptr_t *pcs, size_t count, ta_symbol_visitor *visit, void *context) {
  while (count > 0) {
    size_t run = 1;
    while (run < count && run < TA_TRACE_FRAMES &&
           ta_elf_object_of(pcs[run]) == ta_elf_object_of(pcs[0]))
      run++;
    symbolise_object(pcs, run, visit, context);
    pcs += run;
    count -= run;
  }
}

static void keep(const struct ta_symbol *symbol, void *kept) {
  *(struct ta_symbol *)kept = *symbol;
}

struct ta_symbol ta_symbol_at(uintptr_t pc) {
  struct ta_symbol symbol = {0};
  ta_symbolise(&pc, 1, keep, &symbol);
  return symbol;
}
