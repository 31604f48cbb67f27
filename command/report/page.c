#include "command/report/page.h"

#include "command/base/text.h"
#include "command/report/output.h"
#include "command/report/report.h"

#include <stdlib.h>
#include <string.h>

#define ASSETS "command/report/assets/"
TA_EMBED(ta_page_html, ASSETS "page.html");
TA_EMBED(ta_page_css, ASSETS "page.css");
TA_EMBED(ta_dom_js, ASSETS "dom.js");
TA_EMBED(ta_chart_js, ASSETS "chart.js");
TA_EMBED(ta_course_js, ASSETS "time/course.js");
TA_EMBED(ta_heap_js, ASSETS "time/heap.js");
TA_EMBED(ta_summary_js, ASSETS "time/summary.js");

/* Writes JSON with each '<' escaped, so that no string in it can hold "</script>" and end the
 * element. JSON has '<' only inside strings, where the escape means the same. */
static int put_escaped(const char *text, size_t bytes, void *stream) {
  for (size_t i = 0; i < bytes; i++)
    if (text[i] == '<')
      fputs("\\u003c", stream);
    else
      fputc(text[i], stream);
  return 0;
}

/* Prints the template up to `slot`, and returns what follows it. */
static const char *print_until(FILE *stream, const char *template, const char *slot) {
  const char *const found = strstr(template, slot);
  fwrite(template, 1, (size_t)(found - template), stream);
  return found + strlen(slot);
}

void ta_print_page(FILE *stream, const char *script, const json_t *data) {
  const char *rest = print_until(stream, ta_page_html, "/* style */");
  fputs(ta_page_css, stream);
  rest = print_until(stream, rest, "/* data */");
  json_dump_callback(data, put_escaped, stream,
                     JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(TA_JSON_DIGITS));
  rest = print_until(stream, rest, "/* script */");
  fprintf(stream, "%s\n%s\n%s%s", ta_dom_js, ta_chart_js, script, rest);
}

void ta_report_print_html(FILE *stream, const json_t *report) {
  char *const script = ta_format("%s\n%s\n%s", ta_course_js, ta_heap_js, ta_summary_js);
  ta_print_page(stream, script, report);
  free(script);
}
