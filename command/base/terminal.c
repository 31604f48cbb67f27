#include "command/base/terminal.h"

#include "command/base/memory.h"

#include <locale.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

struct ta_label ta_label(const char *format, ...) {
  struct ta_label result;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(result.text, sizeof result.text, format, arguments);
  va_end(arguments);
  return result;
}

struct glyph {
  char text[8];
  size_t source_bytes;
  int columns;
};

/* The C library calls these printable, but they reorder the text round them. */
static bool changes_direction(wchar_t c) {
  return c == 0x061c || c == 0x200e || c == 0x200f || (c >= 0x202a && c <= 0x202e) ||
         (c >= 0x2066 && c <= 0x2069);
}

static struct glyph next_glyph(const char *text) {
  static locale_t utf8;
  if (utf8 == NULL)
    utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
  const locale_t previous = uselocale(utf8);
  wchar_t c = 0;
  struct glyph glyph = {.source_bytes = mbrtowc(&c, text, strnlen(text, 4), &(mbstate_t){0})};
  glyph.columns = glyph.source_bytes <= 4 && !changes_direction(c) ? wcwidth(c) : -1;
  uselocale(previous);
  if (glyph.columns >= 0) {
    memcpy(glyph.text, text, glyph.source_bytes);
  } else {
    glyph.source_bytes = 1;
    glyph.columns = snprintf(glyph.text, sizeof glyph.text, "\\x%02x", (unsigned char)*text);
  }
  return glyph;
}

char *ta_printable(const char *text) {
  char *const printable = ta_allocate(strlen(text) + 1, sizeof "\\xNN");
  for (char *end = printable; *text != '\0';) {
    const struct glyph glyph = next_glyph(text);
    end = stpcpy(end, glyph.text);
    text += glyph.source_bytes;
  }
  return printable;
}

struct piece {
  struct ta_label shown;
  int columns;
  const char *rest;
};

/* As much of `text` as fits in `columns`. It leaves the label room for an ellipsis and padding. */
static struct piece take(const char *text, int columns) {
  struct piece piece = {.rest = text};
  char *end = piece.shown.text;
  while (*piece.rest != '\0' && end < piece.shown.text + 6L * TA_COLUMNS) {
    const struct glyph glyph = next_glyph(piece.rest);
    if (piece.columns + glyph.columns > columns)
      break;
    end = stpcpy(end, glyph.text);
    piece.columns += glyph.columns;
    piece.rest += glyph.source_bytes;
  }
  return piece;
}

static struct ta_label fit(const char *text, int columns, bool pad) {
  struct piece piece = take(text, columns);
  const char *const ellipsis = *piece.rest != '\0' ? "..." : "";
  const int room = columns - (int)strlen(ellipsis);
  if (room != columns)
    piece = take(text, room);
  return ta_label("%s%s%*s", piece.shown.text, ellipsis, pad ? room - piece.columns : 0, "");
}

struct ta_label ta_fitted(const char *text, int columns) {
  return fit(text, columns, false);
}

struct ta_label ta_padded(const char *text, int columns) {
  return fit(text, columns, true);
}

void ta_print_line(FILE *stream, const char *first, const char *text) {
  char *const printable = ta_printable(text);
  fprintf(stream, "%s%s\n", first, printable);
  free(printable);
}

void ta_print_wrapped(FILE *stream, const char *first, const char *text) {
  const int indent = (int)strlen(first);
  do {
    struct piece line = take(text, TA_COLUMNS - indent);
    const char *const space = memrchr(text, ' ', (size_t)(line.rest - text));
    if (*line.rest != '\0' && *line.rest != ' ' && space != NULL) {
      *strrchr(line.shown.text, ' ') = '\0';
      line.rest = space;
    }
    fprintf(stream, "%*s%s\n", indent, first, line.shown.text);
    text = line.rest + strspn(line.rest, " ");
    first = "";
  } while (*text != '\0');
}
