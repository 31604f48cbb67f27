#include "fuzz/freelist/steps.h"

#include "fuzz/freelist/collector.h"
#include "fuzz/freelist/subject.h"
#include "fuzz/freelist/system.h"

static const char *const entry_names[] = {"caml_fl_allocate", "caml_alloc_shr_no_track_noexc",
                                          "caml_alloc_shr", "caml_alloc_shr_for_minor_gc"};
static const char *const kind_names[] = {"record", "string", "finalised block", "custom block"};

static ta_word *from_free_list(size_t words, enum model_kind kind) {
  ta_word *block = caml_fl_allocate(Wosize_whsize(words));
  if (block != NULL)
    *block = model_new_header(&model, block, words, kind);
  return block;
}

static ta_word *from_runtime(enum request_entry entry, size_t words, enum model_kind kind) {
  const tag_t tag = model_tag(kind, words);
  const mlsize_t wosize = Wosize_whsize(words);
  const uintnat counted_words = caml_allocated_words;
  value block = 0;
  if (entry == REQUEST_NOEXC)
    block = caml_alloc_shr_no_track_noexc(wosize, tag);
  else if (entry == REQUEST_RAISING)
    block = caml_alloc_shr(wosize, tag);
  else
    block = caml_alloc_shr_for_minor_gc(wosize, tag, ta_header(words, TA_WHITE, tag));
  if (caml_allocated_words - counted_words != (block == 0 ? 0 : words))
    model_fail("the GC's pacing counted %lu words", caml_allocated_words - counted_words);
  return block == 0 ? NULL : Hp_val(block);
}

static ta_word *call(enum request_entry entry, size_t words, enum model_kind kind) {
  if (setjmp(collector_handler) != 0)
    return NULL;
  return entry == REQUEST_FREE_LIST ? from_free_list(words, kind)
                                    : from_runtime(entry, words, kind);
}

size_t request_block(enum request_entry entry, size_t words, enum model_kind kind) {
  if (model.block_count >= MODEL_MAX_BLOCKS / 2)
    return SIZE_MAX;
  if (entry == REQUEST_FOR_MINOR_GC && words > Whsize_wosize(Max_young_wosize))
    entry = REQUEST_RAISING;
  harness_say("%s: a %s of %zu words", entry_names[entry], kind_names[kind], words);
  const struct ta_heap *tree = subject_tree();
  const ta_word *fit = tree != NULL ? model_placement(&model, tree, words)
                                    : model_lowest_hole(&model, words, SIZE_MAX);
  const size_t chunks = model.chunk_count;
  const size_t refusals = system_refusals();

  ta_word *block = call(entry, words, kind);
  collector_note_chunks();
  if (fit != NULL && (block == NULL || model.chunk_count != chunks))
    model_fail("%zu words were refused, though the hole at %p fits", words, (const void *)fit);
  if (fit != NULL && tree != NULL && block != fit)
    model_fail("%zu words went to %p, but the policy says %p", words, (void *)block,
               (const void *)fit);
  if (block != NULL) {
    harness_say("  block %u at %p", model.next_id, (void *)block);
    return model_add(&model, block, words, kind);
  }
  harness_say("  refused");
  if (model.chunk_count != chunks || (entry != REQUEST_FREE_LIST && system_refusals() == refusals))
    model_fail("%zu words were refused, though the heap could grow", words);
  return SIZE_MAX;
}
