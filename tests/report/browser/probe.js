// Goes into a page's head. It uses the page as a reader would, and leaves what it saw in #probe.
"use strict";

/** @type {string[]} */
const troubles = [];
addEventListener("error", (event) => troubles.push(event.message));
addEventListener("securitypolicyviolation", (event) => troubles.push(`blocked ${event.blockedURI}`));
window.alert = () => troubles.push("alert");

/** @param {string} selector */
function all(selector) {
  return [...document.querySelectorAll(selector)];
}

/** @param {Element} drawing */
function tipNearStart(drawing) {
  const box = drawing.getBoundingClientRect();
  drawing.dispatchEvent(new PointerEvent("pointermove", { clientX: box.left + 68, clientY: box.top + 4 }));
  return all("#tip:not([hidden]) div").map((line) => line.textContent).join("|");
}

function look() {
  /** @param {Element} part */
  const contents = (part) => ({
    text: /** @type {HTMLElement} */ (part).innerText.replace(/\s+/g, " "),
    tips: [...part.querySelectorAll("svg")].map(tipNearStart),
    marks: Object.fromEntries([...part.querySelectorAll("[data-series]")].map((series) =>
      [series.getAttribute("data-series"), series.querySelectorAll("circle, rect").length])),
    fills: [...part.querySelectorAll("path[fill]")].map((path) => path.getAttribute("fill")),
  });
  return {
    ...Object.fromEntries(all("section").map((part) => [part.id, contents(part)])),
    text: select("main").textContent,
    overflows: select("main").scrollWidth > select("main").clientWidth,
    broken: /NaN|Infinity|undefined|\bnull\b/.test(new XMLSerializer().serializeToString(select("main"))),
  };
}

addEventListener("load", async () => {
  const views = [look()], menu = document.querySelector("select");
  for (let i = 1; menu !== null && i < menu.length; i++) {
    menu.selectedIndex = i;
    menu.dispatchEvent(new Event("change"));
    await Promise.resolve();
    views.push(look());
  }
  const seen = { views, troubles, title: document.title, foreign: all("img, main script").length,
    background: getComputedStyle(document.body).backgroundColor };
  document.body.append(html("pre", { id: "probe" }, JSON.stringify(seen).replace(/[^ -~]|[<>&]/g,
    (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`)));
});
