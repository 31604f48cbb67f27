#include "checker/demangle.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static const char *after(const char *prefix, const char *text) {
  return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : text;
}

/* Copies a name from `next` to `end`, turning the two underscores after a module into a dot. Two
 * underscores within the name of a function stay. */
static void part_modules(char *end, const char *next) {
  next = after("Dune__exe__", next);
  for (bool in_module = isupper((unsigned char)*next); *next != '\0'; next++) {
    const bool parts = in_module && strncmp(next, "__", 2) == 0;
    *end++ = (char)(parts ? '.' : *next);
    next += parts;
    if (end[-1] == '.')
      in_module = isupper((unsigned char)next[1]);
  }
  *end = '\0';
}

/* Removes the number that the compiler adds to a name, as in add_123. An anonymous function
 * keeps it, because nothing else tells one from another. */
static void drop_stamp(char *name) {
  char *const stamp = strrchr(name, '_');
  if (stamp != NULL && stamp[1] != '\0' && stamp[1 + strspn(stamp + 1, "0123456789")] == '\0' &&
      (stamp - name < 4 || strncmp(stamp - 4, ".fun", 4) != 0))
    *stamp = '\0';
}

/* The compiler writes each character of an operator as $ and two hexadecimal digits, such as $2b
 * for +. */
static void decode_operators(char *end) {
  for (const char *next = end; *next != '\0'; next++) {
    if (*next == '$' && isxdigit((unsigned char)next[1]) && isxdigit((unsigned char)next[2])) {
      *end++ = (char)strtol((char[]){next[1], next[2], '\0'}, NULL, 16);
      next += 2;
    } else {
      *end++ = *next;
    }
  }
  *end = '\0';
}

void ta_demangle_definition(char *name) {
  part_modules(name, name);
}

void ta_demangle_symbol(char *name) {
  const char *const path = after("caml", name);
  if (path == name || !isupper((unsigned char)*path))
    return;
  part_modules(name, path);
  drop_stamp(name);
  decode_operators(name);
}
