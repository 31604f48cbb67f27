#include "integration/command/base/text.h"

#include "integration/command/base/failure.h"

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

static void *allocated(void *memory) {
  if (memory == NULL)
    ta_fail(TA_EXIT_FAILURE, "out of memory");
  return memory;
}

char *ta_format(const char *format, ...) {
  char *text = NULL;
  va_list arguments;
  va_start(arguments, format);
  const int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  return allocated(length < 0 ? NULL : text);
}

char *ta_escape(const char *text, const char *special, const char *prefix) {
  char *const escaped = allocated(calloc(strlen(text) + 1, strlen(prefix) + 1));
  for (char *end = escaped; *text != '\0'; *end++ = *text++)
    if (strchr(special, *text) != NULL)
      end = stpcpy(end, prefix);
  return escaped;
}

char *ta_shell_word(const char *text) {
  /* A word without these stays bare, so that a plain $(treealloc flags) works too. */
  if (*text != '\0' && strpbrk(text, " \t\n!\"#$&'()*;<>?[\\]^`{|}") == NULL)
    return ta_format("%s", text);
  char *const inside = ta_escape(text, "'", "'\\'");
  char *const word = ta_format("'%s'", inside);
  free(inside);
  return word;
}

char *ta_printable(const char *text) {
  const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
  const locale_t before = uselocale(utf8);
  char *const printable = allocated(calloc(strlen(text) + 1, sizeof "\\xNN"));
  for (char *end = printable; *text != '\0';) {
    wchar_t character = 0;
    const size_t bytes = mbrtowc(&character, text, strnlen(text, MB_CUR_MAX), &(mbstate_t){0});
    if (bytes <= MB_CUR_MAX && iswprint((wint_t)character)) {
      end = mempcpy(end, text, bytes);
      text += bytes;
    } else {
      end += sprintf(end, "\\x%02x", (unsigned char)*text++);
    }
  }
  uselocale(before);
  if (utf8 != NULL)
    freelocale(utf8);
  return printable;
}

void ta_command_line_add(struct ta_command_line *line, const char *word) {
  line->words = allocated(reallocarray(line->words, line->count + 2, sizeof *line->words));
  line->words[line->count++] = ta_format("%s", word);
  line->words[line->count] = NULL;
}

void ta_command_line_free(struct ta_command_line *line) {
  for (size_t i = 0; i < line->count; i++)
    free(line->words[i]);
  free(line->words);
  *line = (struct ta_command_line){0};
}
