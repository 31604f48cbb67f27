/* The parts of the screen report. Each prints whole lines, or nothing. */
#ifndef TREEALLOC_COMMAND_REPORT_FIGURES_H
#define TREEALLOC_COMMAND_REPORT_FIGURES_H

#include <jansson.h>
#include <stdio.h>

/* The width of the labels on the left. */
enum { TA_MARGIN = 11 };

/* Prints a label in the margin, and the text beside it, wrapped. */
__attribute__((format(printf, 3, 4))) void ta_print_entry(FILE *stream, const char *label,
                                                          const char *format, ...);

void ta_print_phases(FILE *stream, const json_t *report);
void ta_print_pauses_and_memory(FILE *stream, const json_t *report);
void ta_print_holes(FILE *stream, const json_t *report);

/* These print at most `most` rows, and the last two say what they leave out. */
void ta_print_allocators(FILE *stream, const json_t *report, size_t most);
void ta_print_programs(FILE *stream, const json_t *report, size_t most);
void ta_print_domains(FILE *stream, const json_t *report, size_t most);

#endif
