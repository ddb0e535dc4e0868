// What looks wrong with the run. docs/views.md lists these rules and their limits.

const LEVELS = ["fault", "doubt", "remark", "fine"];
const hasIds = settings.has_ids === "1";
const isLabelled = settings.labels === "1";
const hasThreshold = !data.points && !isLabelled && !settings.phase;

// Advice names only options that go with those of the run.
const otherSide = isLabelled
  ? "give the background the label 0"
  : settings.phase
    ? "give another --phase"
    : `${settings.below === "1" ? "leave out" : "give"} --below`;
const separate = `${Number(settings.separate) > 0 ? "raise" : "give"} --separate`;
const partThem = isLabelled
  ? "give each its own label"
  : `${hasThreshold ? "tighten the threshold or " : ""}${separate}`;
const clusterAdvice = `If it is the continuous phase, ${otherSide}. If droplets touch, ${partThem}.`;
const shareOfTracks = (...names) =>
  sum(names.map((name) => counts[name].total)) / (data.matchable || 1);
const worstFrame = (...names) =>
  names.map((name) => counts[name]).sort((a, b) => b.most - a.most)[0].mostAt;
const worstSlide = (measure) =>
  data.slides.reduce((worst, slide) => (measure(slide) > measure(worst) ? slide : worst));

// Each check gives its level, what it saw, what may help, and a frame that shows it; or nothing.
function checkEmptyFrames() {
  const empty = frameCount - counts.droplets.frames;
  if (!empty) return null;
  const advice = data.points
    ? ""
    : hasThreshold
      ? `Check the threshold and the limits of size, or ${otherSide}.`
      : `Check ${isLabelled ? "that labels are positive" : "--phase"}, and the limits of size.`;
  if (empty === frameCount) return ["fault", `There are no ${noun}.`, advice];
  return [
    "doubt",
    `No ${noun} in ${plural(empty, "frame")}.`,
    `Every track ends there. ${advice}`,
    counts.droplets.leastAt,
  ];
}

function checkPercolation() {
  const { frames, mostAt } = counts.percolating;
  if (!frames) return null;
  const advice = `It joins its own periodic image, and is no droplet. ${clusterAdvice}`;
  return ["fault", `A cluster percolates in ${plural(frames, "frame")}.`, advice, mostAt];
}

function checkGiant() {
  const share = (slide) => slide.largest / Number(settings.fluid_sites);
  const slide = worstSlide(share);
  const dwarfs =
    slide.largest > slide.sites / 2 || slide.largest > (20 * slide.sites) / slide.counts[0];
  if (!(share(slide) > 0.1 && dwarfs)) return null;
  const seen = `One droplet fills ${percent(share(slide))} of the field.`;
  return ["fault", seen, clusterAdvice, slide.frame];
}

// The typical size is that of the droplet of the middle site, which specks do not move.
function checkSpecks() {
  const sizes = data.slides.flatMap((slide) => slide.sizes).sort((a, b) => a - b);
  let left = sum(sizes) / 2;
  const typical = sizes.find((size) => (left -= size) <= 0);
  const share = sizes.filter((size) => size < typical / 50).length / sizes.length;
  if (!(share > 0.1) || checkGiant()) return null;
  const advice = `They have under ${whole(Math.ceil(typical / 50))} sites, where ${whole(typical)} is typical. If they are noise, --min-size drops them.`;
  return ["doubt", `${percent(share)} of the droplets shown are specks.`, advice];
}

function checkJumps() {
  const { most, mostAt } = counts.jump;
  if (most <= 0.1 || hasIds) return null;
  const advice = hasThreshold
    ? "One threshold may not suit all frames, or a frame may be damaged."
    : "";
  return [
    most > 0.3 ? "fault" : "doubt",
    `The number of ${noun} jumps by ${percent(most)} at frame ${mostAt}.`,
    advice,
    mostAt,
  ];
}

function checkUnmatched() {
  const share = shareOfTracks("unmatched");
  if (share <= 0.01) return null;
  const advice = `Their events are missed. Save frames more often${Number(settings.every) > 1 ? ", or lower --every" : ""}.`;
  return [
    share > 0.05 ? "fault" : "doubt",
    `${percent(share)} of ${noun} stay unmatched.`,
    advice,
    counts.unmatched.mostAt,
  ];
}

