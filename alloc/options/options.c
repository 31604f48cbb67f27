#include "alloc/options/options.h"

#include <ctype.h>
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KEY(name) #name, offsetof(struct ta_options, name)

static const struct key {
  const char *name;
  size_t offset;
  uint64_t initial, most;
} keys[] = {
    {KEY(stats), 0, 1},
    {KEY(huge_pages), 1, 1},
    {KEY(release), 1, 1},
    {KEY(brisk_marking), 1, 1},
    {KEY(check_every), 0, UINT32_MAX},
    {KEY(quarantine_mb), 16, 1 << 20},
    {KEY(undefined_bytes), 0, 1},
    {KEY(naked_pointers), 0, 1},
    {KEY(keep_going), 0, 1},
    {KEY(stress), 0, 1},
    {KEY(seed), 1, UINT64_MAX},
};

enum { KEYS = sizeof keys / sizeof *keys };

/* Spaces and colons separate settings too, as they do for the sanitizers. */
static const char separators[] = ", :\t\n";

static uint64_t *field(struct ta_options *options, const struct key *key) {
  return (uint64_t *)((char *)options + key->offset);
}

/* No byte of the variable reaches the terminal as a control. */
static void complain(const char *problem, const char *text, size_t length) {
  fprintf(stderr, "treealloc: %s '", problem);
  for (const uint8_t *byte = (const uint8_t *)text; length > 0; byte++, length--)
    fprintf(stderr, *byte >= ' ' && *byte <= '~' ? "%c" : "\\x%02x", *byte);
  fputs("' in TREEALLOC_OPTIONS; ", stderr);
}

static bool is_key(const char *key, const char *name, size_t length) {
  return strlen(key) == length && memcmp(key, name, length) == 0;
}

static const struct key *find_key(const char *name, size_t length) {
  for (size_t i = 0; i < KEYS; i++)
    if (is_key(keys[i].name, name, length))
      return &keys[i];
  complain("unknown key", name, length);
  fputs("the keys are", stderr);
  for (size_t i = 0; i < KEYS; i++)
    fprintf(stderr, " %s,", keys[i].name);
  fputs(" and suppress=GLOB\n", stderr);
  exit(TA_EXIT_FAILURE);
}

static void apply_number(struct ta_options *options, const char *setting, size_t key_length,
                         size_t length) {
  const struct key *key = find_key(setting, key_length);
  const char *const text = setting + key_length + 1;
  if (key_length < length && isdigit((unsigned char)*text)) {
    char *stop = NULL;
    errno = 0;
    const uint64_t number = strtoull(text, &stop, 10);
    if (stop == setting + length && errno == 0 && number <= key->most) {
      *field(options, key) = number;
      return;
    }
  }
  complain("bad value in", setting, length);
  fprintf(stderr, "write %s=N, with N from 0 to %" PRIu64 "\n", key->name, key->most);
  exit(TA_EXIT_FAILURE);
}

static void apply_pattern(ta_pattern_visitor *suppress, const char *setting, size_t key_length,
                          size_t length) {
  if (length <= key_length + 1) {
    complain("bad value in", setting, length);
    fputs("write suppress=GLOB\n", stderr);
    exit(TA_EXIT_FAILURE);
  }
  if (suppress != NULL)
    suppress(setting + key_length + 1, length - key_length - 1);
}

/* A pattern may be a name of C++, so it goes on past two colons, and past a separator that has a
 * backslash before it. */
static size_t setting_length(const char *text) {
  if (strncmp(text, "suppress=", strlen("suppress=")) != 0)
    return strcspn(text, separators);
  size_t length = 0;
  for (; text[length] != '\0'; length++) {
    if (strncmp(text + length, "::", 2) == 0 || (text[length] == '\\' && text[length + 1] != '\0'))
      length++;
    else if (strchr(separators, text[length]) != NULL)
      break;
  }
  return length;
}

struct ta_options ta_options_read(ta_pattern_visitor *suppress) {
  struct ta_options options = {0};
  for (size_t i = 0; i < KEYS; i++)
    *field(&options, &keys[i]) = keys[i].initial;
  const char *text = secure_getenv("TREEALLOC_OPTIONS");
  while (text != NULL && *(text += strspn(text, separators)) != '\0') {
    const size_t length = setting_length(text);
    const char *const equals = memchr(text, '=', length);
    const size_t key_length = equals == NULL ? length : (size_t)(equals - text);
    if (is_key("suppress", text, key_length))
      apply_pattern(suppress, text, key_length, length);
    else
      apply_number(&options, text, key_length, length);
    text += length;
  }
  return options;
}
