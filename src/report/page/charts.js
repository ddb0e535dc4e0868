// The charts, as SVG.

const CHART = { width: 500, height: 250, left: 72, right: 14, top: 10, bottom: 40 };

const LETTER_WIDTH = 7;

// Each is a value and its label.
function ticks([low, high], most, leastStep = 0) {
  const rough = Math.max((high - low) / most, leastStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.999);
  const first = Math.ceil(low / step);
  const count = Math.min(Math.floor(high / step) - first + 1, 2 * most);
  return Array.from({ length: count }, (_, i) => (first + i) * step).map((value) => [
    value,
    precise(value, step),
  ]);
}

const labelWidth = (list) => LETTER_WIDTH * Math.max(...list.map(([, label]) => label.length), 0);

// Along a horizontal axis, long labels need to be further apart.
function ticksAcross(range, width, apart, leastStep = 0) {
  const spaced = (room) => ticks(range, Math.max(2, width / room), leastStep);
  return spaced(Math.max(apart, labelWidth(spaced(apart)) + 2 * LETTER_WIDTH));
}

const upTo = (values) => [0, 1.06 * Math.max(...values) || 1];

// Each axis has a range and a label, and `whole` if its ticks must be whole numbers.
function plot(across, up, sizes = CHART) {
  const { width, height, right, top, bottom } = sizes;
  const base = height - bottom;
  const levels = ticks(up.range, Math.max(2, (base - top) / 36), up.whole ? 1 : 0);
  const left = sizes.left + Math.max(labelWidth(levels) - 6 * LETTER_WIDTH, 0);
  const scale =
    ([low, high], from, to) =>
    (value) =>
      from + ((value - low) / (high - low)) * (to - from);
  const x = scale(across.range, left, width - right);
  const y = scale(up.range, height - bottom, top);
  const text = (words, at, anchor = "middle") =>
    svg("text", { ...at, "text-anchor": anchor }, words);
  const rule = (x1, y1, x2, y2, stroke) => svg("line", { x1, y1, x2, y2, stroke });
  const root = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img" });
  for (const [tick, label] of levels) {
    root.append(rule(left - 4, y(tick), width - right, y(tick), "#e9edf1"));
    root.append(text(label, { x: left - 7, y: y(tick) + 4 }, "end"));
  }
  const marks = ticksAcross(across.range, width - left - right, 60, across.whole ? 1 : 0);
  for (const [tick, label] of marks) {
    root.append(rule(x(tick), base, x(tick), base + 4, COLOURS.grey));
    root.append(text(label, { x: x(tick), y: base + 17 }));
  }
  root.append(rule(left, base, width - right, base, COLOURS.grey));
  root.append(text(across.label, { x: (left + width - right) / 2, y: height - 5 }));
  const turned = `translate(${sizes.left - CHART.left + 11} ${(top + base) / 2}) rotate(-90)`;
  root.append(text(up.label, { transform: turned }));

  const corners = (xs, ys) => xs.map((value, i) => `${x(value).toFixed(1)},${y(ys[i]).toFixed(1)}`);
  return {
    root,
    line(xs, ys, stroke, extra = {}) {
      const points = corners(xs, ys).join(" ");
      root.append(svg("polyline", { points, stroke, fill: "none", "stroke-width": 1.6, ...extra }));
    },
    dots(xs, ys, colour, r = 2.4) {
      xs.forEach((value, i) =>
        root.append(svg("circle", { cx: x(value), cy: y(ys[i]), r, fill: colour })),
      );
    },
    band(xs, lows, highs, colour) {
      const points = [...corners(xs, highs), ...corners(xs, lows).reverse()].join(" ");
      root.append(svg("polygon", { points, fill: colour, opacity: 0.16 }));
    },
    box([x0, x1], [y0, y1], colour, title) {
      const place = { x: x(x0), y: y(y1), width: x(x1) - x(x0), height: y(y0) - y(y1) };
      const shape = { ...place, fill: colour, "shape-rendering": "crispEdges" };
      root.append(svg("rect", shape, svg("title", {}, title)));
    },
  };
}

function card(id, title, ...parts) {
  byId("charts").append(html("section", { id }, html("h2", {}, title), ...parts));
}

const note = (...words) => html("p", { class: "note" }, ...words);
const legend = (keys) => html("p", { class: "legend" }, ...keys);

