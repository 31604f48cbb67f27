/* The loader, preload.so, which the command puts in LD_PRELOAD. In each process it finds out the
 * release of OCaml, if any, and opens the modules that were built for that release. Only the
 * modules know a runtime's layout. The loader never prints: it leaves notes in the command's
 * folder. */
#include "command/launch/protocol.h"
#include "integration/preload/module.h"
#include "integration/preload/release.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <unistd.h>

#pragma GCC visibility push(default)
/* When commands from two prefixes are nested, LD_PRELOAD holds two loaders. Each looks for this
 * symbol in the objects after it, so that only the last one attaches. */
const char treealloc_loader = 1;

/* By default, a program built with AddressSanitizer refuses to start if another object is loaded
 * before the sanitizer's library. This turns that check off. */
const char *__asan_default_options(void);
const char *__asan_default_options(void) {
  return "verify_asan_link_order=0";
}
#pragma GCC visibility pop

static struct ta_attachment attachments[TA_MODULES];
static const char *(*supplier)(const char *name);
static __typeof__(secure_getenv) *next_secure_getenv;

static void supply_variables(const char *(*answer)(const char *name)) {
  supplier = answer;
}

/* The runtime reads its environment through secure_getenv, so this is where a module supplies
 * variables. Other libraries' constructors may call it before ours has found libc's version. */
__attribute__((visibility("default"))) char *secure_getenv(const char *name) {
  char *text = NULL;
  if (next_secure_getenv != NULL)
    text = next_secure_getenv(name);
  else if (getauxval(AT_SECURE) == 0)
    text = getenv(name);
  return text == NULL && supplier != NULL ? (char *)supplier(name) : text;
}

/* Creates the file `name` in the command's folder, and returns its descriptor. That is negative if
 * another process has created the file already, or if the command and its folder are gone. */
static int create_note(const struct ta_attachment *attachment, const char *name) {
  char path[PATH_MAX];
  if (snprintf(path, sizeof path, "%s/%s", attachment->folder, name) >= (int)sizeof path)
    return -1;
  return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

static void refuse(const struct ta_attachment *attachment, const char *reason) {
  const int saved_errno = errno;
  const int note = create_note(attachment, TA_NOTE_REFUSED);
  if (note >= 0) {
    const struct iovec parts[] = {{program_invocation_name, strlen(program_invocation_name) + 1},
                                  {(char *)reason, strlen(reason) + 1}};
    /* Writing past the limit on a file's size would kill the program with SIGXFSZ. The command
     * understands an empty note. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
        limit.rlim_cur >= parts[0].iov_len + parts[1].iov_len)
      (void)!writev(note, parts, 2);
    close(note);
  }
  errno = saved_errno;
}

static bool find_module(char path[PATH_MAX], enum ta_module module, const char *release) {
  Dl_info self;
  const char *const slash = dladdr(attachments, &self) != 0 ? strrchr(self.dli_fname, '/') : NULL;
  return slash != NULL &&
         snprintf(path, PATH_MAX, "%.*s/ocaml-%s/%s", (int)(slash - self.dli_fname), self.dli_fname,
                  release, ta_modules[module].file) < PATH_MAX &&
         access(path, F_OK) == 0;
}

static bool has_any_module(const struct ta_release *release) {
  for (enum ta_module module = 0; module < TA_MODULES; module++)
    if (ta_release_can(release, ta_modules[module].capability))
      return true;
  return false;
}

/* Opens a module and calls its entry point. Returns NULL, or the reason why it did not attach. */
static const char *attach(enum ta_module module, const struct ta_release *release) {
  static char reason[PATH_MAX];
  char path[PATH_MAX];
  void *library = NULL;
  ta_attach_function *entry = NULL;
  if (!has_any_module(release))
    snprintf(reason, sizeof reason, "it is built with OCaml %s, which is not supported",
             release->name);
  else if (!ta_release_can(release, ta_modules[module].capability))
    snprintf(reason, sizeof reason,
             "it is built with OCaml %s, and 'treealloc %s' does not apply to that release",
             release->name, ta_modules[module].subcommand);
  else if (!find_module(path, module, release->name))
    snprintf(reason, sizeof reason,
             "it is built with OCaml %s, and this treealloc has no module for that version; "
             "configure treealloc with --with-ocaml naming an ocamlopt %s, and install it into the "
             "same prefix",
             release->name, release->name);
  else if ((library = dlopen(path, RTLD_NOW | RTLD_LOCAL)) == NULL ||
           (entry = (ta_attach_function *)dlsym(library, "treealloc_attach")) == NULL)
    snprintf(reason, sizeof reason, "the module for OCaml %s does not load into it: %s",
             release->name, dlerror());
  else
    return entry(&attachments[module]);
  return reason;
}

/* If the command has asked for `module`, attaches it and leaves a note of the outcome. */
static void serve(enum ta_module module, const struct ta_release *release) {
  const char *const folder = secure_getenv(ta_module_variable(module));
  struct ta_attachment *const attachment = &attachments[module];
  /* A copy, because a program may write over its environment. */
  if (folder == NULL || (attachment->folder = strdup(folder)) == NULL)
    return;
  attachment->refuse = refuse;
  attachment->supply_variables = supply_variables;
  const char *const reason = attach(module, release);
  if (reason != NULL) {
    refuse(attachment, reason);
    return;
  }
  const int note = create_note(attachment, TA_NOTE_ATTACHED);
  if (note >= 0)
    close(note);
}

__attribute__((constructor)) static void load(void) {
  const int saved_errno = errno;
  next_secure_getenv = (__typeof__(next_secure_getenv))dlsym(RTLD_NEXT, "secure_getenv");
  const struct ta_release *const release = ta_release_of_process();
  if (release != NULL && dlsym(RTLD_NEXT, "treealloc_loader") == NULL)
    for (enum ta_module module = 0; module < TA_MODULES; module++)
      serve(module, release);
  dlerror(); /* the program must not find the error of one of our probes */
  errno = saved_errno;
}
