// Unpacks the slides, whose lists src/report/slides.c and droplets.c lay out, and paints one.

const STEPS_PER_RADIAN = 10000;
const area = data.window;
const extent = area.low.map((low, k) => (area.high[k] - low) / area.step);
const BREAKS = ["birth", "death", "unmatched", "merge", "split"];

function unpack(text) {
  const bytes = new DataView(Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer);
  return Array.from({ length: bytes.byteLength / 2 }, (_, i) => bytes.getInt16(2 * i, true));
}

function rows(numbers, width) {
  return Array.from({ length: numbers.length / width }, (_, i) =>
    numbers.slice(i * width, (i + 1) * width),
  );
}

// The corners of a section come in no order, but it is convex.
function inTurn(corners) {
  const [x, y] = [0, 1].map((k) => sum(corners.map((corner) => corner[k])) / corners.length);
  const angle = (corner) => Math.atan2(corner[1] - y, corner[0] - x);
  return corners.sort((a, b) => angle(a) - angle(b));
}

function unpackDroplets(slide) {
  const cells = unpack(slide.cells);
  let at = 0;
  return rows(unpack(slide.droplets), 10).map(
    ([x, y, dx, dy, ex, ey, major, minor, angle, flags], i) => {
      const corners = rows(cells.slice(at + 1, at + 1 + 2 * cells[at]), 2);
      at += 1 + 2 * corners.length;
      return {
        x,
        y,
        dx,
        dy,
        ellipse: major ? [ex, ey, major, minor, angle / STEPS_PER_RADIAN] : null,
        cell: data.dim === 3 ? inTurn(corners) : corners,
        cut: flags & 1,
        followed: flags & 2,
        near: flags & 4,
        track: slide.tracks[i],
        size: slide.sizes[i],
      };
    },
  );
}

function shapesOf(slide) {
  slide.shapes ??= {
    droplets: unpackDroplets(slide),
    links: rows(unpack(slide.links), 4),
    lost: rows(unpack(slide.lost), 4),
    gained: rows(unpack(slide.gained), 4),
    events: rows(unpack(slide.events), 3),
  };
  return slide.shapes;
}

function loadImage(slide) {
  if (!slide.image) return Promise.resolve();
  slide.bitmap = new Image();
  return new Promise((done) => {
    slide.bitmap.onload = slide.bitmap.onerror = done;
    slide.bitmap.src = `data:image/png;base64,${slide.image}`;
  });
}

// Looks up the centres of the shapes in the field. Only a droplet's sites are clearly blue.
function probeCentres(slide) {
  const found = { seen: 0, missed: 0 };
  if (!slide.bitmap?.naturalWidth) return found;
  const { naturalWidth: width, naturalHeight: height } = slide.bitmap;
  const pen = html("canvas", { width, height }).getContext("2d", { willReadFrequently: true });
  pen.drawImage(slide.bitmap, 0, 0);
  const pixels = pen.getImageData(0, 0, width, height).data;
  const [left, low, across, up] = slide.imagePlace;
  for (const { ellipse } of shapesOf(slide).droplets) {
    if (!ellipse || ellipse[3] < (2 * across) / width) continue;
    const x = Math.floor(((ellipse[0] - left) / across) * width);
    const y = Math.floor(((ellipse[1] - low) / up) * height);
    if (x < 0 || x >= width || y < 0 || y >= height) continue;
    found.seen++;
    found.missed += pixels[4 * (y * width + x) + 2] < 210;
  }
  return found;
}

function trackColour(track) {
  const hue = (Number(track.slice(-9)) * 137.508) % 360;
  return `hsl(${hue} 62% 68% / 0.8)`;
}

function pathOf(lines, closed = false) {
  const path = new Path2D();
  for (const corners of lines) {
    corners.forEach(([x, y], i) => (i ? path.lineTo(x, y) : path.moveTo(x, y)));
    if (closed && corners.length) path.lineTo(...corners[0]);
  }
  return path;
}

const segments = (list) => pathOf(list.map((ends) => rows(ends, 2)));

function ellipses(list) {
  const path = new Path2D();
  for (const [x, y, major, minor = major, angle = 0] of list) {
    path.moveTo(x + major * Math.cos(angle), y + major * Math.sin(angle));
    path.ellipse(x, y, major, minor, angle, 0, 2 * Math.PI);
  }
  return path;
}

