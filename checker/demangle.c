#include "checker/demangle.h"

#include <ctype.h>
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

/* Valgrind calls its stand-in for a function _vgrNUMBERZZ_LIBRARY_FUNCTION, or the same with ZU. */
static void drop_valgrind_prefix(char *name) {
  char *const library = after("_vgr", name) == name ? NULL : strchr(name + 1, '_');
  const char *const function = library == NULL ? NULL : strchr(library + 1, '_');
  if (function != NULL)
    memmove(name, function + 1, strlen(function + 1) + 1);
}

/* gcc's specialised copy of a function of C++ reads `f(int) [clone .constprop.0]`. */
static void drop_clone_suffix(char *name) {
  char *const suffix = strstr(name, " [clone .");
  if (suffix != NULL)
    *suffix = '\0';
}

void ta_demangle_symbol(char *name) {
  drop_clone_suffix(name);
  drop_valgrind_prefix(name);
  const char *const path = after("caml", name);
  if (path == name || !isupper((unsigned char)*path))
    return;
  part_modules(name, path);
  drop_stamp(name);
  decode_operators(name);
}

/* Where the word `operator` starts, after which brackets need not be in pairs; or else the end. */
static char *operator_in(char *name) {
  for (char *word = name; (word = strstr(word, "operator")) != NULL; word++) {
    const char next = word[strlen("operator")];
    if ((word == name || word[-1] == ':' || word[-1] == ' ') && !isalnum((unsigned char)next) &&
        next != '_')
      return word;
  }
  return name + strlen(name);
}

/* Only a template's name has its result type before it, which ends at a space outside brackets. */
static void drop_result_type(char *name) {
  const char *start = name, *const end = operator_in(name);
  int depth = 0;
  for (const char *next = name; next < end; next++) {
    depth += (strchr("(<{", *next) != NULL) - (strchr(")>}", *next) != NULL);
    if (*next == ' ' && depth == 0)
      start = next + 1;
  }
  memmove(name, start, strlen(start) + 1);
}

static void drop_abi_tags(char *name) {
  for (char *tag, *end; (tag = strstr(name, "[abi:")) != NULL && (end = strchr(tag, ']')) != NULL;)
    memmove(tag, end + 1, strlen(end + 1) + 1);
}

bool ta_demangle_drop_signature(char *name) {
  int depth = 0;
  for (char *next = strrchr(name, ')'); next != NULL && next > name; next--) {
    depth += (*next == ')') - (*next == '(');
    if (depth == 0) {
      *next = '\0';
      drop_abi_tags(name);
      drop_result_type(name);
      return true;
    }
  }
  return false;
}

void ta_demangle_drop_template_arguments(char *name) {
  const char *const rest = operator_in(name);
  char *end = name;
  int depth = 0;
  for (const char *next = name; next < rest; next++) {
    depth += *next == '<';
    if (depth == 0)
      *end++ = *next;
    depth -= *next == '>';
  }
  memmove(end, rest, strlen(rest) + 1);
}
