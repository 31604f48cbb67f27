/* Calls the functions that _FORTIFY_SOURCE substitutes by their names, so that the test does not
 * depend on which calls this compiler chooses to fortify. */
#undef _FILE_OFFSET_BITS /* which would turn __open_2 into __open64_2 */

#include <caml/fail.h>
#include <caml/mlvalues.h>
#include <caml/threads.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

ssize_t __read_chk(int, void *, size_t, size_t);
ssize_t __pread_chk(int, void *, size_t, off_t, size_t);
ssize_t __pread64_chk(int, void *, size_t, off_t, size_t);
ssize_t __recv_chk(int, void *, size_t, size_t, int);
ssize_t __recvfrom_chk(int, void *, size_t, size_t, int, struct sockaddr *, socklen_t *);
int __open_2(const char *, int);
int __open64_2(const char *, int);

enum { HEAP, OWN, BEYOND };
enum { ROOM = 8 };

/* Each correct call gives ROOM. */
static ssize_t call(const char *name, int file, int socket, char *buffer, int beyond) {
  const size_t bytes = beyond ? ROOM + 1 : ROOM;
  const int flags = beyond ? O_RDONLY | O_CREAT : O_RDONLY;
  if (strcmp(name, "read") == 0)
    return __read_chk(file, buffer, bytes, ROOM);
  if (strcmp(name, "pread") == 0)
    return __pread_chk(file, buffer, bytes, 0, ROOM);
  if (strcmp(name, "pread64") == 0)
    return __pread64_chk(file, buffer, bytes, 0, ROOM);
  if (strcmp(name, "recv") == 0)
    return __recv_chk(socket, buffer, bytes, ROOM, 0);
  if (strcmp(name, "recvfrom") == 0)
    return __recvfrom_chk(socket, buffer, bytes, ROOM, 0, NULL, NULL);
  if (strcmp(name, "open") == 0)
    return __open_2(buffer, flags) >= 0 ? ROOM : -1;
  if (strcmp(name, "open64") == 0)
    return __open64_2(buffer, flags) >= 0 ? ROOM : -1;
  /* The checker does not see readv. The access then fails with an EFAULT of its own, which has
   * nothing to do with the heap. */
  const ssize_t result = readv(file, &(struct iovec){buffer, bytes}, 1);
  return access((const char *)1, F_OK) == 0 ? -1 : result;
}

value call_libc(value call_name, value heap, value place) {
  char name[16];
  char own[] = "/dev/zero";
  int ends[2];
  snprintf(name, sizeof name, "%s", String_val(call_name));
  const int file = open(own, O_RDONLY);
  if (file < 0 || socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0 ||
      write(ends[1], own, ROOM) != ROOM)
    caml_failwith("no file or socket");
  char *buffer = Int_val(place) == HEAP ? (char *)Bytes_val(heap) : own;
  caml_release_runtime_system();
  const ssize_t result = call(name, file, ends[0], buffer, Int_val(place) == BEYOND);
  caml_acquire_runtime_system();
  return Val_long(result);
}
