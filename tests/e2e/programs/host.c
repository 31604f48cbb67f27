/* Usage: host STARTUP LIBRARY ARG...
 * Loads a shared object that embeds OCaml, runs it through the function STARTUP, shuts the runtime
 * down and unloads it. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static void *checked(void *found) {
  if (found == NULL) {
    (void)fprintf(stderr, "host: %s\n", dlerror());
    exit(EXIT_FAILURE);
  }
  return found;
}

int main(int argc, char **argv) {
  if (argc < 3) {
    (void)fputs("usage: host STARTUP LIBRARY ARG...\n", stderr);
    return EXIT_FAILURE;
  }
  void *library = checked(dlopen(argv[2], RTLD_NOW));
  void (*startup)(char **) = NULL;
  void (*shutdown)(void) = NULL;
  *(void **)&startup = checked(dlsym(library, argv[1]));
  *(void **)&shutdown = checked(dlsym(library, "caml_shutdown"));
  startup(argv + 2);
  shutdown();
  return dlclose(library) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
