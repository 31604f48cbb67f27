/* Self-contained HTML pages. Their sources are real files, which the assembler embeds. */
#ifndef TREEALLOC_COMMAND_REPORT_PAGE_H
#define TREEALLOC_COMMAND_REPORT_PAGE_H

#include <jansson.h>
#include <stdio.h>

/* Defines `const char name[]` as the file at `path` from the top of the sources, terminated.
 * command.mk rebuilds each folder's page.c when a file in any assets/ of the command changes. */
#define TA_EMBED(name, path)                                                                       \
  __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection");          \
  extern const char(name)[] __attribute__((visibility("hidden")))

/* Prints a page with the shared style, the shared script (assets/dom.js and chart.js), and then
 * `script`, which gets `data` from `pageData()` and fills in <main>. Whatever the strings of `data`
 * hold, they stay data. */
void ta_print_page(FILE *stream, const char *script, const json_t *data);

#endif
