// What every page is made of: elements, tables, tooltips and units. Strings only ever become text
// nodes, so a name or an argument cannot become markup.
"use strict";

/** @typedef {number | null | undefined} Figure A figure that may not have been measured. */
/** @typedef {Node | string | null} Child */
/** @typedef {Record<string, string | number>} Attributes */

/** @returns {unknown} */
function pageData() {
  return JSON.parse(select("#data").textContent || "");
}

/** @param {string} selector @returns {HTMLElement} */
function select(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/**
 * @template {Element} T
 * @param {T} element @param {Attributes} attributes @param {Child[]} children @returns {T}
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) if (child !== null) element.append(child);
  return element;
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
function html(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} id @param {string} title @param {Child[]} children */
function section(id, title, ...children) {
  return html("section", { id }, html("h2", {}, title), ...children);
}

/** @param {string} text */
function note(text) {
  return html("p", { class: "note" }, text);
}

/**
 * A heading that begins with ">" marks a column of numbers, which is aligned right.
 * @param {string[]} headings @param {Child[][]} rows
 */
function table(headings, rows) {
  /** @param {string} tag @param {Child[]} cells */
  const row = (tag, cells) => html("tr", {}, ...cells.map((cell, i) =>
    html(tag, { class: headings[i].startsWith(">") ? "number" : "text" }, cell)));
  return html("div", { class: "scroll" }, html("table", {},
    html("thead", {}, row("th", headings.map((heading) => heading.replace(/^>/, "")))),
    html("tbody", {}, ...rows.map((cells) => row("td", cells)))));
}

/**
 * Headline figures.
 * @param {[label: string, value: string, detail: string][]} entries
 */
function tiles(entries) {
  return html("dl", { class: "tiles" }, ...entries.map(([label, value, detail]) => html("div", {},
    html("dt", {}, label), html("dd", { class: "value" }, value), html("dd", {}, detail))));
}

/** @param {string} colour One of the colours that page.css names. */
function swatch(colour) {
  return html("i", { class: "swatch", style: `background: var(--${colour})` });
}

/** @param {{name: string, colour: string}[]} entries */
function legend(entries) {
  return html("div", { class: "legend" },
    ...entries.map(({ name, colour }) => html("span", {}, swatch(colour), name)));
}

/**
 * Shows beside the pointer the lines that `describe` gives for its place within `element`.
 * @param {SVGElement} element @param {(x: number, y: number) => string[]} describe
 */
function onHover(element, describe) {
  const tip = select("#tip");
  element.onpointerleave = () => { tip.hidden = true; };
  element.onpointerdown = element.onpointermove = ({ clientX, clientY }) => {
    const box = element.getBoundingClientRect();
    const lines = describe(clientX - box.left, clientY - box.top);
    tip.replaceChildren(...lines.map((line) => html("div", {}, line)));
    tip.hidden = lines.length === 0;
    const room = document.documentElement.clientWidth - tip.offsetWidth - 4;
    tip.style.left = `${Math.max(0, Math.min(clientX + 14, room))}px`;
    tip.style.top = `${Math.max(0, clientY - tip.offsetHeight - 10)}px`;
  };
}

/**
 * A drawing that is made afresh for each width, so that its text keeps its size.
 * @param {(width: number) => SVGElement} draw
 */
function responsive(draw) {
  const holder = html("div", { class: "drawing" });
  let drawn = 0;
  const redraw = () => {
    if (holder.clientWidth === 0 || holder.clientWidth === drawn) return;
    drawn = holder.clientWidth;
    const drawing = draw(drawn);
    // Until the next redraw, and in print, it shrinks with the page.
    drawing.setAttribute("viewBox", `0 0 ${drawn} ${drawing.getAttribute("height")}`);
    holder.replaceChildren(drawing);
  };
  queueMicrotask(redraw);
  new ResizeObserver(() => requestAnimationFrame(redraw)).observe(holder);
  return holder;
}

/** @param {Figure} value @returns {value is number} */
function known(value) {
  return typeof value === "number" && Number.isFinite(value);
}

/**
 * Three digits of `value`, in the largest of `units` that it reaches. Each unit is `step` times the
 * one before it.
 * @param {Figure} value @param {number} step @param {string[]} units
 */
function scaled(value, step, units) {
  if (!known(value)) return "unknown";
  let unit = 0;
  for (; value >= step - 0.5 && unit < units.length - 1; unit++) value /= step;
  return `${value >= 100 ? Math.round(value) : Number(value.toPrecision(3))}${units[unit]}`;
}

/** @param {Figure} bytes */
function formatBytes(bytes) {
  return scaled(bytes, 1024, [" B", " KiB", " MiB", " GiB", " TiB"]);
}

/** @param {Figure} count */
function formatCount(count) {
  if (known(count) && count < 10000) return String(Number(count.toFixed(2)));
  return scaled(count, 1000, ["", "k", "M", "G", "T"]);
}

/** @param {Figure} seconds */
function formatSeconds(seconds) {
  if (seconds === 0) return "0 s";
  return scaled(known(seconds) ? seconds * 1e9 : null, 1000, [" ns", " µs", " ms", " s"]);
}

/** @param {Figure} share From 0 to 1. */
function formatShare(share) {
  if (!known(share)) return "unknown";
  return `${(100 * share).toFixed(share > 0 && share < 0.0995 ? 1 : 0)}%`;
}

/**
 * A command as it would be typed.
 * @param {string[]} words
 */
function formatCommand(words) {
  return words.map((word) =>
    /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replace(/'/g, "'\\''")}'`).join(" ");
}
