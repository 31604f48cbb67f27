// The page of `treealloc tune`: time against memory, and the settings behind each point.
"use strict";

/**
 * @typedef {object} Candidate
 * @property {{allocator: string, minor_heap_words: number, space_overhead: number}} settings
 * @property {string} prefix
 * @property {string | null} rejected
 * @property {number[]} times_s
 * @property {Figure} time_s
 * @property {Figure} peak_rss_bytes
 * @property {Figure} gc_s
 * @property {Figure} max_pause_s
 * @property {string} time
 * @property {string} memory
 *
 * @typedef {object} Result
 * @property {string[]} command
 * @property {string} ending
 * @property {string} clock
 * @property {number} runs
 * @property {string[]} notes
 * @property {string} conclusion
 * @property {Candidate | null} baseline
 * @property {Candidate[]} best
 * @property {Candidate[]} candidates
 */

const result = /** @type {Result} */ (pageData());
const clock = result.clock === "cpu" ? "CPU time" : "Wall time";

/** @param {Figure} value @param {Figure} base @param {string} verdict */
function change(value, base, verdict) {
  if (verdict === "same" || !known(value) || !known(base)) return "~";
  return `${value > base ? "+" : "−"}${formatShare(Math.abs(value / base - 1))}`;
}

/** @param {Candidate} candidate @returns {Point} */
function pointOf({ prefix, time_s: time, peak_rss_bytes: memory, times_s: times }) {
  return {
    x: memory || 0,
    y: time || 0,
    tip: [prefix || "as it is", `${formatSeconds(time)}, ${formatBytes(memory)}`,
      times.length === 1 ? "one run" : `median of ${times.length} runs`],
  };
}

/**
 * The points of the line of best trade-offs. The baseline is one of them, unless some setting is
 * better in time or memory and no worse in the other.
 * @param {Candidate} baseline
 */
function front(baseline) {
  const isBeaten = result.best.some((each) => each.time !== "worse" && each.memory !== "worse");
  const members = isBeaten || result.best.length === 0 ? result.best : [baseline, ...result.best];
  return members.map(pointOf).sort((a, b) => a.x - b.x);
}

/** @param {Candidate} baseline */
function plot(baseline) {
  const shown = new Set([baseline, ...result.best].map((each) => each.prefix));
  const others = result.candidates.filter((each) => !each.rejected && !shown.has(each.prefix));
  const sizes = [baseline, ...result.best, ...others].map((each) => pointOf(each).x);
  return chart({
    x: { label: "Peak RSS", format: formatBytes, log: Math.max(...sizes) > 4 * Math.min(...sizes) },
    y: { label: clock, format: formatSeconds },
    height: 360,
    series: [
      { name: "others", colour: "grey", kind: "dots", radius: 3.5, points: others.map(pointOf) },
      { name: "best", colour: "blue", kind: "line", radius: 5, points: front(baseline) },
      { name: "as it is", colour: "orange", kind: "dots", radius: 6,
        points: [pointOf(baseline)] },
    ],
  });
}

/** @param {Candidate} baseline */
function bestTable(baseline) {
  return table(["Put before the program", `>${clock}`, ">Change", ">Peak RSS", ">Change"],
    [baseline, ...result.best].map((each) => [
      each === baseline ? "as it is" : html("code", { class: "setting" }, each.prefix),
      formatSeconds(each.time_s),
      each === baseline ? "" : change(each.time_s, baseline.time_s, each.time),
      formatBytes(each.peak_rss_bytes),
      each === baseline ? "" : change(each.peak_rss_bytes, baseline.peak_rss_bytes, each.memory),
    ]));
}

function fullTable() {
  const byTime = [...result.candidates].sort((a, b) => (a.time_s || 1e9) - (b.time_s || 1e9));
  return table(["Allocator", ">Minor heap", ">space_overhead", ">Runs", `>${clock}`, ">In the GC",
    ">Longest pause", ">Peak RSS", ""], byTime.map((each) => [
    each.settings.allocator,
    formatBytes(8 * each.settings.minor_heap_words),
    String(each.settings.space_overhead),
    String(each.times_s.length),
    formatSeconds(each.time_s),
    formatSeconds(each.gc_s),
    formatSeconds(each.max_pause_s),
    formatBytes(each.peak_rss_bytes),
    (each.rejected || "").replace(/_/g, " ") || (each.prefix ? "" : "as it is"),
  ]));
}

document.title = `treealloc tune: ${result.command[0]}`;
select("main").append(
  html("h1", {}, "treealloc tune"),
  html("code", { class: "command" }, formatCommand(result.command)),
  note(result.ending === "complete" ? `${result.runs} runs.`
    : `Results so far (${result.ending.replace(/_/g, " ")} after ${result.runs} runs).`),
  ...result.notes.map((sentence) => html("p", { class: "card" }, sentence)));
if (result.baseline) select("main").append(
  section("best", "The best trade-offs", bestTable(result.baseline), note(result.best.length > 0
    ? "Figures are medians. ~ is a difference that cannot be told from noise."
    : "No setting has proved faster or smaller by more than the noise."), note(result.conclusion)),
  section("plot", "Time against memory", plot(result.baseline), note("Lower and further left is better.")),
  section("candidates", "Every setting tried", fullTable()));