// The shifts of the periodic images that may reach into the box.
function images(slide) {
  const [ax, ay, bx, by] = slide.periods;
  const range = (period) => (period ? [0, -1, 1] : [0]);
  return range(by).flatMap((j) => range(ax).map((i) => [i * ax + j * bx, i * ay + j * by]));
}

// Lists what to paint, from the bottom up. A width is in pixels, and `pixel` is one in steps.
function strokesOf(slide, layers, pixel) {
  const shapes = shapesOf(slide);
  const { droplets } = shapes;
  const onField = layers.field && slide.bitmap;
  const dot = Math.min(Math.max(area.spacing / area.step / 12, 1.2 * pixel), 3.5 * pixel);
  const list = [];
  if (layers.tracks) {
    for (const droplet of droplets) {
      const path = data.points
        ? pathOf([droplet.cell], true)
        : ellipses(droplet.ellipse ? [droplet.ellipse] : []);
      list.push({ path, fill: trackColour(droplet.track) });
    }
  }
  for (const cut of layers.droplets ? [0, 1] : []) {
    const path = ellipses(
      droplets
        .filter((droplet) => droplet.ellipse && droplet.cut === cut)
        .map((droplet) => droplet.ellipse),
    );
    const tint = cut ? "#e3e6ea" : "#d5e6f7";
    list.push({
      path,
      fill: onField || layers.tracks ? null : tint,
      stroke: cut ? "#5d6875" : COLOURS.blue,
      width: 1,
    });
  }
  if (layers.cells)
    list.push({
      path: pathOf(
        droplets.map((droplet) => droplet.cell),
        true,
      ),
      stroke: onField ? "#3d4652" : "#a4adb8",
      width: 0.8,
    });
  if (layers.links) list.push({ path: segments(shapes.links), stroke: "#1f66ad80", width: 0.9 });
  const near = droplets.filter((droplet) => droplet.near);
  if (layers.moves) {
    const moves = near
      .filter((droplet) => droplet.followed)
      .map(({ x, y, dx, dy }) => [x - dx, y - dy, x, y]);
    list.push({ path: segments(moves), stroke: COLOURS.ink, width: 1.1 });
  }
  list.push({ path: ellipses(near.map(({ x, y }) => [x, y, dot])), fill: COLOURS.ink });
  for (const kind of layers.changes ? ["lost", "gained"] : []) {
    list.push({ path: segments(shapes[kind]), stroke: COLOURS[kind], width: 2.6 });
  }
  if (layers.events) {
    const marks = (breaks, radius) =>
      ellipses(
        shapes.events
          .filter(([, , kind]) => BREAKS.includes(data.kinds[kind]) === breaks)
          .map(([x, y]) => [x, y, radius * pixel]),
      );
    list.push({ path: marks(false, 3.6), fill: COLOURS.amber, stroke: "#fff", width: 1 });
    list.push({ path: marks(true, 8), stroke: COLOURS.purple, width: 2.4 });
  }
  return list;
}

// The pen's units are steps.
function paintSlide(pen, slide, layers, pixel) {
  const box = pathOf([rows(slide.box, 2)], true);
  pen.save();
  pen.lineCap = pen.lineJoin = "round";
  pen.clip(box);
  if (layers.field && slide.bitmap?.naturalWidth) {
    pen.imageSmoothingEnabled = slide.imagePlace[2] / slide.bitmap.naturalWidth < 2 * pixel;
    pen.drawImage(slide.bitmap, ...slide.imagePlace);
  }
  const shifts = images(slide);
  for (const { path, fill: colour, stroke, width } of strokesOf(slide, layers, pixel)) {
    for (const [x, y] of shifts) {
      pen.translate(x, y);
      if (colour) {
        pen.fillStyle = colour;
        pen.fill(path);
      }
      if (stroke) {
        pen.strokeStyle = stroke;
        pen.lineWidth = width * pixel;
        pen.stroke(path);
      }
      pen.translate(-x, -y);
    }
  }
  pen.restore();
  pen.strokeStyle = COLOURS.grey;
  pen.lineWidth = pixel;
  pen.stroke(box);
}
