"use strict";
// Adds copy buttons, and a cursor across the charts. The page says everything without it.

function element(tag, className) {
  return Object.assign(document.createElement(tag), { className });
}

for (const text of document.querySelectorAll(".paste")) {
  const row = element("div", "copyable"), button = element("button", "copy");
  button.textContent = "Copy";
  button.setAttribute("aria-live", "polite");
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(text.textContent);
      button.textContent = "Copied";
    } catch { // a page that came over plain HTTP has no clipboard
      getSelection().selectAllChildren(text);
      button.textContent = "Selected";
    }
  });
  button.addEventListener("blur", () => { button.textContent = "Copy"; });
  text.replaceWith(row);
  row.append(text, button);
}

const drawings = [...document.querySelectorAll("[data-readings] .drawing")].map(box => {
  const svg = box.firstElementChild, line = element("div", "cursor"), readout = element("div", "readout");
  line.hidden = readout.hidden = true;
  box.append(line, readout);
  box.tabIndex = 0;
  const [left, top, right, bottom] = svg.dataset.plot.split(" ").map(Number);
  return { box, svg, line, readout, left, top, right, bottom, ...JSON.parse(box.closest("figure").dataset.readings) };
});

const scaleOf = d => d.box.clientWidth / d.svg.viewBox.baseVal.width;
const perUnit = d => (d.to - d.from) / (d.right - d.left);

function clock(d, time) {
  if (d.elapsed) return Math.round(time / 1000) + " s";
  const offset = d.offsets.findLast(o => o.from <= time) ?? d.offsets[0];
  return new Date(time + offset.seconds * 1000).toISOString().slice(11, 19) + " " + offset.label;
}

// A value is that of a sample, never one between two. If the sample lies further off, its time is given.
function valueOf(d, row, time) {
  const slack = 3 * perUnit(d);
  const run = row.runs.find(r => r[0].t <= time && time <= r.at(-1).t) ??
    row.runs.find(r => r[0].t - slack <= time && time <= r.at(-1).t + slack);
  if (!run) return "not known";
  const before = run.findLast(p => p.t <= time) ?? run[0], after = run.find(p => p.t > time) ?? before;
  const nearest = time - before.t <= after.t - time ? before : after;
  return before.v === after.v || Math.abs(nearest.t - time) < 1000 ? nearest.v : `${nearest.v} at ${clock(d, nearest.t)}`;
}

// Shows a time on every chart that has the same axis as the source, or on none.
function show(source, time) {
  for (const d of drawings) {
    d.time = source && d.from === source.from && d.to === source.to ? Math.min(Math.max(time, d.from), d.to) : undefined;
    d.line.hidden = d.readout.hidden = d.time === undefined || !d.box.clientWidth;
    if (d.line.hidden) continue;
    const scale = scaleOf(d), x = (d.left + (d.time - d.from) / perUnit(d)) * scale, width = d.box.clientWidth;
    d.line.style.cssText = `left:${x}px;top:${d.top * scale}px;height:${(d.bottom - d.top) * scale}px`;
    const side = x > width / 2 ? `right:${width - x + 8}px;max-width:${x - 8}px` : `left:${x + 8}px;max-width:${width - x - 8}px`;
    d.readout.style.cssText = `${side};top:${d.top * scale + 4}px`;
    d.readout.textContent = [clock(d, d.time), ...d.rows.map(row => `${row.name}: ${valueOf(d, row, d.time)}`)].join("\n");
  }
}

for (const d of drawings) {
  const follow = event => show(d, d.from + ((event.clientX - d.box.getBoundingClientRect().left) / scaleOf(d) - d.left) * perUnit(d));
  d.box.addEventListener("pointermove", follow);
  d.box.addEventListener("pointerdown", follow);
  d.box.addEventListener("pointerleave", event => event.pointerType === "touch" || show()); // a lifted finger leaves it there
  d.box.addEventListener("pointercancel", () => show());
  d.box.addEventListener("blur", () => show());
  d.box.addEventListener("keydown", event => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (event.key === "Escape") show();
    if (!step || event.altKey) return;
    event.preventDefault();
    show(d, (d.time ?? d.from) + step * (d.to - d.from) / 100);
  });
}
addEventListener("resize", () => show());
