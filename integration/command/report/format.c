#include "integration/command/report/format.h"

#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <string.h>
#include <wchar.h>

double ta_figure(const json_t *object, const char *key) {
  const json_t *const value = json_object_get(object, key);
  return json_is_number(value) ? json_number_value(value) : (double)NAN;
}

const char *ta_string(const json_t *object, const char *key) {
  const char *const text = json_string_value(json_object_get(object, key));
  return text != NULL ? text : "";
}

double ta_bytes_in_holes(const json_t *holes, double from_bytes, double to_bytes) {
  const json_t *const classes = json_object_get(holes, "by_size");
  double bytes = 0;
  for (size_t i = 0; i < json_array_size(classes); i++) {
    const json_t *const class = json_array_get(classes, i);
    if (ta_figure(class, "from_bytes") >= from_bytes && ta_figure(class, "from_bytes") < to_bytes)
      bytes += ta_figure(class, "bytes");
  }
  return bytes;
}

__attribute__((format(printf, 1, 2))) static struct ta_label label(const char *format, ...) {
  struct ta_label result;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(result.text, sizeof result.text, format, arguments);
  va_end(arguments);
  return result;
}

/* Three digits, in the largest of `units` that the value reaches. Each is `step` of the last. */
static struct ta_label scaled(double value, double step, const char *const *units) {
  if (!isfinite(value))
    return label("unknown");
  for (; value >= step - 0.5 && units[1] != NULL; units++)
    value /= step;
  return label(value >= 99.95 ? "%.0f%s" : "%.3g%s", value, *units);
}

struct ta_label ta_seconds(double seconds) {
  static const char *const units[] = {" ns", " us", " ms", " s", NULL};
  return seconds == 0 ? label("0 s") : scaled(seconds * 1e9, 1000, units);
}

struct ta_label ta_bytes(double bytes) {
  static const char *const units[] = {" B", " KiB", " MiB", " GiB", " TiB", NULL};
  return scaled(round(bytes), 1024, units);
}

struct ta_label ta_count(double count) {
  static const char *const units[] = {"", "k", "M", "G", "T", NULL};
  return count < 10000 ? label("%.0f", count) : scaled(count, 1000, units);
}

struct ta_label ta_counted(double count, const char *one) {
  return label("%s %s%s", ta_count(count).text, one, count == 1 ? "" : "s");
}

struct ta_label ta_percent(double share) {
  if (!isfinite(share))
    return label("unknown");
  return label("%.*f%%", share > 0 && share < 0.0995, 100 * share);
}

struct ta_label ta_parameter(double words) {
  static const char *const suffixes[] = {"", "k", "M", "G"};
  size_t suffix = 0;
  for (; words > 0 && fmod(words, 1024) == 0 && suffix < 3; suffix++)
    words /= 1024;
  return isfinite(words) ? label("%.0f%s", words, suffixes[suffix]) : label("unknown");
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
  return label("%s%s%*s", piece.shown.text, ellipsis, pad ? room - piece.columns : 0, "");
}

struct ta_label ta_fitted(const char *text, int columns) {
  return fit(text, columns, false);
}

struct ta_label ta_padded(const char *text, int columns) {
  return fit(text, columns, true);
}

void ta_print_line(FILE *stream, const char *first, const char *text) {
  fputs(first, stream);
  while (*text != '\0') {
    const struct piece piece = take(text, TA_COLUMNS);
    fputs(piece.shown.text, stream);
    text = piece.rest;
  }
  fputc('\n', stream);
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