// Each curve is a column of the frames, a label and a colour. Changes start at the second frame.
function countsChart(id, title, label, curves) {
  const per = data.perBucket;
  const skip = curves[0][0] !== "droplets" && data.first === 0 && per === 1 ? 1 : 0;
  const frames = counts.droplets.means.map((_, i) =>
    Math.min(data.first + (i + 0.5) * per - 0.5, data.end - 1),
  );
  const chart = plot(
    { range: [data.first - 0.5, data.end - 0.5], label: "frame", whole: true },
    { range: upTo(curves.map(([name]) => counts[name].most)), label, whole: true },
  );
  for (const [place, [name, , colour]] of curves.entries()) {
    const width = 1.4 + (frames.length <= 100 ? 0.9 * Math.min(curves.length - 1 - place, 2) : 0); // so that equal curves all show
    const [xs, means] = [frames.slice(skip), counts[name].means.slice(skip)];
    if (per > 1) chart.band(frames, counts[name].lows, counts[name].highs, colour);
    if (frameCount <= 40) chart.dots(xs, means, colour, width + 0.8);
    chart.line(xs, means, colour, { "stroke-width": width, "stroke-linejoin": "round" });
  }
  const averaged = per > 1 ? [note(`Means of ${whole(per)} frames, with their range shaded.`)] : [];
  card(
    id,
    title,
    chart.root,
    legend(curves.map(([, words, colour]) => key(words, colour))),
    ...averaged,
  );
}

function drawCounts() {
  const present = (curves) => curves.filter(([name]) => counts[name].total > 0);
  countsChart("droplet-chart", data.points ? "Points" : "Droplets", "count", [
    ["droplets", noun, COLOURS.blue],
    ...present([["percolating", "percolating clusters", COLOURS.lost]]),
  ]);
  countsChart("change-chart", "Changes of neighbours", "count per frame", [
    ["lost", "lost links", COLOURS.lost],
    ["gained", "gained links", COLOURS.gained],
    ...present([["t1", "T1 events", COLOURS.ink]]),
  ]);
  const breaks = present([
    ["unmatched", "unmatched", COLOURS.lost],
    ["births", "births", COLOURS.gained],
    ["deaths", "deaths", COLOURS.ink],
    ["merges", "merges", COLOURS.purple],
    ["splits", "splits", COLOURS.amber],
  ]);
  if (breaks.length) countsChart("break-chart", "Broken tracks", "count per frame", breaks);
}

const column = (table, name) => table.rows.map((row) => row[table.columns.indexOf(name)] ?? 0);

function heading(table, place, name = table.columns[place]) {
  const unit = table.units[place].replace("^2", "\u00b2").replace("^3", "\u00b3");
  return unit ? `${name} [${unit}]` : name;
}

// `draw` gives the parts of the card. The first `axes` columns are places, which must differ.
function statisticCard(id, title, table, axes, draw) {
  const isFlat = (k) => !(table.rows.at(-1)[k] > table.rows[0][k]);
  const failure =
    table.failure ||
    (!table.rows.length && "there is nothing to count") ||
    ([0, 1].slice(0, axes).some(isFlat) && `the ${noun} span no area`);
  const parts = failure ? [note(`Not shown: ${failure}.`)] : draw();
  const command = note(html("code", {}, `voroflip stats RUN.h5 ${table.command}`));
  card(id, title, ...parts, command);
}

function evenEnds(middles) {
  const half = (middles.at(-1) - middles[0]) / (middles.length - 1) / 2;
  return [middles[0] - half, middles.at(-1) + half];
}

function drawGamma(table = data.gamma) {
  statisticCard("gamma", "Rate of lost links, \u0393", table, 1, () => {
    const places = column(table, table.columns[0]);
    const [gamma, errors] = [column(table, "gamma"), column(table, "gamma_error")];
    const highs = gamma.map((value, i) => value + errors[i]);
    const chart = plot(
      { range: evenEnds(places), label: heading(table, 0) },
      { range: upTo(highs), label: heading(table, table.columns.indexOf("gamma"), "\u0393") },
    );
    const keys = [key("all, with standard errors", COLOURS.blue)];
    chart.band(
      places,
      gamma.map((value, i) => Math.max(value - errors[i], 0)),
      highs,
      COLOURS.blue,
    );
    if (sum(column(table, "boundary")) > 0) {
      chart.line(places, column(table, "gamma_boundary"), COLOURS.amber);
      keys.push(key("at a boundary", COLOURS.amber));
    }
    chart.line(places, gamma, COLOURS.blue);
    chart.dots(places, gamma, COLOURS.blue);
    return [chart.root, legend(keys), ...table.notes.map((words) => note(...withOptions(words)))];
  });
}

