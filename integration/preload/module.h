/* A module: a shared object, built for one OCaml release, that the loader opens in each process of
 * that release. It needs libc alone, and may refer to the runtime's symbols directly: if one is
 * missing the module is not loaded, and the user is told.
 *
 * To compose with other modules and with the program, a module that sets a hook of the runtime
 * saves the previous value and calls it. It must not chain a hook a second time merely because the
 * value is no longer its own: whoever replaced it may be calling it, and the chain would loop. */
#ifndef TREEALLOC_INTEGRATION_PRELOAD_MODULE_H
#define TREEALLOC_INTEGRATION_PRELOAD_MODULE_H

/* What the loader gives a module. It lasts as long as the process. A `reason` completes the
 * sentence "cannot attach to PROGRAM: ", as in "its heap has ...". */
struct ta_attachment {
  /* The command's folder. The loader's own files there are named preload.*. */
  const char *folder;
  /* Reports an obstacle that the module finds after its entry point has returned. It preserves
   * errno, and may be called from a hook of the runtime. */
  void (*refuse)(const struct ta_attachment *attachment, const char *reason);
  /* From now on, when the runtime asks for an environment variable that is not set, `answer` gives
   * its value, or NULL. Unlike setenv, this does not affect the program's children. */
  void (*supply_variables)(const char *(*answer)(const char *name));
};

/* The entry point. It is called once in each process image, before main and so before the runtime
 * starts, and not again in a forked child. Returns NULL, or the reason why it cannot attach. */
typedef const char *ta_attach_function(const struct ta_attachment *attachment);
__attribute__((visibility("default"))) ta_attach_function treealloc_attach;

#endif
