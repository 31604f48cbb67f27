/* Whether new memory should get huge pages, judged by what they cost on this machine at this time.
 *
 * Faulting in one huge page usually takes a tenth of the time that its 512 small pages would. But
 * it takes several times as long if the kernel first has to defragment memory, or if a hypervisor
 * has taken the free huge pages back and has to supply each again. So the arena times one fault in
 * each new mapping. After a huge page that was too slow, the heap grows on small pages for a while,
 * and for twice as long each time that this repeats.
 */
#ifndef TREEALLOC_ALLOC_PAGING_H
#define TREEALLOC_ALLOC_PAGING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
  TA_HUGE_PAGE_LOG = 21,
  TA_HUGE_PAGE_BYTES = 1 << TA_HUGE_PAGE_LOG,
  TA_LEAST_ABSTENTION_BYTES = 8 << 20,
  TA_MOST_ABSTENTION_BYTES = 128 << 20,
};

/* Starts all zero. */
struct ta_paging {
  uint64_t small_ns;       /* for a huge page's worth of small ones; 0 until it is measured */
  size_t abstention_bytes; /* the length of the last spell on small pages; 0 after a quick fault */
  size_t left_bytes;       /* of that spell */
};

static inline bool ta_paging_prefers_huge(const struct ta_paging *paging) {
  return paging->left_bytes == 0;
}

/* Learns from a new mapping, which is untouched, will all be written, and has the kind of pages
 * that ta_paging_prefers_huge chose. Faults in its start. */
void ta_paging_learn(struct ta_paging *paging, void *start, size_t bytes);

#endif
