#include "command/check/sources.h"

#include "command/base/text.h"

#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool has(const char *folder, const char *name) {
  char *const path = ta_format("%s/%s", folder, name);
  const bool exists = access(path, F_OK) == 0;
  free(path);
  return exists;
}

static const char *after(const char *prefix, const char *text) {
  return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* Cuts off the last part of an absolute path, in which "" stands for /. False if there is none. */
static bool go_up(char *folder) {
  char *const slash = strrchr(folder, '/');
  if (slash != NULL)
    *slash = '\0';
  return slash != NULL;
}

static const char *current_folder(void) {
  static char folder[PATH_MAX];
  if (folder[0] == '\0' && getcwd(folder, sizeof folder) == NULL)
    memcpy(folder, "/", sizeof "/");
  return folder;
}

const char *ta_sources_root(void) {
  static char *top;
  if (top == NULL) {
    top = ta_format("%s", current_folder());
    while (!has(top, ".git") && go_up(top))
      continue;
  }
  return *top != '\0' ? top : current_folder();
}

/* The path from the root to the file `name` of `folder`, or NULL if that is not in the project. */
static char *in_project(const char *folder, const char *name) {
  char real[PATH_MAX];
  char *const path = ta_format("%s/%s", folder, name);
  const bool exists = realpath(path, real) != NULL;
  free(path);
  const char *const root = ta_sources_root();
  const char *const rest = exists ? after(strcmp(root, "/") == 0 ? "" : root, real) : NULL;
  return rest != NULL && *rest == '/' ? ta_format("%s", rest + 1) : NULL;
}

/* in_project for `folder` and for each folder above it. */
static char *in_or_above(const char *folder, const char *name) {
  char *const place = ta_format("%s", folder);
  char *found = NULL;
  while ((found = in_project(place, name)) == NULL && go_up(place))
    continue;
  free(place);
  return found;
}

static bool is_build_folder(const char *folder) {
  return strcmp(ta_file_name(folder), "_build") == 0 || has(folder, ".digest-db") ||
         has(folder, ".filesystem-clock");
}

/* Dune's build folder that holds `path`, from malloc, or NULL. */
static char *build_folder_of(const char *path) {
  char *const folder = ta_format("%s", path);
  while (go_up(folder))
    if (is_build_folder(folder))
      return folder;
  free(folder);
  return NULL;
}

static const char *past_one_part(const char *path) {
  const char *const slash = strchr(path, '/');
  return slash == NULL ? path : slash + 1;
}

/* The file `name` of dune's workspace, whose build folder is `build` if that is known. */
static char *in_workspace(const char *build, const char *name) {
  char *const above = build == NULL ? NULL : ta_format("%s/..", build);
  char *const beside = above == NULL ? NULL : in_project(above, name);
  free(above);
  return beside != NULL ? beside : in_or_above(current_folder(), name);
}

/* A build folder has CONTEXT/NAME, and .sandbox/HASH/CONTEXT/NAME while an action runs. */
static char *original_of(const char *path) {
  char *const build = build_folder_of(path);
  if (build == NULL)
    return NULL;
  const char *const rest = path + strlen(build) + 1, *const boxed = after(".sandbox/", rest);
  char *const found =
      in_workspace(build, past_one_part(boxed == NULL ? rest : past_one_part(boxed)));
  free(build);
  return found;
}

/* From version 3 on, dune has the compilers record its workspace as /workspace_root. */
char *ta_sources_find(const char *recorded, const char *directory) {
  const char *const name = *recorded != '/' ? recorded : after("/workspace_root/", recorded);
  char *found = NULL;
  if (name != NULL) {
    char *const build = build_folder_of(directory);
    found = in_workspace(build, name);
    free(build);
  } else if ((found = original_of(recorded)) == NULL) {
    found = in_project("", recorded);
  }
  return found != NULL ? found : ta_format("%s", recorded);
}
