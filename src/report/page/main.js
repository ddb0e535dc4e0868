// Fills the page.

const entry = (name, value) => html("div", {}, html("dt", {}, name), html("dd", {}, value));

function describeDroplets() {
  if (isLabelled) return "labelled droplets";
  if (settings.phase) return `droplets of phase ${settings.phase}`;
  const automatic = settings.threshold_auto === "1" ? " (automatic)" : "";
  return `droplets ${settings.below === "1" ? "below" : "above"} ${short(Number(settings.threshold))}${automatic}`;
}

function showHeader() {
  const input = data.points
    ? [`${data.dim}D points${hasIds ? " with ids" : ""}`]
    : [
        `${data.dim}D field of ${settings.size.replaceAll(", ", " \u00d7 ")} sites`,
        describeDroplets(),
      ];
  const chosen =
    frameCount < data.storedFrames
      ? [`frames ${data.first} to ${data.end - 1} of ${whole(data.storedFrames)}`]
      : [];
  document.title = `${data.path} \u2013 voroflip report`;
  byId("name").textContent = data.path;
  byId("summary").textContent = [
    ...input,
    `${settings.neighbours ?? "delaunay"} neighbours`,
    ...chosen,
  ].join(" \u00b7 ");
  byId("footer").textContent = `Made by voroflip ${data.version}.`;
  byId("settings").append(...Object.entries(settings).map(([name, value]) => entry(name, value)));
}

function showTotals() {
  const { least, most } = counts.droplets;
  const swaps =
    data.dim === 2 ? ["T1 events", counts.t1.total] : ["Gained links", counts.gained.total];
  byId("totals").append(
    entry("Frames", whole(frameCount)),
    entry(
      data.points ? "Points" : "Droplets",
      least === most ? whole(most) : `${whole(least)} \u2013 ${whole(most)}`,
    ),
    entry("Lost links", whole(counts.lost.total)),
    entry(swaps[0], whole(swaps[1])),
    entry("All events", whole(counts.events.total)),
    entry("Unmatched", whole(counts.unmatched.total)),
  );
}

function showFindings() {
  for (const [level, seen, advice, frame] of findings(probeCentres(data.slides.at(-1)))) {
    const item = html(
      "li",
      { class: level },
      html("strong", {}, seen),
      ...withOptions(` ${advice}`),
    );
    const place = data.slides.findIndex((slide) => slide.frame === frame);
    if (place >= 0) {
      const button = html("button", { type: "button" }, `Show frame ${frame}`);
      button.addEventListener("click", () => goToSlide(place));
      item.append(button);
    }
    byId("findings").append(item);
  }
}

showHeader();
showTotals();
startPlayer();
if (frameCount > 1) drawCounts();
if (data.end > 1) {
  drawMap();
  drawGamma();
}
drawDistribution();
if (data.histogram) drawValues(data.histogram);
Promise.all(data.slides.map(loadImage)).then(() => {
  showFindings();
  showSlide();
  document.body.classList.add("ready");
});
