#include "command/base/contents.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool map(struct ta_contents *contents, int file) {
  struct stat status;
  if (fstat(file, &status) != 0)
    return false;
  if (status.st_size == 0)
    return true;
  const char *const start = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
  if (start != MAP_FAILED)
    *contents = (struct ta_contents){start, (size_t)status.st_size};
  return start != MAP_FAILED;
}

bool ta_contents_open(struct ta_contents *contents, const char *path) {
  *contents = (struct ta_contents){"", 0};
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return false;
  const bool mapped = map(contents, file);
  close(file);
  return mapped;
}

void ta_contents_close(struct ta_contents *contents) {
  if (contents->bytes != 0)
    munmap((void *)contents->start, contents->bytes);
  *contents = (struct ta_contents){"", 0};
}

const char *ta_contents_find(const struct ta_contents *contents, size_t offset, const char *text) {
  if (offset > contents->bytes)
    return NULL;
  return memmem(contents->start + offset, contents->bytes - offset, text, strlen(text));
}

bool ta_contents_has_at(const struct ta_contents *contents, size_t offset, const char *text) {
  return offset <= contents->bytes && strlen(text) <= contents->bytes - offset &&
         memcmp(contents->start + offset, text, strlen(text)) == 0;
}
