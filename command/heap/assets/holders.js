// The page of `treealloc heap`.
"use strict";

/**
 * @typedef {Place & {caller: string | null, via: string | null, kept_by: string | null,
 *   live_bytes: number, off_heap_bytes: number}} Site
 * @typedef {{name: string, retained_bytes: number, off_heap_bytes: number, blocks: number,
 *   file: string | null, line: Figure, path: string[] | null,
 *   largest_group: {what: string, blocks: number, bytes: number} | null,
 *   allocated_by: {function: string, bytes: number}[]}} Root
 * @typedef {{at_s: number, bytes: number, sites: {function: string, bytes: number}[]}} Moment
 * @typedef {{name?: string, function?: string, grown_bytes: number}} Change
 * @typedef {{since_s: number, roots: Change[], sites: Change[]}} Growth
 * @typedef {{command: string[], moment: string, notes: string[], pid: number, ocaml: string,
 *   at_s: number, live_bytes: number, off_heap_bytes: number, live_blocks: number,
 *   rss_bytes: number, rss?: Record<string, number>, snapshots: number, longest_pause_s: number,
 *   roots: Root[], sites: Site[], stacks: Stack[], frames: Place[], timeline: Moment[],
 *   undeclared: (Place & {identifier: string, blocks: number})[], growth?: Growth}} HeapReport
 */

const MOST_ROWS = 30, DETAILED_ROOTS = 5;
const SITE_COLOURS = ["orange", "blue", "green", "red", "purple", "yellow"];
const RSS_PARTS = [
  { key: "live_bytes", name: "live data in the heap", colour: "green" },
  { key: "off_heap_bytes", name: "live outside it: bigarrays, fibers, what custom blocks declare",
    colour: "blue" },
  { key: "free_bytes", name: "garbage and free space, with the minor heap", colour: "yellow" },
  { key: "file_bytes", name: "code and mapped files", colour: "grey" },
  { key: "unexplained_bytes", name: "unexplained: C's malloc, stacks, the runtime's tables", colour: "red" },
];

/** @param {number} bytes */
function formatChange(bytes) {
  return `${bytes < 0 ? "−" : "+"}${formatBytes(Math.abs(bytes))}`;
}

/** @param {{file: string | null, line: Figure}} place */
function formatLine({ file, line }) {
  return known(line) ? `${file}:${line}` : "";
}

/**
 * The first of `items`, and those after it that have a thousandth of the whole or more.
 * @template T
 * @param {T[]} items @param {(item: T) => number} bytesOf @param {number} whole
 */
function notable(items, bytesOf, whole) {
  return items.slice(0, MOST_ROWS).filter((item, i) => i === 0 || bytesOf(item) >= whole / 1000);
}

/** @param {string | null | undefined} text */
function code(text) {
  return html("code", {}, text || "");
}

/** @param {HeapReport} report @param {Record<string, number>} rss */
function rssSection(report, rss) {
  const rows = RSS_PARTS.map(({ key, name, colour }) => rss[key] < 0
    ? ["live, but not resident: never touched, or swapped out", formatChange(rss[key]), ""]
    : [html("span", {}, swatch(colour), name), formatBytes(rss[key]),
      formatShare(rss[key] / report.rss_bytes)]);
  return section("rss", "Resident memory",
    html("div", { class: "stack" }, ...RSS_PARTS.map(({ key, colour }) =>
      html("i", { style: `flex: ${Math.max(0, rss[key])}; background: var(--${colour})` }))),
    table(["Part", ">Size", ">Share"], rows),
    ...report.undeclared.slice(0, DETAILED_ROOTS).map((each) => note(
      `About ${formatCount(each.blocks)} custom blocks "${each.identifier}" from ${each.function} ` +
      "have a finaliser and declare no memory. What they hold is unexplained.")));
}

/** @param {Root} root @param {number} whole */
function rootCard(root, whole) {
  const group = root.largest_group;
  return html("div", { class: "card" },
    html("h3", {}, code(root.name), ` keeps ${formatBytes(root.retained_bytes)} ` +
      `(${formatShare(root.retained_bytes / whole)})`),
    known(root.line) ? note(formatLine(root)) : null,
    root.allocated_by.length === 0 ? null : html("p", {}, "Allocated by " + root.allocated_by
      .map((each) => `${each.function} (${formatBytes(each.bytes)})`).join(", ") + "."),
    group === null ? null : html("p", {}, `Its largest group is ${formatCount(group.blocks)} × ` +
      `${group.what}, ${formatBytes(group.bytes)}. A shortest path to it:`),
    html("ol", {}, ...(root.path || []).map((step) => html("li", {}, code(step)))));
}

