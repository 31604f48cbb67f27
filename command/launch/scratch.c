#include "command/launch/scratch.h"

#include "command/base/failure.h"
#include "command/base/text.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *folder;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
  (void)status, (void)type, (void)walk;
  remove(path);
  return 0;
}

void ta_scratch_remove(void) {
  if (folder != NULL)
    nftw(folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
  free(folder);
  folder = NULL;
}

void ta_scratch_disown(void) {
  folder = NULL;
}

const char *ta_scratch_create(void) {
  const char *parent = getenv("TMPDIR");
  if (parent == NULL || *parent == '\0')
    parent = P_tmpdir;
  char absolute[PATH_MAX]; /* the program may change its directory */
  if (realpath(parent, absolute) == NULL ||
      (folder = mkdtemp(ta_format("%s/treealloc.XXXXXX", absolute))) == NULL)
    ta_fail(TA_EXIT_FAILURE, "cannot make a folder in '%s': %s; set TMPDIR to a writable place",
            parent, strerror(errno));
  atexit(ta_scratch_remove);
  return folder;
}
