/* Writes what the command needs to name frames and addresses. */
#ifndef TREEALLOC_TIMER_HEAP_FRAMES_H
#define TREEALLOC_TIMER_HEAP_FRAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Call in each new file. It writes where the ELF objects lie. */
void ta_frames_begin_file(void);

/* Writes lines for those of the frames that the file does not describe yet. */
void ta_frames_write(const uintptr_t *frames, size_t count);

/* The same for an address in native code, of which the command would know only the symbol. */
void ta_frames_write_code(uintptr_t address);

/* Whether the runtime's tables say that a frame is in the standard library. */
bool ta_frame_is_standard(uintptr_t frame);

/* Whether an address lies in an ELF object, and not in memory that was allocated. */
bool ta_is_static(uintptr_t address);

#endif
