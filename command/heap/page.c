#include "command/report/page.h"
#include "command/base/text.h"
#include "command/heap/report.h"

#include <stdlib.h>

TA_EMBED(ta_flames_js, "command/heap/assets/flames.js");
TA_EMBED(ta_holders_js, "command/heap/assets/holders.js");

void ta_heap_print_html(FILE *stream, const json_t *report) {
  char *const script = ta_format("%s\n%s", ta_flames_js, ta_holders_js);
  ta_print_page(stream, script, report);
  free(script);
}
