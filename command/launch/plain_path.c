#include "command/launch/plain_path.h"

#include "command/base/failure.h"
#include "command/base/text.h"

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_plain(const char *path) {
  return path != NULL && *path == '/' && strpbrk(path, " :$") == NULL;
}

/* Code is loaded through this folder, so nobody else may be able to write in it. */
static bool make_own_folder(const char *path) {
  struct stat status;
  mkdir(path, 0755);
  return lstat(path, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

/* The links in the folder `links` are called 0, 1, 2 and so on. Returns the one that leads to
 * `target`, which is made if there is none; or NULL. */
static char *link_in(const char *links, const char *target) {
  for (unsigned number = 0;; number++) {
    char *const link = ta_format("%s/%u", links, number);
    char found[PATH_MAX] = "";
    const bool exists = symlink(target, link) == 0 || errno == EEXIST;
    if (exists && readlink(link, found, sizeof found - 1) > 0 && strcmp(found, target) == 0)
      return link;
    free(link);
    if (!exists)
      return NULL;
  }
}

char *ta_plain_path(const char *folder) {
  if (is_plain(folder))
    return ta_format("%s", folder);
  const char *const parents[] = {getenv("TMPDIR"), P_tmpdir, getenv("XDG_RUNTIME_DIR"), "/var/tmp"};
  for (size_t i = 0; i < sizeof parents / sizeof *parents; i++) {
    if (!is_plain(parents[i]))
      continue;
    char *const links = ta_format("%s/treealloc-links-%u", parents[i], geteuid());
    char *const link = make_own_folder(links) ? link_in(links, folder) : NULL;
    free(links);
    if (link != NULL)
      return link;
  }
  ta_fail(TA_EXIT_FAILURE,
          "LD_PRELOAD cannot name '%s', and no link to it can be made; set TMPDIR to a writable "
          "folder whose path has no space, colon or dollar sign",
          folder);
}
