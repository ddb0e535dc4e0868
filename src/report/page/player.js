// The slider, the layers and the canvas.

const widestLabel = labelWidth(ticks([area.low[1], area.high[1]], 30));
const MARGIN = { left: Math.max(52, widestLabel + 10), right: 16, top: 8, bottom: 24 };
const LINE_HEIGHT = 14;
const ZOOM = 3;
const PLAY_MILLISECONDS = 250;
const hasField = data.slides.some((slide) => slide.image);
const hasShapes = !data.points || settings.neighbours === "laguerre";
const [slider, picture] = [byId("slider"), byId("picture")];
const currentSlide = () => data.slides[slider.valueAsNumber];

const layers = {
  ...(hasField && { field: true }),
  ...(hasShapes && { droplets: true }),
  cells: !hasField,
  links: false,
  moves: true,
  changes: true,
  events: true,
  tracks: false,
};
const LAYER_LABELS = { moves: "moves since the frame before", tracks: "colour by track" };

// The part of the window that the canvas shows, in steps, and the size of a pixel. A zoom leaves
// `focus`, a share of each axis, in its place.
const sight = { focus: [0, 0], corner: [0, 0], zoom: 1, pixel: 1, size: [1, 1] };

function fitCanvas() {
  const room = [byId("left-out").clientWidth - MARGIN.left - MARGIN.right, 640];
  const pixel = Math.max(...extent.map((steps, k) => steps / Math.max(room[k], 100)));
  sight.pixel = pixel / sight.zoom;
  sight.size = extent.map((steps, k) =>
    Math.ceil(Math.min(steps / sight.pixel, Math.max(room[k], 100))),
  );
  sight.corner = sight.focus.map((share, k) => share * (extent[k] - sight.size[k] * sight.pixel));
  const width = sight.size[0] + MARGIN.left + MARGIN.right;
  const height = sight.size[1] + MARGIN.top + MARGIN.bottom;
  picture.style.width = `${width}px`;
  picture.width = width * devicePixelRatio;
  picture.height = height * devicePixelRatio;
}

function paintAxes(pen) {
  const [width, height] = sight.size;
  const unit = sight.pixel * area.step;
  const low = area.low.map((start, k) => start + sight.corner[k] * area.step);
  pen.font = "11.5px system-ui, sans-serif";
  pen.fillStyle = "#5d6875";
  pen.strokeStyle = "#dde2e8";
  pen.strokeRect(0, 0, width, -height);
  pen.textAlign = "center";
  for (const [tick, label] of ticksAcross([low[0], low[0] + width * unit], width, 90)) {
    pen.fillRect((tick - low[0]) / unit, 0, 1, 4);
    pen.fillText(label, (tick - low[0]) / unit, 17);
  }
  pen.textAlign = "right";
  const range = [low[1], low[1] + height * unit];
  for (const [tick, label] of ticks(range, Math.max(2, height / 70), LINE_HEIGHT * unit)) {
    pen.fillRect(-4, (low[1] - tick) / unit, 4, 1);
    pen.fillText(label, -7, (low[1] - tick) / unit + 4);
  }
}

function showSlide() {
  const slide = currentSlide();
  const [droplets, links, changes, events] = slide.counts;
  byId("position").textContent = `frame ${slide.frame}, time ${short(slide.time, 14)}`;
  byId("frame-counts").textContent =
    `${plural(droplets, noun.slice(0, -1))}, ${plural(links, "link")}, ${plural(changes, "change")}, ${plural(events, "event")}` +
    (slide.crowded ? ". The window is crowded, and not all of them are drawn." : "");
  fitCanvas();
  const pen = picture.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.translate(MARGIN.left, MARGIN.top + sight.size[1]);
  paintAxes(pen);
  pen.rect(-1, 1, sight.size[0] + 2, -sight.size[1] - 2);
  pen.clip();
  pen.scale(1 / sight.pixel, -1 / sight.pixel);
  pen.translate(-sight.corner[0], -sight.corner[1]);
  paintSlide(pen, slide, layers, sight.pixel);
}

function pointedPlace(event) {
  const pixels = [event.offsetX - MARGIN.left, MARGIN.top + sight.size[1] - event.offsetY];
  return pixels.map((count, k) => sight.corner[k] + count * sight.pixel);
}

