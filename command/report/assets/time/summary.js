// The page of `treealloc time`: the totals, and then the details of the program that is picked.
"use strict";

/**
 * @typedef {"minor_s" | "mark_s" | "sweep_s" | "compact_s" | "finalise_s" | "other_gc_s"} PhaseKey
 * @typedef {Record<PhaseKey | "gc_s" | "minor_collections" | "pauses" | "max_pause_s" |
 *   "minor_words" | "promoted_words" | "lost_event_words", Figure>} Work
 * @typedef {Work & Record<"processes" | "cpu_s" | "gc_share" | "explicit_s" | "major_cycles" |
 *   "compactions" | "median_pause_s" | "p99_pause_s" | "allocated_words" | "peak_heap_bytes" |
 *   "peak_live_bytes" | "peak_rss_bytes", Figure>} Figures
 * @typedef {{function: string, caller: string | null, file: string | null, line: Figure,
 *   words: Figure, share: Figure, major_words: Figure}} Allocator
 * @typedef {{function: string | null, through: string | null, c_function: string | null,
 *   file: string | null, line: Figure, share: Figure}} Culprit
 * @typedef {{cause: string, major_cycles: Figure, minor_collections: Figure, gc_s: Figure,
 *   culprits: Culprit[]}} Cause
 * @typedef {Record<"peak_bytes" | "held_bytes" | "taken_bytes", Figure>} Holding
 * @typedef {Figures & {name: string, path: string, ocaml: string, backend: string,
 *   settings: {allocator: string, minor_heap_words: Figure, space_overhead: Figure} | null,
 *   pause_histogram: {from_s: number, to_s: number, count: number}[] | null,
 *   holes: Holes | null, heap_map: HeapMap | null, allocators: Allocator[] | null,
 *   causes: Cause[] | null, outside: (Holding & {culprits: (Culprit & Holding)[]}) | null,
 *   domains: (Work & {domain: number, wall_s: Figure})[] | null}} Program
 * @typedef {{id: string, program: number, title: string, evidence: string, advice: string,
 *   setting: string | null, culprit: Culprit | null}} Diagnosis
 * @typedef {Figures & {command: string[], exit_status: Figure, signal: Figure, wall_s: Figure,
 *   notes: string[] | null, programs: Program[] | null, timelines: Timeline[] | null,
 *   diagnoses: Diagnosis[]}} TimeReport
 */

/** @param {Figure} part @param {Figure} whole */
function shareOf(part, whole) {
  return known(part) && known(whole) ? part / whole : null;
}

/**
 * A bar whose whole length is `total`.
 * @param {Work} work @param {Figure} total
 */
function phaseBar(work, total) {
  return html("div", { class: "stack" }, ...PHASES.map(({ key, name, colour }) => html("span", {
    title: `${name}: ${formatSeconds(work[key])}`,
    style: `width: ${100 * (shareOf(work[key], total) || 0)}%; background: var(--${colour})` })));
}

/** @param {TimeReport} report */
function headline(report) {
  return tiles([
    ["Time in the GC", formatShare(report.gc_share),
      `${formatSeconds(report.gc_s)} of ${formatSeconds(report.cpu_s)} CPU`],
    ["Longest pause", report.pauses === 0 ? "none" : formatSeconds(report.max_pause_s),
      report.pauses === 0 ? "" : `median ${formatSeconds(report.median_pause_s)}`],
    ["Words allocated", formatCount(report.allocated_words),
      `${formatCount(report.promoted_words)} promoted`],
    ["Peak heap", formatBytes(report.peak_heap_bytes), `live ${formatBytes(report.peak_live_bytes)}`],
    ["Peak RSS", formatBytes(report.peak_rss_bytes),
      report.processes === 1 ? "" : `largest of ${report.processes} processes`],
  ]);
}

/** @param {Culprit} culprit */
function culpritName({ function: name, through, c_function: stub, file, line }) {
  const place = file && line ? ` (${file.slice(file.lastIndexOf("/") + 1)}:${line})` : "";
  return html("code", {}, [name && name + place, through || stub].filter(Boolean).join(", through "));
}

