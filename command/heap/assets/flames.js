// A flame graph of live data. Each bar is a function, as wide as what it and its callees allocated,
// under its caller. A click on a bar gives it the whole width.
"use strict";

/**
 * @typedef {{function: string, file: string | null, line: Figure}} Place
 * @typedef {{frames: number[], kept_by: string | null, live_bytes: number,
 *   off_heap_bytes: number}} Stack
 * @typedef {{name: string, bytes: number, parent: Flame | null, children: Map<string, Flame>}} Flame
 */

const FLAME_HEIGHT = 20, LETTER_WIDTH = 7;

/** @param {Stack[]} stacks @param {Place[]} frames @returns {Flame} */
function growFlames(stacks, frames) {
  /** @type {Flame} */
  const top = { name: "all live data", bytes: 0, parent: null, children: new Map() };
  for (const stack of stacks) {
    const bytes = stack.live_bytes + stack.off_heap_bytes;
    let flame = top;
    top.bytes += bytes;
    for (const number of [...stack.frames].reverse()) {
      const name = frames[number].function;
      if (name === flame.name) continue;
      const child = flame.children.get(name) || { name, bytes: 0, parent: flame, children: new Map() };
      flame.children.set(name, child);
      child.bytes += bytes;
      flame = child;
    }
  }
  return top;
}

/**
 * The bars that are a pixel wide or more, when `focus` and its callers have the whole width.
 * @param {Flame} focus @param {number} width
 */
function layOutFlames(focus, width) {
  /** @type {{flame: Flame, left: number, width: number, depth: number}[]} */
  const bars = [];
  const callers = [];
  for (let flame = focus.parent; flame !== null; flame = flame.parent) callers.unshift(flame);
  callers.forEach((flame, depth) => bars.push({ flame, left: 0, width, depth }));
  /** @param {Flame} flame @param {number} left @param {number} depth */
  const place = (flame, left, depth) => {
    if (width * flame.bytes < focus.bytes) return;
    bars.push({ flame, left, width: width * flame.bytes / focus.bytes, depth });
    for (const child of [...flame.children.values()].sort((a, b) => b.bytes - a.bytes)) {
      place(child, left, depth + 1);
      left += width * child.bytes / focus.bytes;
    }
  };
  place(focus, 0, callers.length);
  return bars;
}

/** @param {Flame} focus @param {number} whole @param {number} width @param {(flame: Flame) => void} choose */
function drawFlames(focus, whole, width, choose) {
  const bars = layOutFlames(focus, width);
  const height = FLAME_HEIGHT * (1 + bars.reduce((most, bar) => Math.max(most, bar.depth), 0));
  const drawing = svg("svg", { width, height, role: "img", "aria-label": "Flame graph of live data" });
  for (const { flame, left, width: barWidth, depth } of bars) {
    const letters = Math.floor((barWidth - 6) / LETTER_WIDTH), y = depth * FLAME_HEIGHT;
    const label = flame.name.length <= letters ? flame.name : `…${flame.name.slice(1 - letters)}`;
    const colour = flame.parent === null || /^(Stdlib|Camlinternal)/.test(flame.name) ? "grey" : "orange";
    const bar = svg("g", { class: "flame", "data-name": flame.name, style: "cursor: pointer" },
      svg("rect", { x: left, y, width: Math.max(barWidth - 1, 0.5), height: FLAME_HEIGHT - 1,
        fill: `var(--${colour})`, "fill-opacity": 0.45 }),
      letters < 3 ? null : svg("text", { x: left + 3, y: y + 14, style: "fill: var(--ink)" }, label));
    bar.onclick = () => choose(flame);
    drawing.append(bar);
  }
  onHover(drawing, (x, y) => bars
    .filter((bar) => bar.depth === Math.floor(y / FLAME_HEIGHT) && x >= bar.left && x < bar.left + bar.width)
    .flatMap(({ flame }) =>
      [flame.name, `${formatBytes(flame.bytes)}, ${formatShare(flame.bytes / whole)}`]));
  return drawing;
}

/** @param {Stack[]} stacks @param {Place[]} frames */
function flameGraph(stacks, frames) {
  const top = growFlames(stacks, frames), holder = html("figure", {});
  /** @param {Flame} focus */
  const show = (focus) =>
    holder.replaceChildren(responsive((width) => drawFlames(focus, top.bytes, width, show)));
  if (top.bytes > 0) show(top);
  return holder;
}
