#include "integration/common/patch/patch.h"

#include "alloc/bounds.h"
#include "integration/common/patch/machine.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* The linker keeps the runtime's objects together, and they have less code than this. */
enum { RUNTIME_BYTES = 512 << 10 };

struct site {
  const struct ta_patch *patch;
  uint8_t *theirs;
  uintptr_t ours;
  size_t calls;
  uintptr_t caller;
  size_t caller_bytes; /* only the calls in this range count */
};

struct plan {
  struct site sites[TA_MOST_PATCHES];
  size_t count;
  uintptr_t lowest, highest;       /* of `theirs` */
  uintptr_t object_start;          /* the lowest address of the file that holds the runtime */
  uint8_t *start, *end;            /* the whole pages of code that may be the runtime's */
  uint8_t *first_call, *last_call; /* of any site; NULL if there is none */
  uint8_t *jumps;                  /* the page of far jumps, one for each site */
};

static const char *because(const char *name, const char *flaw) {
  static char reason[256];
  snprintf(reason, sizeof reason, "its runtime's function %s %s", name, flaw);
  return reason;
}

/* This searches all the symbols of the program, which for a compiler takes a tenth of a
 * millisecond. */
static size_t function_bytes(const void *function) {
  Dl_info info;
  const ElfW(Sym) *symbol = NULL;
  return dladdr1(function, &info, (void **)&symbol, RTLD_DL_SYMENT) != 0 && symbol != NULL
             ? symbol->st_size
             : 0;
}

static const char *find_sites(struct plan *plan, void *program, void *module) {
  plan->lowest = UINTPTR_MAX;
  for (const struct ta_patch *patch = ta_patches; patch->name != NULL; patch++) {
    uint8_t *const theirs = dlsym(program, patch->name);
    const void *const ours = dlsym(module, patch->new_name != NULL ? patch->new_name : patch->name);
    if (ours == NULL)
      continue;
    if (theirs == NULL)
      return because(patch->name, "is not exported");
    if (patch->new_name == NULL && ta_may_end_within_entry_jump(theirs) &&
        function_bytes(theirs) < ta_entry_jump_bytes(theirs)) {
      if (patch->least_calls == 0)
        continue; /* it does nothing but return */
      return because(patch->name, "is too short to be replaced");
    }
    const void *const caller = patch->caller != NULL ? dlsym(program, patch->caller) : NULL;
    const size_t caller_bytes = patch->caller != NULL ? function_bytes(caller) : SIZE_MAX;
    plan->sites[plan->count++] =
        (struct site){patch, theirs, (uintptr_t)ours, 0, (uintptr_t)caller, caller_bytes};
    plan->lowest = (uintptr_t)theirs < plan->lowest ? (uintptr_t)theirs : plan->lowest;
    plan->highest = (uintptr_t)theirs > plan->highest ? (uintptr_t)theirs : plan->highest;
  }
  return NULL;
}

/* A callback of dl_iterate_phdr: finds the segment of code that holds all the sites. */
static int find_code(struct dl_phdr_info *object, size_t bytes, void *context) {
  (void)bytes;
  struct plan *const plan = context;
  const uintptr_t page_bytes = (uintptr_t)getpagesize();
  plan->object_start = UINTPTR_MAX;
  for (size_t i = 0; i < object->dlpi_phnum; i++) {
    const ElfW(Phdr) *const segment = &object->dlpi_phdr[i];
    uintptr_t start = object->dlpi_addr + segment->p_vaddr, end = start + segment->p_memsz;
    if (segment->p_type == PT_LOAD)
      plan->object_start = ta_smaller(plan->object_start, start);
    if (segment->p_type != PT_LOAD || segment->p_flags != (PF_R | PF_X) || plan->lowest < start ||
        plan->highest >= end)
      continue;
    start = plan->lowest - start > RUNTIME_BYTES ? plan->lowest - RUNTIME_BYTES : start;
    end = end - plan->highest > RUNTIME_BYTES ? plan->highest + RUNTIME_BYTES : end;
    plan->start = (uint8_t *)(start & -page_bytes);
    plan->end = (uint8_t *)((end + page_bytes - 1) & -page_bytes);
    return 1;
  }
  return 0;
}

