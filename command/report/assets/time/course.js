// The course of one process: its memory and its pauses over time.
"use strict";

/**
 * @typedef {{at_s: number, heap_bytes: Figure, live_bytes: Figure, rss_bytes: Figure}} Sample
 * @typedef {{at_s: number, duration_s: number, phase: string, explicit: boolean,
 *   domain: Figure}} GcEvent
 * @typedef {{pid: number, program: number, start_s: number, end_s: number,
 *   series: Sample[] | null, events: GcEvent[] | null, events_seen: Figure}} Timeline
 */

/** @type {{phase: string, key: PhaseKey, name: string, colour: string}[]} */
const PHASES = [
  { phase: "minor", key: "minor_s", name: "minor", colour: "blue" },
  { phase: "mark", key: "mark_s", name: "mark", colour: "orange" },
  { phase: "sweep", key: "sweep_s", name: "sweep", colour: "green" },
  { phase: "compact", key: "compact_s", name: "compaction", colour: "red" },
  { phase: "finalise", key: "finalise_s", name: "finalisers", colour: "purple" },
  { phase: "other", key: "other_gc_s", name: "other GC", colour: "grey" },
];

/** @type {{key: "rss_bytes" | "heap_bytes" | "live_bytes", name: string, colour: string}[]} */
const MEMORY = [
  { key: "rss_bytes", name: "RSS", colour: "purple" },
  { key: "heap_bytes", name: "major heap", colour: "blue" },
  { key: "live_bytes", name: "live data", colour: "green" },
];

/** @param {Timeline} timeline @returns {Axis} */
function timeAxis({ start_s: start, end_s: end }) {
  return { label: "Time since the process started", format: formatSeconds, max: end - start };
}

/**
 * Turns a time of the report, which counts from the start of the command, into the time since this
 * process started. In a build the two can be far apart.
 * @param {Timeline | undefined} timeline @param {Figure} seconds
 */
function age(timeline, seconds) {
  return known(seconds) ? Math.max(0, seconds - (timeline ? timeline.start_s : 0)) : NaN;
}

/** @param {Timeline | undefined} timeline */
function memorySection(timeline) {
  const samples = (timeline && timeline.series) || [];
  if (!timeline || samples.length === 0)
    return section("memory", "Memory over time", note("No samples were kept for this program."));
  return section("memory", "Memory over time", chart({
    x: timeAxis(timeline),
    y: { label: "Memory", format: formatBytes },
    height: 280,
    series: MEMORY.map(({ key, name, colour }) => ({ name, colour, kind: "line",
      points: samples.filter((sample) => known(sample[key])).map((sample) => ({
        x: age(timeline, sample.at_s), y: sample[key] || 0,
        tip: [`At ${formatSeconds(age(timeline, sample.at_s))}`,
          ...MEMORY.map((each) => `${each.name}: ${formatBytes(sample[each.key])}`)] })) })),
  }), samples.some((sample) => known(sample.live_bytes)) ? null
    : note("Live data is unknown until a major cycle ends."));
}

/** @param {Timeline} timeline @param {GcEvent[]} events */
function eventsChart(timeline, events) {
  const hasDomains = events.some((event) => event.domain);
  const thinned = known(timeline.events_seen) && timeline.events_seen > events.length;
  return html("div", {}, chart({
    x: timeAxis(timeline),
    y: { label: "Length of each piece of GC work", format: formatSeconds, log: true },
    series: PHASES.map(({ phase, name, colour }) => ({ name, colour, kind: "dots",
      radius: events.length > 600 && phase !== "compact" ? 1.6 : 3,
      points: events.filter((event) => event.phase === phase).map((event) => ({
        x: age(timeline, event.at_s), y: event.duration_s,
        tip: [`${name}${event.explicit ? ", explicit" : ""}: ${formatSeconds(event.duration_s)}`,
          `at ${formatSeconds(age(timeline, event.at_s))}`,
          ...hasDomains ? [`domain ${event.domain}`] : []] })) })),
  }), thinned ? note(`${formatCount(events.length)} of ${formatCount(timeline.events_seen)} are ` +
    "shown: the longest of each stretch of the run.") : null);
}

/** @param {Program} program @param {Timeline | undefined} timeline */
function pausesSection(program, timeline) {
  const events = (timeline && timeline.events) || [], histogram = program.pause_histogram || [];
  if (program.pauses === 0) return section("pauses", "Pauses", note("The program never paused."));
  return section("pauses", "Pauses",
    html("p", {}, `Pauses: ${formatCount(program.pauses)}. ` +
      `Median ${formatSeconds(program.median_pause_s)}, ` +
      `99th percentile ${formatSeconds(program.p99_pause_s)}, ` +
      `longest ${formatSeconds(program.max_pause_s)}.`),
    timeline && events.length > 0 ? eventsChart(timeline, events) : null,
    histogram.length === 0 ? null : chart({
      x: { label: "Length of pause", format: formatSeconds, log: true },
      y: { label: "Pauses", format: (count) => Number.isInteger(count) ? formatCount(count) : "" },
      height: 180,
      series: [{ name: "pauses", colour: "blue", kind: "bars", points: histogram.map((bin) => ({
        x: bin.from_s || bin.to_s / 2, until: bin.to_s, y: bin.count,
        tip: [`${formatSeconds(bin.from_s)} to ${formatSeconds(bin.to_s)}`,
          `pauses: ${formatCount(bin.count)}`] })) }],
    }));
}
