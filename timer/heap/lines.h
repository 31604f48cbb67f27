/* Writes a snapshot's file from a copy, without stdio or malloc.
 *
 * Each line is a word for its kind, and then its fields, each after a tab: KEY#NUMBER, KEY$TEXT or
 * KEY[NUMBER,NUMBER,. Numbers are decimal. In a text, `?` stands for each control character. */
#ifndef TREEALLOC_TIMER_HEAP_LINES_H
#define TREEALLOC_TIMER_HEAP_LINES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One file is open at a time. Closing returns false, with errno set, if anything has failed. */
void ta_lines_open(const char *path);
bool ta_lines_close(void);

/* Starts a line. */
void ta_line(const char *kind);

void ta_line_number(const char *key, uint64_t number);
void ta_line_text(const char *key, const char *text); /* writes nothing for NULL */
void ta_line_list(const char *key, const uintptr_t *numbers, size_t count);

#endif
