// Free space: the sizes of the holes, and the map of the heap.
"use strict";

/**
 * @typedef {{from_bytes: number, to_bytes: number, count: number, bytes: number}} HoleClass
 * @typedef {{at_s: Figure, heap_bytes: Figure, free_bytes: Figure, count: Figure,
 *   largest_bytes: Figure, walked_share: Figure, by_size: HoleClass[] | null}} Holes
 * @typedef {{cell_bytes: number, free_percent: Figure[], holes: Figure[] | null,
 *   chunk_starts: number[] | null}} HeapMap
 */

// The smaller the holes, the less use they are, and the hotter their colour.
const HOLE_KINDS = [
  { below: 256, colour: "red", name: "holes under 256 B" },
  { below: 4096, colour: "orange", name: "under 4 KiB" },
  { below: 65536, colour: "yellow", name: "under 64 KiB" },
  { below: Infinity, colour: "empty", name: "larger" },
];

/** @param {number} bytes */
function holeKind(bytes) {
  return HOLE_KINDS.find(({ below }) => bytes < below) || HOLE_KINDS[HOLE_KINDS.length - 1];
}

/**
 * The mean size of a cell's holes, as far as they lie in it.
 * @param {HeapMap} map @param {number} i
 */
function meanHoleBytes(map, i) {
  const holes = map.holes && map.holes[i], percent = map.free_percent[i] || 0;
  // The size of a hole that begins in an earlier cell, or fills this one, is unknown: call it large.
  if (!holes || (holes === 1 && percent === 100)) return Infinity;
  return map.cell_bytes * percent / 100 / holes;
}

/** @param {HeapMap} map @param {number} i */
function describeCell(map, i) {
  const percent = map.free_percent[i], holes = map.holes && map.holes[i];
  const place = `${formatBytes(map.cell_bytes)} at ${formatBytes(i * map.cell_bytes)}`;
  if (!known(percent)) return [place, "not visited"];
  const mean = meanHoleBytes(map, i);
  return [place, `${percent}% free`].concat(percent > 0 && known(mean)
    ? [`holes: ${formatCount(holes)}, of ${formatBytes(Math.round(mean))} on average`] : []);
}

/**
 * Each cell is a gauge: what is in use fills it from below, and the rest has its holes' colour.
 * @param {HeapMap} map @param {number} width
 */
function drawMap(map, width) {
  const cells = map.free_percent.length, left = 64, room = width - left;
  const wanted = Math.min(32, Math.max(5, Math.sqrt(room * 300 / cells)));
  const columns = 2 ** Math.max(0, Math.round(Math.log2(room / wanted)));
  const across = room / columns, down = Math.round(Math.max(8, wanted));
  const rows = Math.ceil(cells / columns), gap = across >= 8 ? 1 : 0;
  /** @type {Record<string, string>} One path for each colour. */
  const paths = {};
  /** @param {string} colour @param {number} i @param {number} from @param {number} to */
  const paint = (colour, i, from, to, wide = across - gap) => {
    if (to <= from) return;
    const x = left + (i % columns) * across, y = Math.floor(i / columns) * down + from * (down - 1);
    paths[colour] = `${paths[colour] || ""}M${x},${y}h${wide}v${(to - from) * (down - 1)}h${-wide}z`;
  };
  // A partial walk skips the end of a chunk. Those cells repeat the last visited one, faded.
  let last = -1;
  map.free_percent.forEach((percent, i) => {
    if (known(percent)) last = i;
    if (last < 0) return;
    const free = (map.free_percent[last] || 0) / 100, mark = last === i ? "" : " faded";
    paint(holeKind(meanHoleBytes(map, last)).colour + mark, i, 0, free);
    paint(`used${mark}`, i, free, 1);
  });
  for (const i of map.chunk_starts || []) paint("ink", i, 0, 1, 2);
  const drawing = svg("svg", { width, height: rows * down + 4, role: "img",
    "aria-label": "Map of the heap", "shape-rendering": "crispEdges" },
  ...Object.entries(paths).map(([key, d]) => {
    const [colour, faded] = key.split(" ");
    return svg("path", { d, fill: `var(--${colour})`, opacity: faded ? 0.55 : 1 });
  }));
  for (let row = 0; row < rows; row += 2 ** Math.ceil(Math.log2(32 / down)))
    drawing.append(svg("text", { x: left - 6, y: row * down + 10, "text-anchor": "end" },
      formatBytes(row * columns * map.cell_bytes)));
  onHover(drawing, (x, y) => {
    const i = Math.floor(y / down) * columns + Math.floor((x - left) / across);
    return x >= left && i >= 0 && i < cells ? describeCell(map, i) : [];
  });
  return drawing;
}

/** @param {Program} program @param {Timeline | undefined} timeline */
function mapSection({ heap_map: map, holes }, timeline) {
  if (!map || map.free_percent.length === 0) return null;
  const keys = [{ name: "in use", colour: "used" },
    ...HOLE_KINDS.map(({ name, colour }, i) => ({ name: i ? name : `free, in ${name}`, colour }))];
  if (map.chunk_starts && map.chunk_starts.length) keys.push({ name: "start of a chunk", colour: "ink" });
  return section("map", "Map of the heap",
    note(`The heap at ${formatSeconds(age(timeline, holes && holes.at_s))}, in address order, ` +
      `${formatBytes(map.cell_bytes)} to a cell. Red and orange are fragmentation: free space ` +
      "that only small blocks can use."),
    html("figure", {}, responsive((width) => drawMap(map, width)), legend(keys)),
    map.free_percent.every(known) ? null : note("Faded cells were not visited, to keep the cost " +
      "low. They repeat the last cell that was."));
}

/** @param {Program} program @param {Timeline | undefined} timeline */
function holesSection({ holes }, timeline) {
  if (!holes) return section("holes", "Free space", note("The heap was not walked in this run."));
  const classes = (known(holes.count) && holes.by_size) || [];
  const estimated = known(holes.walked_share) && holes.walked_share < 1;
  return section("holes", "Free space",
    html("p", {}, `At ${formatSeconds(age(timeline, holes.at_s))}, ` +
      `${formatBytes(holes.free_bytes)} of a heap of ${formatBytes(holes.heap_bytes)} is free` +
      (known(holes.count) ? `. Holes: ${formatCount(holes.count)}. ` +
        `The largest${estimated ? " seen" : ""}: ${formatBytes(holes.largest_bytes)}.`
        : ", in the pools' free slots.")),
    estimated ? note(`Estimated from a walk of ${formatShare(holes.walked_share)} of the heap.`) : null,
    classes.length === 0 ? null : chart({
      x: { label: "Size of hole", format: formatBytes, log: true },
      y: { label: "Free space", format: formatBytes },
      height: 200,
      series: [{ name: "holes", colour: "blue", kind: "bars", points: classes.map((each) => ({
        x: each.from_bytes, until: each.to_bytes, y: each.bytes,
        tip: [`${formatBytes(each.from_bytes)} to ${formatBytes(each.to_bytes)}`,
          `holes: ${formatCount(each.count)}`, `in all: ${formatBytes(each.bytes)}`] })) }],
    }));
}
