// One kind of chart for every page: lines, dots or bars over two axes, with a legend and tooltips.
"use strict";

/**
 * @typedef {object} Axis
 * @property {string} label
 * @property {(value: number) => string} format Sizes, by formatBytes, get binary ticks.
 * @property {boolean} [log]
 * @property {number} [min] A linear axis starts at 0, and both end just past the data, unless set.
 * @property {number} [max]
 *
 * @typedef {object} Point
 * @property {number} x
 * @property {number} y
 * @property {number} [until] Where a bar ends.
 * @property {string[]} [tip] The lines shown on hover; by default, the two coordinates.
 *
 * @typedef {object} Series
 * @property {string} name
 * @property {string} colour One of the colours that page.css names.
 * @property {"line" | "dots" | "bars"} kind
 * @property {Point[]} points
 * @property {number} [radius] Of the dots.
 *
 * @typedef {{at: (value: number) => number, ticks: number[]}} Scale
 */

/**
 * The smallest step between ticks that is at least `least`: a power of two if `binary`, and otherwise
 * 1, 2 or 5 times a power of ten.
 * @param {number} least @param {boolean} binary
 */
function roundStep(least, binary) {
  if (binary) return 2 ** Math.ceil(Math.log2(least));
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) || 10);
}

/**
 * Maps `values` onto the pixels from `start` to `end`, with about `most` ticks at most.
 * @param {Axis} axis @param {number[]} values @param {number} start @param {number} end
 * @param {number} most @returns {Scale}
 */
function makeScale(axis, values, start, end, most) {
  const binary = axis.format === formatBytes, base = binary ? 2 : 10;
  /** @param {number} value */
  const place = (value) => axis.log ? Math.log2(value) / Math.log2(base) : value;
  const places = values.map(place).filter(known);
  const least = places.reduce((a, b) => Math.min(a, b), places[0] || 0);
  const greatest = places.reduce((a, b) => Math.max(a, b), least);
  const low = known(axis.min) ? place(axis.min) : axis.log ? Math.floor(least) : 0;
  const span = (known(axis.max) ? place(axis.max) : greatest) - low || 1;
  const step = axis.log ? Math.ceil(span / most) : roundStep(span / most, binary);
  const grain = axis.log ? 1 : step;
  const high = low + (known(axis.max) ? span : Math.ceil(span / grain) * grain);
  const ticks = [];
  for (let i = Math.ceil(low / step); i * step <= high + step / 1000; i++)
    ticks.push(axis.log ? base ** (i * step) : i * step);
  return {
    at: (value) => start + (end - start) * Math.max(0, (place(value) - low) / (high - low)),
    ticks,
  };
}

/** @param {Series} series @param {Scale} x @param {Scale} y @param {number} floor */
function drawSeries({ name, colour, kind, points, radius }, x, y, floor) {
  const paint = `var(--${colour})`, r = radius || 2.5;
  const group = svg("g", { class: kind, "data-series": name, fill: paint });
  /** @param {Point} point */
  const position = (point) => `${x.at(point.x).toFixed(1)},${y.at(point.y).toFixed(1)}`;
  if (kind === "line")
    group.append(svg("polyline", { points: points.map(position).join(" "), stroke: paint }));
  for (const point of points) {
    const left = x.at(point.x), top = Math.min(y.at(point.y), floor - 1);
    if (kind === "bars") {
      const width = Math.max(1, x.at(point.until || point.x) - left - 1);
      group.append(svg("rect", { x: left, y: top, width, height: floor - top }));
    } else if (kind === "dots" || points.length <= 24) {
      group.append(svg("circle", { cx: left, cy: top, r }));
    }
  }
  return group;
}

/**
 * The point nearest to a pixel. For a bar only the horizontal distance counts.
 * @param {Series[]} series @param {Scale} x @param {Scale} y @param {number} left @param {number} top
 */
function nearestPoint(series, x, y, left, top) {
  let best = null;
  for (const { name, kind, points } of series)
    for (const point of points) {
      const cx = (x.at(point.x) + x.at(point.until || point.x)) / 2, cy = y.at(point.y);
      const weight = { bars: 0, line: 0.05, dots: 1 }[kind];
      const distance = Math.hypot(cx - left, weight * (cy - top));
      if (best === null || distance < best.distance) best = { name, point, cx, cy, distance };
    }
  return best;
}

/** @param {{x: Axis, y: Axis, series: Series[], height?: number}} plan @param {number} width */
function drawChart({ x: xAxis, y: yAxis, series, height = 240 }, width) {
  const left = 64, right = width - 24, top = 26, floor = height - 40;
  const points = series.flatMap((each) => each.points);
  const across = points.flatMap((point) => [point.x, point.until || point.x]);
  const x = makeScale(xAxis, across, left, right, Math.max(2, Math.floor((right - left) / 64)));
  const y = makeScale(yAxis, points.map((point) => point.y), floor, top, (floor - top) / 30);
  /** @param {string} text @param {number} tx @param {number} ty @param {string} anchor */
  const label = (text, tx, ty, anchor) => svg("text", { x: tx, y: ty, "text-anchor": anchor }, text);
  const marker = svg("circle", { class: "marker", r: 5, cx: -9, cy: -9 });
  const drawing = svg("svg", { width, height, role: "img",
    "aria-label": `${yAxis.label} against ${xAxis.label}` },
  svg("g", { class: "y" }, ...y.ticks.flatMap((tick) => [
    svg("path", { class: "grid", d: `M${left},${y.at(tick)}H${right}` }),
    label(yAxis.format(tick), left - 6, y.at(tick) + 4, "end")])),
  svg("g", { class: "x" }, ...x.ticks.flatMap((tick) => [
    svg("path", { class: "axis", d: `M${x.at(tick)},${floor}v4` }),
    label(xAxis.format(tick), x.at(tick), floor + 17, "middle")])),
  svg("path", { class: "axis", d: `M${left},${floor}H${right}` }),
  label(yAxis.label, 0, 12, "start"),
  label(xAxis.label, (left + right) / 2, height - 5, "middle"),
  ...series.map((each) => drawSeries(each, x, y, floor)), marker);
  onHover(drawing, (pointerLeft, pointerTop) => {
    const found = nearestPoint(series, x, y, pointerLeft, pointerTop);
    if (found === null) return [];
    fill(marker, { cx: found.cx, cy: found.cy }, []);
    const { name, point } = found;
    return point.tip || [name, `${xAxis.label}: ${xAxis.format(point.x)}`,
      `${yAxis.label}: ${yAxis.format(point.y)}`];
  });
  return drawing;
}

/** @param {{x: Axis, y: Axis, series: Series[], height?: number}} plan */
function chart(plan) {
  const series = plan.series.filter((each) => each.points.length > 0);
  return html("figure", {}, responsive((width) => drawChart({ ...plan, series }, width)),
    plan.series.length > 1 ? legend(series) : null);
}
