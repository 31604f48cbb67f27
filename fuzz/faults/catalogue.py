"""The faults to plant. Each replaces a text that occurs exactly once in its file."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Fault:
    name: str
    path: str
    right: str
    wrong: str

    def planted_in(self, text: str) -> str:
        """The text of the file, with the fault."""
        if text.count(self.right) != 1:
            raise ValueError(f"{self.path} does not have, exactly once: {self.right}")
        return text.replace(self.right, self.wrong)


ADAPTER = "integration/ocaml4/tree"
ADAPTER5 = "integration/ocaml5/tree"
DOMAINS = "alloc/domains"

# The free-list harness must find each of these by fuzzing: see plant.py.
FREELIST_FAULTS = (
    Fault(
        "maximum-too-low",
        "alloc/tree.c",
        "largest = largest_in_list(node->first[granule]);",
        "largest = node->first[granule] == NULL\n"
        "    ? largest_in_list(NULL) : ta_key(ta_words(*node->first[granule]));",
    ),
    Fault(
        "no-coalescing-below",
        "alloc/sweep.c",
        "if (*heap->last_hole == 0)",
        "if (*heap->last_hole != 1)",
    ),
    Fault(
        "no-coalescing-above",
        "alloc/sweep.c",
        "} else if (ta_colour(header) == TA_BLUE) {",
        "} else if (ta_colour(header) == TA_BLUE && ta_words(header) != 2) {",
    ),
    Fault(
        "finaliser-twice",
        "alloc/sweep.c",
        "unfinished = true;",
        "unfinished = true;\nta_finalise(next);",
    ),
    Fault("finaliser-never", "alloc/sweep.h", "ta_finalise(block);", ""),
    Fault(
        "hole-spans-cursor",
        "alloc/sweep.c",
        "return next;",
        "return start == dead ? next : dead;",
    ),
    Fault(
        "stale-merge-pointer",
        "alloc/sweep.c",
        " || ta_colour(header) != TA_BLUE)",
        ")",
    ),
    Fault(
        "merge-pointer-left-behind",
        "alloc/heap.c",
        "*heap->last_hole = (uintptr_t)(heap->bump + 1);",
        "{}",
    ),
    Fault("wrong-free-count", "alloc/heap.c", "heap->free_words--;", ""),
    Fault("lost-remainder", "alloc/heap.c", "*heap->bump = TA_FRAGMENT;", ""),
    Fault(
        "abandoned-rest-half-marked",
        "alloc/heap.c",
        "for (size_t i = 0; i < words; i++)",
        "for (size_t i = 0; i + 1 < words; i++)",
    ),
    Fault(
        "known-fit-outlives-a-new-hole",
        "alloc/tree.c",
        "radix, ta_word *hole) {\n  radix->known_words = 0;",
        "radix, ta_word *hole) {",
    ),
    Fault(
        "known-fit-outlives-its-hole",
        "alloc/tree.c",
        "const ta_word *hole) {\n  radix->known_words = 0;",
        "const ta_word *hole) {",
    ),
    Fault(
        "fit-not-lowest",
        "alloc/tree.c",
        "node = node->child[__builtin_ctz(slots)];",
        "node = node->child[31 - __builtin_clz(slots)];",
    ),
    Fault(
        "refusal-while-a-hole-fits",
        "alloc/heap.c",
        "if (fit == 0)",
        "if (fit == 0 || fit == words + 1)",
    ),
    Fault(
        "bucket-survives-compaction",
        "alloc/radix.c",
        "memset(node->small, 0, sizeof node->small);",
        "memset(node->small, 0, sizeof node->small - sizeof *node->small);",
    ),
    Fault(
        "stale-finger",
        "alloc/buckets.c",
        "buckets->finger[words] = before;",
        "",
    ),
    Fault(
        "nodes-leak-when-growth-fails",
        "alloc/radix.c",
        "uncover_leaves(radix, first, address);",
        "",
    ),
    Fault(
        "white-at-the-cursor",
        f"{ADAPTER}/fresh.h",
        "(uintptr_t)block >= black_from",
        "(uintptr_t)block > black_from",
    ),
    Fault(
        "fast-path-colour",
        f"{ADAPTER}/promote.c",
        "ta_colour_at(block, copier->black_from)",
        "(copier->black_from == 0 ? TA_BLACK : TA_WHITE)",
    ),
    Fault(
        "loan-outlives-slow-path",
        f"{ADAPTER}/promote.c",
        "copier->loan = ta_heap_lend(&ta_backend.heap);\n  ta_signposts_follow",
        "ta_signposts_follow",
    ),
    Fault(
        "loan-leaves-a-fragment",
        "alloc/loan.h",
        "heap->bump_words - TA_MIN_HOLE_WORDS",
        "heap->bump_words - 1",
    ),
    Fault("signpost-in-a-block", "alloc/signposts.h", " && **earlier == *hole", ""),
    Fault(
        "parked-hole-not-extended",
        "alloc/sweep.c",
        "      return heap->bump;",
        "      ta_heap_add_free(heap, heap->bump, (size_t)(dead - heap->bump));\n"
        "      return dead;",
    ),
    Fault(
        "parked-fragment",
        "alloc/sweep.c",
        "next - start >= TA_MIN_HOLE_WORDS",
        "next - start >= 1",
    ),
    Fault(
        "live-page-purged",
        "alloc/trim.c",
        "ta_words(*hole)) - base) / TA_HUGE_PAGE_BYTES;",
        "ta_words(*hole)) - base - 1) / TA_HUGE_PAGE_BYTES + 1;",
    ),
    Fault(
        "chunk-in-use-released",
        f"{ADAPTER}/give_back.c",
        "*(const ta_word *)chunk == ta_hole_header(ta_chunk_words(chunk))",
        "ta_colour(*(const ta_word *)chunk) == TA_BLUE",
    ),
    Fault(
        "released-chunk-still-in-heap",
        "alloc/arena.c",
        "memset(arena->mapped + first, 0, mapping.bytes / TA_UNIT_BYTES);",
        "arena->mapped[first] = 0;",
    ),
    Fault("link-purged", "alloc/trim.c", "(uintptr_t)(hole + 1) - base", "(uintptr_t)hole - base"),
    Fault(
        "purged-flag-never-cleared",
        "alloc/trim.c",
        "*page = (struct ta_idle_page){0};",
        "page->surveys = 0;",
    ),
    Fault("purged-flag-ignored", "alloc/trim.c", "!page->purged && ", ""),
    Fault(
        "used-page-taken-for-untouched",
        "alloc/trim.c",
        "*page = (struct ta_idle_page){0};",
        "*page = (struct ta_idle_page){.untouched = page->untouched};",
    ),
    Fault(
        "lowest-leaf-not-lowest",
        "alloc/buckets.c",
        "__builtin_ctz(node->small[words])",
        "31 - __builtin_clz(node->small[words])",
    ),
    Fault(
        "lowest-leaf-not-lowered",
        "alloc/buckets.c",
        " || leaf->base < buckets->lowest[words]->base)\n    buckets",
        ")\n    buckets",
    ),
    Fault("never-backs-off", "alloc/backoff.c", "hold(backoff, regained_words);", "{}"),
    Fault(
        "hold-never-ends",
        "alloc/backoff.c",
        "backoff->idle_work_words +=",
        "backoff->idle_work_words =",
    ),
    Fault(
        "held-page-purged",
        "alloc/trim.c",
        "footprint_words < wanted_words(trim, 0) + PAGE_WORDS ||",
        "",
    ),
    Fault(
        "spare-taken-twice",
        "alloc/spares.c",
        "return withdraw(spares, arena, first, first + units);",
        "{ const struct ta_mapping taken = withdraw(spares, arena, first, first + units);\n"
        "ta_bits_fill(spares->units, first + units - 1, first + units, true); return taken; }",
    ),
    Fault(
        "spares-outlive-hold",
        f"{ADAPTER}/give_back.c",
        "unmap_unheld_spares();\n  if (footprint_words() < before_words)",
        "if ((size_t)Caml_state->stat_heap_wsz > words_to_keep / 2) unmap_unheld_spares();\n"
        "if (footprint_words() < before_words)",
    ),
    Fault("seam-not-a-hole", f"{ADAPTER}/seams.c", "*seam = ta_hole_header(HEAD_WORDS);", ""),
    Fault(
        "parted-hole-too-long",
        f"{ADAPTER}/seams.c",
        "(size_t)(hole_end - seam) - HEAD_WORDS",
        "(size_t)(hole_end - seam)",
    ),
    Fault(
        "second-compaction-joins",
        f"{ADAPTER}/freelist.c",
        "ta_backend.unlisted_chunk = (const char *)start;",
        "",
    ),
    Fault(
        "pressure-follows-small-heap",
        f"{ADAPTER}/give_back.c",
        "ta_pressure_before_shrinking();",
        "",
    ),
    Fault(
        "pressure-outlives-compaction",
        f"{ADAPTER}/freelist.c",
        "ta_pressure_after_compaction();",
        "",
    ),
    Fault("static-page-stays-cached", f"{ADAPTER}/lookup.c", "page <= last &&", "page < last &&"),
)

# And the harness of the domains these.
DOMAINS_FAULTS = (
    Fault(
        "spare-word-kept",
        f"{DOMAINS}/survey.c",
        "survey->swept.dead_words++;",
        "return false;",
    ),
    Fault(
        "spare-word-counted-as-block",
        f"{DOMAINS}/survey.c",
        "survey->swept.dead_words++;",
        "survey->swept.dead_words++, survey->swept.dead_blocks++;",
    ),
    Fault(
        "no-coalescing-across-slabs",
        f"{DOMAINS}/sweeper.c",
        "if (*heap->last_hole == 0)",
        "if (*heap->last_hole != 1)",
    ),
    Fault(
        "noted-hole-has-been-used",
        f"{DOMAINS}/sweeper.c",
        "if (!ta_is_unmarkable_hole(ta_load_header(last)))",
        "if (ta_words(ta_load_header(last)) == 1)",
    ),
    Fault("continuation-taken-for-hole", f"{DOMAINS}/survey.c", " || kind > TA_UNMARKABLE", ""),
    Fault(
        "custom-block-only-tallied",
        f"{DOMAINS}/survey.c",
        "kind == dead_custom ||",
        "kind == dead_custom + 1 ||",
    ),
    Fault(
        "hole-stays-in-tree",
        f"{DOMAINS}/survey.c",
        "? TA_LARGE_WORDS : TA_LEAF_WORDS",
        "? TA_LARGE_WORDS + 1 : TA_LEAF_WORDS",
    ),
    Fault("group-forgets-open-run", f"{DOMAINS}/survey.c", " | count % 2)", ")"),
    Fault(
        "group-finalises-one",
        f"{DOMAINS}/survey.c",
        "customs &= customs - 1",
        "customs = 0",
    ),
    Fault("group-hole-counted-dead", f"{DOMAINS}/survey.c", "IS_FREE | IS_HOLE", "IS_FREE"),
    Fault("run-open-during-sweep", f"{DOMAINS}/runs.c", "ta_runs_close(runs);", ""),
    Fault(
        "run-loses-its-last-words",
        f"{DOMAINS}/runs.c",
        "if (rest < runs->end[words])",
        "if (rest + words < runs->end[words])",
    ),
    Fault("gap-before-step-lost", "alloc/heap.c", "ta_heap_add_free(heap, gap, gap_words);", ""),
    Fault(
        "fragment-counted-as-free",
        f"{DOMAINS}/sweeper.c",
        "run_words - fragments;",
        "run_words - fragments / 2;",
    ),
    Fault(
        "large-hole-stays-indexed",
        f"{DOMAINS}/large_sweeper.c",
        "ta_holes_remove(&step->heap->holes, piece);",
        "if (words < TA_LEAF_WORDS) ta_holes_remove(&step->heap->holes, piece);",
    ),
    Fault(
        "dead-block-taken-for-hole",
        f"{DOMAINS}/large_sweeper.c",
        "if (!is_lone || !ta_is_unmarkable_hole(*run)) {",
        "if (!is_lone || ta_tag(*run) != 0) {",
    ),
    Fault(
        "step-leaves-its-chunk",
        f"{DOMAINS}/large_sweeper.c",
        "while (!starts_leaf(piece) && ",
        "while (",
    ),
    Fault(
        "hole-before-step-lost",
        f"{DOMAINS}/large_sweeper.c",
        "is_lone = start == run && ",
        "is_lone = ",
    ),
    Fault(
        "dead-giant-kept",
        f"{DOMAINS}/reclaim.c",
        "space->kept_words = 0;",
        "",
    ),
    Fault(
        "shed-hole-stays-bump",
        f"{DOMAINS}/reclaim.c",
        "ta_heap_close_bump(&space->heap);",
        "ta_holes_insert(&space->heap.holes, space->heap.bump, space->heap.bump_words);",
    ),
    Fault(
        "yield-gives-lent-slabs",
        f"{DOMAINS}/depot.c",
        "give_back_highest(depot, depot->warm, ta_smaller(wanted_slabs, surplus_slabs(depot)));",
        "give_back_range(depot,\n"
        "(struct range){0, ta_smaller(wanted_slabs, surplus_slabs(depot))});",
    ),
    Fault("tail-never-dissolved", f"{DOMAINS}/space.c", "space->has_lanes = true;", ""),
    Fault("kept-for-good", f"{DOMAINS}/reclaim.c", "space->recent_words = 0;", ""),
    Fault(
        "relisting-drops-earlier-holes",
        "alloc/buckets.c",
        "*tail <= last_kept",
        "*tail <= last_kept / 2",
    ),
    Fault(
        "relisting-leaves-finger",
        "alloc/buckets.c",
        "? NULL : relisting->tail[words];",
        "? NULL : buckets->finger[words];",
    ),
    Fault(
        "rest-joined-across-a-block",
        "alloc/tree.c",
        "ta_words(*hole) == end ?",
        "ta_words(*hole) + TA_LEAF_WORDS / 8 >= end ?",
    ),
    Fault(
        "padding-not-written",
        "alloc/heap.c",
        "make_fragments(cut_bump(heap, words), words);",
        "make_fragments(cut_bump(heap, words), words / 2);",
    ),
    Fault(
        "lane-keeps-small-rest",
        f"{DOMAINS}/lanes.h",
        "rest_words - 1 < words - 1 ||",
        "rest_words == 1 ||",
    ),
    Fault("lane-rest-loses-link", f"{DOMAINS}/lanes.h", "rest[1] = next;", "rest[1] = 0;"),
    Fault(
        "claimed-lane-counted-twice",
        f"{DOMAINS}/lanes.c",
        "heap->free_words -= ta_words(*hole);",
        "",
    ),
    Fault(
        "dissolving-skips-holes",
        f"{DOMAINS}/lanes.c",
        "if (ta_words(*hole) > lane_words) {",
        "if (ta_words(*hole) > 2 * lane_words) {",
    ),
    Fault(
        "refusal-with-room-in-lanes",
        f"{DOMAINS}/local.c",
        "ta_space_mix_all(&local->spaces[kind]);",
        "ta_space_mix_all(&local->spaces[TA_FIXED]);",
    ),
    Fault(
        "guests-of-an-orphan-lost",
        f"{DOMAINS}/world.c",
        "ta_annex_absorb(&local->annex, &other->annex);",
        "",
    ),
    Fault(
        "guest-not-finalised",
        f"{DOMAINS}/annex.c",
        "ta_finalise(guest->block);\n  annex",
        "annex",
    ),
    Fault(
        "spare-of-another-size",
        f"{DOMAINS}/annex.c",
        "ta_annex_free_spares(annex);\n  annex->latest_words = words;",
        "annex->latest_words = words;",
    ),
    Fault(
        "small-guest",
        f"{DOMAINS}/local.c",
        "return words > TA_MOST_MOVABLE_WORDS && local->annex",
        "return words > 0 && local->annex",
    ),
    Fault(
        "reserve-mapped-twice",
        f"{DOMAINS}/annex.c",
        "ta_reserve_free(&annex->depot->reserve);",
        "annex->depot->reserve.start = NULL;",
    ),
    Fault(
        "purge-beyond-a-guest",
        "alloc/pages.c",
        "page_start((uintptr_t)start + getauxval(AT_PAGESZ) - 1)",
        "page_start((uintptr_t)start)",
    ),
    Fault(
        "dead-sample-kept",
        f"{DOMAINS}/local.c",
        "ta_placement_begin_sweep(&local->placement, local->world->dead);",
        "",
    ),
    Fault("sample-of-an-adopted-heap", f"{DOMAINS}/world.c", "other->placement.sample = NULL;", ""),
    Fault(
        "sample-bequeathed",
        f"{DOMAINS}/placement.c",
        "judge_sample(placement);\n  /* A record",
        "(void)judge_sample;\n  /* A record",
    ),
    Fault("bridge-too-long", f"{DOMAINS}/space.c", "GIANT_END_SLABS = 2,", "GIANT_END_SLABS = 0,"),
    Fault(
        "half-a-giant-indexed",
        f"{DOMAINS}/space.c",
        "ta_heap_remove_chunk(heap, slabs.start, TA_SLAB_WORDS);",
        "",
    ),
    Fault("adopted-slabs-not-swept", f"{DOMAINS}/space.c", "space->top = other->top;", "{}"),
    Fault(
        "cut-leaves-no-header",
        f"{DOMAINS}/reclaim.c",
        "ta_heap_add_free(&space->heap, high, (size_t)(end - high));",
        "",
    ),
    Fault(
        "slabs-lost-when-index-fails",
        f"{DOMAINS}/space.c",
        "    ta_depot_bring_back(space->depot, slabs);\n    return false;",
        "return false;",
    ),
    Fault(
        "fixed-space-not-finalised",
        f"{DOMAINS}/local.c",
        "ta_space_finalise_all(&local->spaces[kind]);",
        "ta_space_finalise_all(&local->spaces[TA_MOVABLE]);",
    ),
    Fault("refusal-before-sweeping", f"{DOMAINS}/local.c", "ta_local_sweep(local, SIZE_MAX);", ""),
    Fault(
        "live-slab-purged",
        f"{DOMAINS}/depot.c",
        "purge(depot, (struct range){slab, ta_smaller(end, range.end)});",
        "purge(depot, (struct range){slab, end});",
    ),
    Fault(
        "lent-slab-unmapped",
        f"{DOMAINS}/depot.c",
        "first + TA_UNIT_SLABS, false) == first + TA_UNIT_SLABS;",
        "first + TA_UNIT_SLABS, false) >= first + TA_UNIT_SLABS - 1;",
    ),
    Fault(
        "mapping-lost-without-headroom",
        f"{DOMAINS}/depot.c",
        "ta_arena_unmap(arena, mapping);",
        "",
    ),
    Fault(
        "absent-heap-not-adopted",
        f"{DOMAINS}/world.c",
        "other->cycle != local->cycle &&",
        "other->cycle > local->cycle &&",
    ),
    Fault(
        "adoption-counts-as-allocation",
        f"{DOMAINS}/world.c",
        "local->allocations -= ta_local_blocks(other);",
        "",
    ),
    Fault(
        "adoption-counted-twice",
        f"{DOMAINS}/world.c",
        "add_figures(&world->unsampled, &local->unsampled, -1);",
        "",
    ),
    Fault(
        "graft-loses-maximum",
        "alloc/radix.c",
        "node->largest[slot] = other->largest[slot];",
        "{}",
    ),
    Fault("finger-survives-adoption", "alloc/buckets.c", "buckets->finger[words] = NULL;", ""),
    Fault(
        "infix-not-forwarded",
        f"{DOMAINS}/evacuate.h",
        "fields[0] + offset_words * sizeof(ta_word)",
        "fields[0]",
    ),
    Fault(
        "next-slab-not-noted",
        f"{DOMAINS}/evacuate.c",
        "note_slab(evacuation, space->depot, end);",
        "{}",
    ),
    Fault(
        "previous-slab-not-noted",
        f"{DOMAINS}/evacuate.c",
        "note_slab(evacuation, space->depot, slab->first_header);",
        "",
    ),
    Fault(
        "moved-block-finalised",
        f"{DOMAINS}/evacuate.c",
        "block[0] = ta_header(words, plan->dead, TA_ABSTRACT_TAG);",
        "block[0] = ta_header(words, plan->dead, ta_tag(*copy));",
    ),
    Fault(
        "copy-lacks-last-word",
        f"{DOMAINS}/evacuate.c",
        "memcpy(copy, block, words * sizeof *block);",
        "memcpy(copy, block, (words - 1) * sizeof *block);",
    ),
)

FUZZED_FAULTS = {"freelist": FREELIST_FAULTS, "domains": DOMAINS_FAULTS}

# The program harness's corpus must show each of these: see fuzz/program/faults.bats.
PROGRAM_FAULTS = (
    Fault(
        "last-word-dropped",
        "integration/common/tree/copying.h",
        "ta_copy_pair(block, young, last);",
        "",
    ),
    Fault("infix-as-block", f"{ADAPTER}/promote.c", "tag == Infix_tag || ", ""),
    Fault("shared-copied-twice", f"{ADAPTER}/promote.c", "set_header(young, 0);", ""),
    Fault(
        "white-ahead-of-sweeper",
        f"{ADAPTER}/fresh.h",
        "return (uintptr_t)caml_gc_sweep_hp;",
        "return UINTPTR_MAX;",
    ),
    Fault(
        "marker-drops-a-field",
        "integration/common/tree/marking.h",
        "{block + first, block + words});",
        "{block + first, block + words - 1});",
    ),
    Fault("ring-outlives-marking", f"{ADAPTER}/barrier.c", "  ta_barrier_flush();\n", ""),
    Fault("finaliser-skipped", "alloc/sweep.h", "ta_finalise(block);", ""),
    Fault(
        "block-outside-heap",
        f"{ADAPTER}/lookup.c",
        "if (!TA_MARKER_PREFETCHES)",
        "if ((uintptr_t)address % 512 == 0) return 0; else",
    ),
    Fault(
        "hole-counted-twice",
        "alloc/sweep.c",
        "heap->free_words -= ta_words(header);\n    } else {",
        "} else {",
    ),
    Fault(
        "copy-lacks-a-word",
        f"{ADAPTER5}/copier.c",
        "ta_copy_rest(block, young, words);",
        "ta_copy_rest(block, young, words > 2 ? words - 1 : words);",
    ),
    Fault(
        "infix-offset-lost",
        f"{ADAPTER5}/copier.c",
        "publish(place, (ta_word)(block + 1) + offset_bytes);",
        "publish(place, (ta_word)(block + 1));",
    ),
    Fault(
        "fiber-not-promoted",
        f"{ADAPTER5}/copier.c",
        "unscanned = scan_stack(copier, unscanned, *place);",
        "(void)scan_stack;",
    ),
    Fault(
        "fields-not-mended",
        f"{ADAPTER5}/compact.c",
        "if (present != old)",
        "if (present != old && !ta_depot_has_mapped(&ta_world.depot, (const void *)place))",
    ),
)
