#include "alloc/radix.h"

#include "alloc/keys.h"

#include <errno.h>
#include <string.h>

static const uintptr_t leaf_bytes = TA_LEAF_BYTES;

static bool spans(const struct ta_node *node, uintptr_t address) {
  return (address ^ node->base) >> node->shift < TA_FANOUT;
}

static struct ta_node *make_node(const struct ta_radix *radix, uintptr_t address, unsigned shift) {
  const int saved_errno = errno; /* malloc may change it even when it succeeds */
  struct ta_node *node = radix->source.allocate(1, sizeof *node);
  errno = saved_errno;
  if (node != NULL) {
    node->shift = (uint8_t)shift;
    node->base = address & -((uintptr_t)TA_FANOUT << shift);
  }
  return node;
}

static void free_node(const struct ta_radix *radix, struct ta_node *node) {
  const int saved_errno = errno;
  radix->source.deallocate(node);
  errno = saved_errno;
}

static void attach(struct ta_node *parent, struct ta_node *child) {
  child->parent = parent;
  child->slot = (uint8_t)ta_node_slot(parent, child->base);
  parent->child[child->slot] = child;
  parent->users++;
}

static bool raise_root(struct ta_radix *radix) {
  struct ta_node *old = radix->root;
  struct ta_node *root = make_node(radix, old->base, old->shift + (unsigned)TA_FANOUT_LOG);
  if (root == NULL)
    return false;
  attach(root, old);
  root->largest[old->slot] = ta_keys_max(old->largest);
  for (size_t words = 0; words < TA_LARGE_WORDS; words++)
    root->small[words] = (uint16_t)((old->small[words] != 0) << old->slot);
  radix->root = root;
  return true;
}

/* Frees `node` and its ancestors as far as they are unused. */
static void prune(struct ta_radix *radix, struct ta_node *node) {
  while (node->users == 0) {
    struct ta_node *parent = node->parent;
    const unsigned slot = node->slot;
    free_node(radix, node);
    if (parent == NULL) {
      radix->root = radix->recent = NULL;
      return;
    }
    parent->child[slot] = NULL;
    parent->users--;
    node = parent;
  }
  while (!ta_node_is_leaf(node))
    node = ta_radix_next(node);
  radix->recent = node;
}

static bool cover_leaf(struct ta_radix *radix, uintptr_t address) {
  if (radix->root == NULL && (radix->root = make_node(radix, address, TA_GRANULE_LOG)) == NULL)
    return false;
  while (!spans(radix->root, address))
    if (!raise_root(radix))
      return false;
  struct ta_node *node = radix->root;
  while (!ta_node_is_leaf(node)) {
    struct ta_node *child = node->child[ta_node_slot(node, address)];
    if (child == NULL) {
      child = make_node(radix, address, node->shift - (unsigned)TA_FANOUT_LOG);
      if (child == NULL) {
        prune(radix, node);
        return false;
      }
      attach(node, child);
    }
    node = child;
  }
  node->users++;
  radix->recent = node;
  return true;
}

static void uncover_leaves(struct ta_radix *radix, uintptr_t first, uintptr_t end) {
  for (uintptr_t address = first; address < end; address += leaf_bytes) {
    struct ta_node *leaf = ta_radix_leaf(radix, (const ta_word *)address);
    leaf->users--;
    prune(radix, leaf);
  }
}

bool ta_radix_cover(struct ta_radix *radix, const ta_word *start, const ta_word *end) {
  const uintptr_t first = (uintptr_t)start & -leaf_bytes;
  for (uintptr_t address = first; address < (uintptr_t)end; address += leaf_bytes) {
    if (!cover_leaf(radix, address)) {
      uncover_leaves(radix, first, address);
      return false;
    }
  }
  return true;
}

void ta_radix_uncover(struct ta_radix *radix, const ta_word *start, const ta_word *end) {
  uncover_leaves(radix, (uintptr_t)start & -leaf_bytes, (uintptr_t)end);
}

void ta_radix_clear(struct ta_radix *radix) {
  radix->known_words = 0;
  for (struct ta_node *node = radix->root; node != NULL; node = ta_radix_next(node)) {
    memset(node->largest, 0, sizeof node->largest);
    memset(node->small, 0, sizeof node->small);
    node->landmarks = 0;
    if (ta_node_is_leaf(node))
      memset(node->first, 0, sizeof node->first);
  }
}

bool ta_radix_align(struct ta_radix *radix, struct ta_radix *other) {
  if (radix->root == NULL || other->root == NULL)
    return true;
  while (radix->root->shift != other->root->shift || radix->root->base != other->root->base)
    if (!raise_root(radix->root->shift <= other->root->shift ? radix : other))
      return false;
  return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than the tree is high */
static void merge(const struct ta_radix *radix, struct ta_node *node, struct ta_node *other) {
  for (unsigned slot = 0; slot < TA_FANOUT; slot++) {
    if (other->child[slot] == NULL)
      continue;
    if (node->child[slot] == NULL)
      attach(node, other->child[slot]);
    else
      merge(radix, node->child[slot], other->child[slot]);
    if (node->largest[slot] < other->largest[slot])
      node->largest[slot] = other->largest[slot];
  }
  for (size_t words = 0; words < TA_LARGE_WORDS; words++)
    node->small[words] |= other->small[words];
  free_node(radix, other);
}

void ta_radix_absorb(struct ta_radix *radix, struct ta_radix *other) {
  if (radix->root == NULL)
    *radix = *other;
  else if (other->root != NULL)
    merge(radix, radix->root, other->root);
  other->root = other->recent = NULL;
  radix->known_words = other->known_words = 0;
}

struct ta_node *ta_radix_leaf_from(const struct ta_radix *radix, uintptr_t address) {
  struct ta_node *node = radix->root;
  if (node == NULL || (address > node->base && !spans(node, address)))
    return NULL;
  unsigned slot = address > node->base ? ta_node_slot(node, address) : 0;
  while (node != NULL && !ta_node_is_leaf(node)) {
    if (slot == TA_FANOUT) {
      slot = node->slot + 1U;
      node = node->parent;
    } else if (node->child[slot] == NULL) {
      slot++;
    } else {
      node = node->child[slot];
      slot = address > node->base ? ta_node_slot(node, address) : 0;
    }
  }
  return node;
}

struct ta_node *ta_radix_next(const struct ta_node *node) {
  unsigned slot = ta_node_is_leaf(node) ? TA_FANOUT : 0;
  while (node != NULL) {
    for (; slot < TA_FANOUT; slot++)
      if (node->child[slot] != NULL)
        return node->child[slot];
    slot = node->slot + 1U;
    node = node->parent;
  }
  return NULL;
}
