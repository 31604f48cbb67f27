#include "checker/symbols.h"

#include "checker/demangle.h"
#include "checker/stacks.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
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
  static const char *const prefixes[] = {"libc.so",    "libpthread.so", "ld-linux",
                                         "vgpreload_", "libasan.so",    "libclang_rt.asan"};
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

/* The output of addr2line. */
struct answer {
  pid_t child;
  int pipe; /* -1 if there is none */
  size_t next, count;
  char bytes[1024];
};

struct launch {
  char *const *arguments;
  int output;
};

static int become_addr2line(void *argument) {
  const struct launch *const launch = argument;
  /* dup2 alone would leave it to be closed by exec, if it is standard output already. */
  dup2(fcntl(launch->output, F_DUPFD, STDERR_FILENO + 1), STDOUT_FILENO);
  dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
  execvp(launch->arguments[0], launch->arguments);
  return 127;
}

/* Not posix_spawn, which needs malloc to redirect a stream; nor vfork, which under AddressSanitizer
 * works only on a thread's own stack. With signals blocked, no handler of the program's runs in the
 * child while that shares our memory. */
static pid_t spawn(char *const *arguments, int output) {
  _Alignas(16) char stack[1 << 15];
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t child = clone(become_addr2line, stack + sizeof stack,
                            CLONE_VM | CLONE_VFORK | SIGCHLD, &(struct launch){arguments, output});
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return child;
}

/* Starts addr2line on addresses of one object. */
static void ask(struct answer *answer, const struct link_map *object, const uintptr_t *pcs,
                size_t count, bool demangle) {
  char path[PATH_MAX];
  int ends[2];
  if (!find_file(object, path) || pipe2(ends, O_CLOEXEC) != 0)
    return;
  enum { FIXED = 3 };
  char offsets[TA_TRACE_FRAMES][24];
  char *arguments[FIXED + TA_TRACE_FRAMES + 1] = {"addr2line", demangle ? "-Cafie" : "-afie", path};
  for (size_t i = 0; i < count; i++) {
    snprintf(offsets[i], sizeof offsets[i], "%#" PRIxPTR, pcs[i] - object->l_addr);
    arguments[FIXED + i] = offsets[i];
  }
  answer->child = spawn(arguments, ends[1]);
  answer->pipe = ends[0];
  close(ends[1]);
}

static int read_byte(struct answer *answer) {
  while (answer->next == answer->count) {
    const ssize_t count =
        answer->pipe < 0 ? 0 : read(answer->pipe, answer->bytes, sizeof answer->bytes);
    if (count == 0 || (count < 0 && errno != EINTR))
      return EOF;
    answer->next = 0;
    answer->count = count < 0 ? 0 : (size_t)count;
  }
  return (unsigned char)answer->bytes[answer->next++];
}

/* Long lines are cut. At the end of the output the line is empty. */
static void read_line(struct answer *answer, char *line, size_t bytes) {
  size_t length = 0;
  for (int byte; (byte = read_byte(answer)) != EOF && byte != '\n';)
    if (length + 1 < bytes)
      line[length++] = (char)byte;
  line[length] = '\0';
}

static bool ends_an_address(const char *line) {
  return line[0] == '\0' || strncmp(line, "0x", 2) == 0;
}

/* `line` is FILE:LINE and perhaps a remark, with question marks for what is unknown. */
static void set_place(struct ta_symbol *symbol, char *line) {
  char *const colon = strrchr(line, ':');
  if (colon == NULL || strncmp(line, "??:", strlen("??:")) == 0 ||
      (symbol->line = strtoul(colon + 1, NULL, 10)) == 0)
    return;
  *colon = '\0';
  memcpy(symbol->file, line, strlen(line) + 1);
  snprintf(symbol->place, sizeof symbol->place, "%.*s:%lu", NAME_MAX, basename(line), symbol->line);
}

/* The output for each address is a line with that address, then a function and a place for each
 * level of inlining. */
static void symbolise_object(const uintptr_t *pcs, size_t count, bool demangle,
                             ta_symbol_visitor *visit, void *context) {
  const struct link_map *object = ta_elf_object_of(pcs[0]);
  struct answer answer = {.pipe = -1};
  if (object != NULL)
    ask(&answer, object, pcs, count, demangle);
  char line[sizeof(struct ta_symbol){0}.file];
  read_line(&answer, line, sizeof line);
  if (object != NULL && line[0] == '\0')
    incomplete = true;
  for (size_t i = 0; i < count; i++) {
    read_line(&answer, line, sizeof line);
    do {
      struct ta_symbol symbol = exported_symbol(pcs[i]);
      if (!ends_an_address(line)) {
        if (line[0] != '?')
          set_function(&symbol, line);
        read_line(&answer, line, sizeof line);
        set_place(&symbol, line);
        read_line(&answer, line, sizeof line);
      }
      symbol.inlined = !ends_an_address(line);
      visit(&symbol, context);
    } while (!ends_an_address(line));
  }
  if (answer.pipe >= 0)
    close(answer.pipe);
  while (answer.child > 0 && waitpid(answer.child, NULL, 0) < 0 && errno == EINTR)
    continue;
}

void ta_symbolise(const uintptr_t *pcs, size_t count, ta_symbol_visitor *visit, void *context) {
  while (count > 0) {
    size_t run = 1;
    while (run < count && run < TA_TRACE_FRAMES &&
           ta_elf_object_of(pcs[run]) == ta_elf_object_of(pcs[0]))
      run++;
    symbolise_object(pcs, run, true, visit, context);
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

struct ta_symbol ta_mangled_symbol_at(uintptr_t pc) {
  struct ta_symbol symbol = {0};
  symbolise_object(&pc, 1, false, keep, &symbol);
  return symbol;
}
