// The run's data, and helpers for elements and numbers. Texts only ever become text nodes.
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { counts, settings } = data;
const frameCount = data.end - data.first;
const noun = data.points ? "points" : "droplets";

const COLOURS = {
  blue: "#1f66ad",
  lost: "#d1341f",
  gained: "#0b9a6d",
  amber: "#e69500",
  purple: "#8b44ac",
  grey: "#7d8894",
  ink: "#1c2530",
};

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const whole = (number) => Math.round(number).toLocaleString("en-GB").replaceAll(",", "\u202f");
const plural = (number, word) => `${whole(number)} ${word}${number === 1 ? "" : "s"}`;
const percent = (share) => `${Number((100 * share).toPrecision(2))}%`;
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

function short(number, digits = 6) {
  const rounded = Number(number.toPrecision(digits));
  const size = Math.abs(rounded);
  const [plain, scaled] = [String(rounded), rounded.toExponential()];
  const isLong = size >= 1e7 && scaled.length < plain.length;
  const text = (size && size < 1e-3) || isLong ? scaled : plain;
  return text.replace("e+", "e").replaceAll("-", "\u2212");
}

// With as many digits as tell it from the numbers `step` away, however far it is from 0.
function precise(number, step) {
  const digits = Math.ceil(Math.log10(Math.abs(number) / step)) + 2;
  return short(number, Math.min(Math.max(digits || 1, 1), 15));
}

const withOptions = (text) =>
  text
    .split(/(--[a-z-]+)/)
    .map((part, i) => (i % 2 ? html("code", { class: "option" }, part) : part));

// An entry of a legend: a bar, a block, a dot or a ring.
function key(label, colour, shape = "bar") {
  const marks = {
    bar: () => svg("rect", { y: 5, width: 14, height: 4, fill: colour }),
    block: () => svg("rect", { x: 1, y: 1, width: 12, height: 12, fill: colour }),
    dot: () => svg("circle", { cx: 7, cy: 7, r: 4, fill: colour }),
    ring: () =>
      svg("circle", { cx: 7, cy: 7, r: 5, fill: "none", stroke: colour, "stroke-width": 2 }),
  };
  return html("span", {}, svg("svg", { viewBox: "0 0 14 14" }, marks[shape]()), label);
}