function checkBirths() {
  const share = shareOfTracks("births", "deaths");
  if (share <= 0.02 || hasIds) return null;
  const advice = `Unless they enter and leave the view, frames may be too far apart or --max-move too small${data.points ? "" : ", or specks may need --min-size"}.`;
  return [
    share > 0.1 ? "fault" : "doubt",
    `${percent(share)} of ${noun} are born or die from one frame to the next.`,
    advice,
    worstFrame("births", "deaths"),
  ];
}

function checkMerges() {
  const [merges, splits] = [counts.merges.total, counts.splits.total];
  if (shareOfTracks("merges", "splits") <= 0.001 || !splits || !merges) return null;
  const advice = `If droplets join and part again, ${partThem}.`;
  return [
    "doubt",
    `${plural(merges, "merge")} and ${plural(splits, "split")}.`,
    advice,
    counts.merges.mostAt,
  ];
}

function checkFrameRate() {
  const steps = frameCount - (data.first === 0 ? 1 : 0);
  const share = counts.lost.total / steps / (counts.links.total / frameCount);
  if (!(share > 0.1)) return null;
  const advice =
    "Swaps run together, and some are undone unseen. Closer frames would tell them apart.";
  return ["doubt", `${percent(share)} of the links are lost from one frame to the next.`, advice];
}

function checkCut() {
  const share =
    sum(data.slides.map((slide) => slide.cut)) / sum(data.slides.map((slide) => slide.counts[0]));
  if (!(share > 1 / 3)) return null;
  const advice =
    "Statistics leave them out. If the ends are real walls or periodic, give --walls or --periodic.";
  return ["remark", `${percent(share)} of droplets are cut by the edge of the view.`, advice];
}

function checkOddValues() {
  const { total, mostAt } = counts.nans;
  return total
    ? ["doubt", `The field holds ${plural(total, "NaN")}.`, "They are taken as background.", mostAt]
    : null;
}

function checkCoincident() {
  const { total, mostAt } = counts.coincident;
  return total
    ? ["doubt", `${plural(total, "coincident centre")}.`, "They have no cell and no links.", mostAt]
    : null;
}

function checkRates() {
  const failure = data.gamma.failure ?? data.map.failure;
  if (data.storedFrames === 1) return ["remark", "There is one frame,", "so nothing is tracked."];
  return failure ? ["remark", "Rates are not shown:", `${failure}.`] : null;
}

function checkFinished() {
  return data.unfinished
    ? ["remark", "The run is unfinished.", "These are the frames saved so far."]
    : null;
}

// `centres` counts the droplets whose centre was looked up in the field, and those that it missed.
function checkField({ seen, missed }) {
  if (seen < 10 || missed < seen / 2) return null;
  const advice =
    "The field may not be the one that was tracked, or the droplets are rings or in several parts.";
  return [
    "doubt",
    `${percent(missed / seen)} of the centres lie on background in the field shown.`,
    advice,
  ];
}

function findings(centres) {
  const checks = [
    checkEmptyFrames,
    checkPercolation,
    checkGiant,
    checkSpecks,
    checkJumps,
    checkUnmatched,
    checkBirths,
    checkMerges,
    checkFrameRate,
    checkCut,
    checkOddValues,
    checkCoincident,
    checkRates,
    checkFinished,
    checkField,
  ];
  const found = checks.map((check) => check(centres)).filter(Boolean);
  if (found.every(([level]) => level === "remark")) {
    const broken = sum(
      ["unmatched", "births", "deaths", "merges", "splits"].map((name) => counts[name].total),
    );
    const tracks = broken
      ? `Tracks start or end in ${plural(broken, "event")}.`
      : "No track is broken.";
    found.unshift(["fine", "Nothing looks wrong.", data.storedFrames > 1 ? tracks : ""]);
    return found;
  }
  return found.sort((a, b) => LEVELS.indexOf(a[0]) - LEVELS.indexOf(b[0]));
}