/* The first site from `site` on that `branch` is a direct call of, or NULL. */
static struct site *called_site(struct plan *plan, struct site *site, const uint8_t *branch) {
  const uintptr_t target = ta_branch_target(branch);
  for (; site < plan->sites + plan->count; site++)
    if (target == (uintptr_t)site->theirs && (uintptr_t)branch - site->caller < site->caller_bytes)
      return site;
  return NULL;
}

static void count_call(uint8_t *branch, void *context) {
  struct plan *const plan = context;
  struct site *site = called_site(plan, plan->sites, branch);
  if (site == NULL)
    return;
  for (; site != NULL; site = called_site(plan, site + 1, branch))
    site->calls++;
  if (plan->first_call == NULL)
    plan->first_call = branch;
  plan->last_call = branch;
}

static const char *count_calls(struct plan *plan) {
  ta_find_branches(plan->start, plan->end, plan->lowest, plan->highest + 1, count_call, plan);
  for (const struct site *site = plan->sites; site < plan->sites + plan->count; site++)
    if (site->calls < site->patch->least_calls)
      return because(site->patch->name, "is not called directly: it was inlined by link-time "
                                        "optimisation, or the runtime is a shared library");
  return NULL;
}

/* A writable page below the runtime's file and within reach of the runtime, or NULL. */
static uint8_t *map_near(const struct plan *plan, size_t bytes) {
  const uintptr_t start = plan->object_start, end = (uintptr_t)plan->end;
  for (size_t step = 1 << 16; step < start && step < ta_branch_reach_bytes / 2; step += step / 2) {
    void *const page = mmap((void *)((start - step) & -bytes), bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED)
      return NULL;
    if ((uintptr_t)page < start && end - (uintptr_t)page < ta_branch_reach_bytes)
      return page;
    munmap(page, bytes);
  }
  return NULL;
}

static void redirect_call(uint8_t *branch, void *context) {
  struct plan *const plan = context;
  const struct site *const site = called_site(plan, plan->sites, branch);
  if (site != NULL)
    ta_branch_retarget(branch, plan->jumps + (site - plan->sites) * TA_FAR_JUMP_BYTES);
}

static const char *apply(struct plan *plan) {
  const size_t page_bytes = (size_t)getpagesize(), code_bytes = (size_t)(plan->end - plan->start);
  uint8_t *const jumps = plan->jumps = map_near(plan, page_bytes);
  if (jumps == NULL)
    return "there is no free page near its code";
  for (size_t i = 0; i < plan->count; i++)
    ta_write_far_jump(jumps + i * TA_FAR_JUMP_BYTES, plan->sites[i].ours);
  /* The code stays executable throughout: a system that forbids this might not let it become so
   * again. */
  if (mprotect(jumps, page_bytes, PROT_READ | PROT_EXEC) != 0 ||
      mprotect(plan->start, code_bytes, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
    munmap(jumps, page_bytes);
    return "the system does not let its code be patched";
  }
  if (plan->first_call != NULL)
    ta_find_branches(plan->first_call, ta_branch_end(plan->last_call), plan->lowest,
                     plan->highest + 1, redirect_call, plan);
  for (size_t i = 0; i < plan->count; i++)
    if (plan->sites[i].patch->new_name == NULL)
      ta_write_entry_jump(plan->sites[i].theirs, jumps + i * TA_FAR_JUMP_BYTES);
  mprotect(plan->start, code_bytes, PROT_READ | PROT_EXEC);
  return NULL;
}

const char *ta_patch_runtime(void *program) {
  Dl_info self;
  void *const module =
      dladdr(ta_patches, &self) != 0 ? dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD) : NULL;
  if (module == NULL)
    return "treealloc's module cannot find itself in it";
  struct plan plan = {0};
  const char *reason = find_sites(&plan, program, module);
  if (reason == NULL && dl_iterate_phdr(find_code, &plan) == 0)
    reason = "its runtime's code is not in one piece";
  if (reason == NULL)
    reason = count_calls(&plan);
  return reason != NULL ? reason : apply(&plan);
}
