#include "command/base/parameters.h"

#include "command/base/text.h"

#include <stdlib.h>
#include <string.h>

/* The runtime reads CAMLRUNPARAM only if OCAMLRUNPARAM is not set. */
static const char *inherited(void) {
  const char *text = getenv("OCAMLRUNPARAM");
  if (text == NULL)
    text = getenv("CAMLRUNPARAM");
  return text != NULL ? text : "";
}

/* Moves `*rest` to the start of its next item, and returns that item's length, or 0 at the end. */
static size_t next_item(const char **rest) {
  *rest += strspn(*rest, ",");
  return strcspn(*rest, ",");
}

bool ta_parameters_have(char letter) {
  const char *rest = inherited();
  for (size_t length; (length = next_item(&rest)) != 0; rest += length)
    if (*rest == letter)
      return true;
  return false;
}

char *ta_parameters_without(const char *letters) {
  char *kept = ta_format("%s", "");
  const char *rest = inherited();
  for (size_t length; (length = next_item(&rest)) != 0; rest += length) {
    if (strchr(letters, *rest) != NULL)
      continue;
    char *const item = ta_format("%.*s", (int)length, rest);
    ta_append(&kept, ",", item);
    free(item);
  }
  return kept;
}

char *ta_parameters_assignment(const char *items) {
  char *const word = ta_shell_word(items), *const assignment = ta_format("OCAMLRUNPARAM=%s", word);
  free(word);
  return assignment;
}