/** @param {TimeReport} report @param {Program[]} programs */
function diagnosesSection({ diagnoses }, programs) {
  return section("diagnoses", "Diagnoses",
    diagnoses.length > 0 ? null : html("p", {}, "None: the figures support no change of setting."),
    ...diagnoses.map((each) => html("div", { class: "card", "data-id": each.id },
      html("h3", {}, programs.length > 1 ? `${programs[each.program].name}: ` : null, each.title),
      html("p", {}, `${each.evidence} ${each.advice}`),
      each.culprit ? html("p", {}, "Culprit: ", culpritName(each.culprit)) : null,
      each.setting ? html("p", {}, "Try ", html("code", { class: "setting" }, each.setting)) : null)));
}

/** @param {Program} program */
function phasesSection(program) {
  /** @type {Record<string, Figure>} */
  const counts = { minor: program.minor_collections, mark: program.major_cycles,
    compact: program.compactions };
  /** @param {string} name @param {string} colour @param {Figure} seconds @param {string} count */
  const row = (name, colour, seconds, count) => [html("span", {}, swatch(colour), name),
    formatSeconds(seconds), formatShare(shareOf(seconds, program.cpu_s)), count];
  const own = known(program.cpu_s) && known(program.gc_s) ? program.cpu_s - program.gc_s : null;
  return section("phases", "Where the time goes", phaseBar(program, program.cpu_s),
    table(["Phase", ">Time", ">Of CPU", ">Collections"], [
      ...PHASES.map(({ phase, key, name, colour }) =>
        row(name, colour, program[key], phase in counts ? formatCount(counts[phase]) : "")),
      row("the program", "empty", known(own) ? Math.max(0, own) : null, "")]),
    program.explicit_s ? note(`${formatSeconds(program.explicit_s)} of the GC's time is in calls ` +
      "of Gc.major and the like.") : null);
}

/** @param {Program} program */
function causesSection({ causes }) {
  if (!causes || causes.length === 0) return null;
  return section("causes", "What starts collections", table(
    ["Cause", ">Major cycles", ">Early minors", ">Time", "Functions"],
    causes.map((each) => [each.cause.includes(".") ? each.cause : each.cause.replace(/_/g, " "),
      formatCount(each.major_cycles), formatCount(each.minor_collections),
      known(each.gc_s) ? formatSeconds(each.gc_s) : "",
      html("div", {}, ...each.culprits.slice(0, 3).map((culprit) =>
        html("div", {}, `${formatShare(culprit.share)} `, culpritName(culprit))))])));
}

/** @param {Program} program */
function outsideSection({ outside }) {
  if (!outside || !outside.peak_bytes || outside.peak_bytes < 2 ** 22) return null;
  /** @param {Child} name @param {Holding} each */
  const row = (name, each) =>
    [name, ...[each.peak_bytes, each.held_bytes, each.taken_bytes].map(formatBytes)];
  return section("outside", "Memory from malloc, outside the heap", table(
    ["Function", ">Peak", ">Last", ">In all"],
    [...outside.culprits.map((each) => row(culpritName(each), each)), row(html("b", {}, "total"), outside)]));
}

/** @param {Program} program */
function domainsSection({ domains }) {
  if (!domains || domains.length === 0) return null;
  const most = Math.max(...domains.map((each) => each.gc_s || 0));
  return section("domains", "Domains", table(
    ["Domain", ">Lifetime", ">GC", "Phases", ">Minor", ">Mark", ">Sweep", ">Compaction",
      ">Longest pause", ">Young words", ">Promoted", ">Lost"],
    domains.map((each) => [`domain ${each.domain}`, formatSeconds(each.wall_s),
      formatSeconds(each.gc_s), phaseBar(each, most),
      ...[each.minor_s, each.mark_s, each.sweep_s, each.compact_s, each.max_pause_s].map(formatSeconds),
      ...[each.minor_words, each.promoted_words, each.lost_event_words].map(formatCount)])));
}

