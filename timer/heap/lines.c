#include "timer/heap/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static char buffer[1 << 16];
static size_t used_bytes;
static int file, error;

static void flush(void) {
  for (size_t done = 0; done < used_bytes && error == 0;) {
    const ssize_t bytes = write(file, buffer + done, used_bytes - done);
    if (bytes < 0)
      error = errno;
    done += (size_t)bytes;
  }
  used_bytes = 0;
}

static void put(char character) {
  if (used_bytes == sizeof buffer)
    flush();
  buffer[used_bytes++] = character;
}

static void put_text(const char *text) {
  for (; *text != '\0'; text++)
    put((char)((unsigned char)*text < ' ' ? '?' : *text));
}

static void put_number(uint64_t number) {
  char digits[20];
  size_t count = 0;
  do
    digits[count++] = (char)('0' + number % 10);
  while ((number /= 10) != 0);
  while (count > 0)
    put(digits[--count]);
}

static void put_key(const char *key, char type) {
  put('\t');
  put_text(key);
  put(type);
}

void ta_lines_open(const char *path) {
  file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
  error = file < 0 ? errno : 0;
}

bool ta_lines_close(void) {
  put('\n');
  flush();
  close(file);
  errno = error;
  return error == 0;
}

void ta_line(const char *kind) {
  put('\n');
  put_text(kind);
}

void ta_line_number(const char *key, uint64_t number) {
  put_key(key, '#');
  put_number(number);
}

void ta_line_text(const char *key, const char *text) {
  if (text == NULL)
    return;
  put_key(key, '$');
  put_text(text);
}

void ta_line_list(const char *key, const uintptr_t *numbers, size_t count) {
  put_key(key, '[');
  for (size_t i = 0; i < count; i++) {
    put_number(numbers[i]);
    put(',');
  }
}
