#include "command/report/page.h"
#include "command/tune/result.h"

TA_EMBED(ta_tune_js, "command/tune/assets/tune.js");

void ta_result_print_html(FILE *stream, const json_t *result) {
  ta_print_page(stream, ta_tune_js, result);
}