function shade(share) {
  const [pale, deep] = [
    [246, 249, 252],
    [12, 68, 130],
  ];
  return `rgb(${pale.map((value, k) => Math.round(value + share * (deep[k] - value)))})`;
}

// To scale, unless the box is too thin for that.
function mapSizes([x0, x1], [y0, y1]) {
  const room = CHART.width - CHART.left - CHART.right;
  const aspect = Math.min(Math.max((y1 - y0) / (x1 - x0), 0.2), 3);
  const height = Math.min(room * aspect, 270);
  const spare = (room - height / aspect) / 2;
  return {
    ...CHART,
    height: height + CHART.top + CHART.bottom,
    left: CHART.left + spare,
    right: CHART.right + spare,
  };
}

function drawMap(table = data.map) {
  statisticCard("map", data.dim === 3 ? "Events, summed along z" : "Events", table, 2, () => {
    const [xs, ys, events] = ["x", "y", "count"].map((name) => column(table, name));
    const axes = [xs, ys].map((places) => [...new Set(places)]);
    const ranges = axes.map(evenEnds);
    const halves = ranges.map(([low, high], k) => (high - low) / axes[k].length / 2);
    const [across, up] = ranges.map((range, k) => ({ range, label: heading(table, k) }));
    const chart = plot(across, up, mapSizes(...ranges));
    const most = Math.max(...events, 1);
    events.forEach((count, i) => {
      const ends = [xs[i], ys[i]].map((at, k) => [at - halves[k], at + halves[k]]);
      chart.box(...ends, shade(count / most), plural(count, "event"));
    });
    const levels = new Set([0, 0.25, 0.5, 0.75, 1].map((share) => Math.round(share * most)));
    const keys = [...levels].map((count) => key(whole(count), shade(count / most), "block"));
    return [
      chart.root,
      legend([
        ...keys,
        html("span", {}, `events in a cell${data.points ? "" : ", without cut droplets"}`),
      ]),
    ];
  });
}

function bars(
  ends,
  heights,
  label,
  { colourOf = () => COLOURS.blue, reach = [], wholeTicks = false } = {},
) {
  const all = [...ends.flat(), ...reach];
  const range = upTo(heights);
  const span = [Math.min(...all), Math.max(...all)];
  const chart = plot(
    { range: span, label, whole: wholeTicks },
    { range, label: "count", whole: true },
  );
  ends.forEach(([low, high], i) => {
    const gap = (high - low - Math.max(0.88 * (high - low), (span[1] - span[0]) / 200)) / 2;
    const height = heights[i] && Math.max(heights[i], range[1] / 150);
    chart.box([low + gap, high - gap], [0, height], colourOf((low + high) / 2), whole(heights[i]));
  });
  return { chart, top: range[1] };
}

function drawDistribution() {
  const frame = counts.droplets.mostAt;
  if (data.points) {
    const table = data.neighbours;
    statisticCard("distribution", `Neighbours in frame ${frame}`, table, 0, () => {
      const ends = column(table, "neighbours").map((count) => [count - 0.5, count + 0.5]);
      return [bars(ends, column(table, "count"), "neighbours", { wholeTicks: true }).chart.root];
    });
    return;
  }
  const table = data.size;
  statisticCard("distribution", `Sizes in frame ${frame}, without cut droplets`, table, 0, () => {
    const highs = column(table, "high");
    const ends = column(table, "low").map((low, i) => [low, highs[i]]);
    const label = heading(table, table.columns.indexOf("low"), data.dim === 2 ? "area" : "volume");
    return [bars(ends, column(table, "count"), label, { reach: [0] }).chart.root];
  });
}

function drawValues({ frame, low, width, counts: heights }) {
  const threshold = Number(settings.threshold);
  const [inside, outside] = ["#6aa7dd", "#8a919b"];
  const colourOf = (value) => (value < threshold === (settings.below === "1") ? inside : outside);
  const ends = heights.map((_, i) => [low + i * width, low + (i + 1) * width]);
  const { chart, top } = bars(ends, heights, "value", { colourOf, reach: [threshold] });
  chart.line([threshold, threshold], [0, top], COLOURS.lost, { "stroke-dasharray": "5 3" });
  const keys = [
    key("droplet", inside, "block"),
    key("background", outside, "block"),
    key(`threshold ${short(threshold)}`, COLOURS.lost),
  ];
  card("values", `Values of the sites shown in frame ${frame}`, chart.root, legend(keys));
}