/** @param {HeapReport} report @param {number} whole */
function rootsSection({ roots }, whole) {
  const large = roots.filter((root, i) =>
    i === 0 || (i < DETAILED_ROOTS && root.retained_bytes > whole / 50));
  return section("roots", "What keeps the live data", ...large.map((root) => rootCard(root, whole)),
    table(["Root", ">Retained", ">Share", ">Off the heap", ">Blocks"],
      notable(roots, (root) => root.retained_bytes, whole).map((root) => [
        code(root.name), formatBytes(root.retained_bytes), formatShare(root.retained_bytes / whole),
        formatBytes(root.off_heap_bytes), formatCount(root.blocks)])));
}

/** @param {HeapReport} report @param {number} whole */
function sitesSection({ sites }, whole) {
  return section("sites", "Who allocated it", table(
    ["Function", "Line", "Caller", "Kept by", ">In the heap", ">Off it"],
    notable(sites, (site) => site.live_bytes + site.off_heap_bytes, whole).map((site) => [
      code(site.function), formatLine(site), code(site.caller),
      code(site.kept_by), formatBytes(site.live_bytes), formatBytes(site.off_heap_bytes)])));
}

/** @param {HeapReport} report @param {number} whole */
function timelineSection({ timeline }, whole) {
  /** @type {Map<string, number>} */
  const peaks = new Map();
  for (const { sites } of timeline)
    for (const { function: name, bytes } of sites)
      peaks.set(name, Math.max(peaks.get(name) || 0, bytes));
  const names = notable([...peaks].sort((a, b) => b[1] - a[1]), (peak) => peak[1], whole)
    .slice(0, SITE_COLOURS.length).map(([name]) => name);
  /**
   * @param {string} name @param {string} colour @param {(moment: Moment) => number} bytesAt
   * @returns {Series}
   */
  const line = (name, colour, bytesAt) =>
    ({ name, colour, kind: "line",
      points: timeline.map((moment) => ({ x: moment.at_s, y: bytesAt(moment) })) });
  return section("timeline", "Live data over time", chart({
    x: { label: "Time since the process started", format: formatSeconds },
    y: { label: "Live data", format: formatBytes },
    height: 280,
    series: [line("all", "grey", (moment) => moment.bytes),
      ...names.map((name, i) => line(name, SITE_COLOURS[i], (moment) =>
        moment.sites.reduce((sum, site) => sum + (site.function === name ? site.bytes : 0), 0)))],
  }), note("One point for each major cycle and for the snapshot, by the function that allocated."));
}

/** @param {HeapReport} report @param {Growth} growth */
function growthSection(report, growth) {
  /** @param {Change[]} changes */
  const rows = (changes) => changes.slice(0, DETAILED_ROOTS).map((change) =>
    [code(change.name || change.function), formatChange(change.grown_bytes)]);
  return section("growth",
    `What grew in the ${formatSeconds(report.at_s - growth.since_s)} since the last snapshot`,
    table(["Kept by", ">Change"], rows(growth.roots)),
    table(["Allocated by", ">Change"], rows(growth.sites)));
}

/** @param {HeapReport} report */
function showHeap(report) {
  const whole = report.live_bytes + report.off_heap_bytes;
  document.title = `treealloc heap: ${formatCommand(report.command)}`;
  fill(select("main"), {}, [html("h1", {}, "treealloc heap"),
    html("code", { class: "command" }, formatCommand(report.command)), ...report.notes.map(note)]);
  if (!report.rss) return;
  fill(select("main"), {}, [
    tiles([
      ["Live data", formatBytes(report.live_bytes), `${formatCount(report.live_blocks)} blocks`],
      ["Off the heap", formatBytes(report.off_heap_bytes), "owned by live blocks"],
      ["Resident", formatBytes(report.rss_bytes), `pid ${report.pid}, OCaml ${report.ocaml}`],
      [report.moment === "peak" ? "Most was live after" : "Taken after", formatSeconds(report.at_s),
        `snapshots: ${report.snapshots}; longest stop ${formatSeconds(report.longest_pause_s)}`],
    ]),
    report.growth ? growthSection(report, report.growth) : null,
    rootsSection(report, whole), timelineSection(report, whole),
    section("flames", "Flame graph", flameGraph(report.stacks, report.frames),
      note("Callers are above. Click a bar to widen it, and the top one to go back.")),
    sitesSection(report, whole), rssSection(report, report.rss)]);
}

showHeap(/** @type {HeapReport} */ (pageData()));
