#include "checker/image.h"

#include <link.h>
#include <stddef.h>
#include <sys/auxv.h>

static struct image {
  uintptr_t bias; /* what the loader has added to each address in the file */
  const ElfW(Phdr) * headers;
  size_t count;
} own;
/* dlopen adds files to the end of the list, and so after the dynamic loader. */
static bool follows_loader;

static bool has_segment(const struct image *image, uintptr_t address, unsigned flags) {
  for (const ElfW(Phdr) *header = image->headers; header < image->headers + image->count; header++)
    if (header->p_type == PT_LOAD && (header->p_flags & flags) == flags &&
        address - image->bias - header->p_vaddr < header->p_memsz)
      return true;
  return false;
}

static int keep_if_own(struct dl_phdr_info *file, size_t bytes, void *unused) {
  (void)bytes, (void)unused;
  const struct image image = {file->dlpi_addr, file->dlpi_phdr, file->dlpi_phnum};
  const bool is_own = has_segment(&image, (uintptr_t)&own, PF_R);
  if (is_own)
    own = image;
  else
    follows_loader |= image.bias != 0 && image.bias == getauxval(AT_BASE);
  return is_own;
}

void ta_image_start(void) {
  dl_iterate_phdr(keep_if_own, NULL);
}

bool ta_image_holds(uintptr_t address) {
  return has_segment(&own, address, PF_R);
}

bool ta_image_is_executable(uintptr_t address) {
  return has_segment(&own, address, PF_X);
}

bool ta_image_came_at_start(void) {
  return !follows_loader;
}
