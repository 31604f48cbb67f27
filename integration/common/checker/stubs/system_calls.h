/* Stand-ins for libc's commonest functions that take a buffer or a path: read, write, pread,
 * pwrite, recv, recvfrom, send, sendto, open, access and stat, with their 64 forms and those that
 * _FORTIFY_SOURCE calls. libc declares them.
 *
 * The usual way to touch the heap without the runtime lock is to pass String_val or Bytes_val to
 * one of these. Each stand-in reports such an argument, and otherwise calls libc's function. That
 * works even while other threads run and lock.h cannot protect the heap. The symbols are weak, so a
 * program's own definitions prevail. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_SYSTEM_CALLS_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_SYSTEM_CALLS_H

#endif