/** @param {Program} program */
function allocatorsSection({ allocators }) {
  const title = "Functions that allocate most";
  if (!allocators || allocators.length === 0)
    return section("allocators", title, note("No allocation was sampled."));
  return section("allocators", title, table(
    [">Share", "Function", "Place", ">Words", ">Directly major"],
    allocators.map((each) => [formatShare(each.share),
      html("code", {}, each.function, each.caller ? ` in ${each.caller}` : null),
      html("code", {}, each.file, each.file && each.line ? `:${each.line}` : null),
      formatCount(each.words), formatCount(each.major_words)])));
}

/** @param {Program[]} programs @param {TimeReport} total */
function programsSection(programs, total) {
  /** @param {Child} name @param {Figures} each */
  const row = (name, each) => [name, formatCount(each.processes), formatSeconds(each.cpu_s),
    formatShare(each.gc_share), phaseBar(each, each.cpu_s), formatSeconds(each.max_pause_s),
    formatCount(each.allocated_words), formatBytes(each.peak_rss_bytes)];
  return section("programs", "Programs", table(
    ["Program", ">Processes", ">CPU", ">GC", "Phases", ">Longest pause", ">Words", ">Peak RSS"],
    [...programs.map((each) => row(html("code", { title: each.path }, each.name), each)),
      row(html("b", {}, "total"), total)]), legend(PHASES));
}

/** @param {Program} program */
function describeRuntime({ path, ocaml, backend, settings }) {
  const runtime = `${path}: OCaml ${ocaml}, ${backend}`;
  if (!settings) return `${runtime}.`;
  const words = settings.minor_heap_words;
  return `${runtime}; allocator ${settings.allocator}, minor heap ${formatBytes(words && 8 * words)}, ` +
    `space_overhead ${formatCount(settings.space_overhead)}.`;
}

/** @param {Program} program @param {Timeline | undefined} timeline @param {boolean} isAlone */
function details(program, timeline, isAlone) {
  return html("div", {}, isAlone ? null : note(describeRuntime(program)),
    timeline && program.processes !== 1 ? note("Free space and the charts over time are those of " +
      `the busiest of ${program.processes} processes, ${timeline.pid}, which started after ` +
      `${formatSeconds(timeline.start_s)}.`) : null,
    phasesSection(program), causesSection(program), domainsSection(program),
    memorySection(timeline), outsideSection(program),
    pausesSection(program, timeline), allocatorsSection(program), holesSection(program, timeline),
    mapSection(program, timeline));
}

/**
 * The details, under a menu if there is a choice.
 * @param {Program[]} programs @param {Timeline[]} timelines
 */
function picker(programs, timelines) {
  const menu = fill(document.createElement("select"), {},
    programs.map(({ name, cpu_s }) => html("option", {}, `${name} (${formatSeconds(cpu_s)})`)));
  const shown = html("div", { id: "details" });
  const show = () => shown.replaceChildren(details(programs[menu.selectedIndex],
    timelines.find(({ program }) => program === menu.selectedIndex), programs.length === 1));
  menu.onchange = show;
  show();
  return html("div", {}, programs.length > 1 ? html("label", {}, "Details of ", menu) : null, shown);
}

/** @param {TimeReport} report */
function showReport(report) {
  const programs = report.programs || [], command = formatCommand(report.command);
  const end = known(report.signal) ? `Killed by signal ${report.signal}`
    : `Exited with status ${report.exit_status}`;
  const warnings = (report.notes || []).concat(programs.length ? [] : ["No OCaml process was measured."],
    report.lost_event_words ? [`${formatCount(report.lost_event_words)} words of the runtime's ` +
      "events were lost. The figures that need them are unknown."] : []);
  document.title = `treealloc time: ${command}`;
  fill(select("main"), {}, [html("h1", {}, "treealloc time"), html("code", { class: "command" }, command),
    note(`${end} after ${formatSeconds(report.wall_s)}.`),
    programs.length === 1 ? note(describeRuntime(programs[0])) : null,
    ...warnings.map((text) => html("p", { class: "card" }, text))]);
  if (programs.length === 0) return;
  fill(select("main"), {}, [headline(report), diagnosesSection(report, programs),
    programs.length > 1 ? programsSection(programs, report) : null,
    picker(programs, report.timelines || [])]);
}

showReport(/** @type {TimeReport} */ (pageData()));