function describePointed(event) {
  const [x, y] = pointedPlace(event);
  const distance = (droplet) => Math.hypot(droplet.x - x, droplet.y - y);
  const inPlane = shapesOf(currentSlide()).droplets.filter(
    (droplet) => droplet.near || droplet.ellipse,
  );
  const [nearest] = inPlane.sort((a, b) => distance(a) - distance(b));
  const size = nearest && !data.points ? `, ${plural(nearest.size, "site")}` : "";
  byId("pointed").textContent = nearest
    ? `track ${nearest.track}${size}${nearest.cut ? ", cut" : ""}`
    : "";
}

function toggleZoom(event) {
  const place = pointedPlace(event);
  sight.zoom = sight.zoom === 1 ? ZOOM : 1;
  sight.focus = place.map((at, k) => Math.min(Math.max(at / extent[k], 0), 1));
  picture.classList.toggle("zoomed", sight.zoom > 1);
  showSlide();
}

let timer = 0;

function togglePlay() {
  const advance = () => {
    slider.value = (slider.valueAsNumber + 1) % data.slides.length;
    showSlide();
  };
  clearInterval(timer);
  timer = timer ? 0 : setInterval(advance, PLAY_MILLISECONDS);
  byId("play").textContent = timer ? "Pause" : "Play";
}

function goToSlide(place) {
  if (timer) togglePlay();
  slider.value = place;
  showSlide();
  byId("viewer").scrollIntoView();
}

function describeLeftOut() {
  const unit = `lengths in ${data.lengthUnit === "site" ? "sites" : "the input's units"}`;
  const place = (at) => precise(at, area.spacing);
  const span = (k) => `${"xy"[k]} from ${place(area.low[k])} to ${place(area.high[k])}`;
  const stride = Math.max(...data.slides.map((slide) => slide.imageStride ?? 1));
  const parts = [
    `x runs to the right and y up, with ${unit}. Click to zoom.`,
    !data.points && "A droplet is drawn as the ellipse with its second moments.",
    data.slides.length < frameCount &&
      `The slider holds ${data.slides.length} of the ${whole(frameCount)} frames: evenly spaced ones, and those that look worst.`,
    !area.whole && `Only a window is drawn: ${span(0)} and ${span(1)}.`,
    data.dim === 3 &&
      `This is the section z = ${place(area.plane)}, with the centres, links and events within ${short(area.depth / 2, 3)} of it, and the changes within twice that.`,
    stride > 1 && `The field is thinned, to as few as one site in ${stride} along each axis.`,
    data.fieldNote && `${data.fieldNote[0].toUpperCase()}${data.fieldNote.slice(1)}.`,
  ];
  return parts.filter(Boolean).join(" ");
}

function startPlayer() {
  for (const name of Object.keys(layers)) {
    const box = html("input", { type: "checkbox", id: `show-${name}` });
    box.checked = layers[name];
    box.addEventListener("change", () => {
      layers[name] = box.checked;
      showSlide();
    });
    byId("layers").append(html("label", {}, box, ` ${LAYER_LABELS[name] ?? name}`));
  }
  byId("key").append(
    ...(hasField
      ? [key("droplet site", "#bcd9f3", "block"), key("background", "#8a919b", "block")]
      : []),
    ...(hasField && settings.mask ? [key("solid", "#4a3e34", "block")] : []),
    key("lost link", COLOURS.lost),
    key("gained link", COLOURS.gained),
    key("event", COLOURS.amber, "dot"),
    key("birth, death, merge, split or unmatched", COLOURS.purple, "ring"),
  );
  byId("left-out").textContent = describeLeftOut();
  slider.max = data.slides.length - 1;
  slider.value = Math.min(1, data.slides.length - 1); // the first frame has no changes
  slider.disabled = byId("play").disabled = data.slides.length === 1;
  slider.addEventListener("input", showSlide);
  byId("play").addEventListener("click", togglePlay);
  picture.addEventListener("click", toggleZoom);
  picture.addEventListener("pointermove", describePointed);
  addEventListener("resize", showSlide);
}
