
// The lanes. Only what is on screen is drawn, and at most one shape for each pixel of a row.

const [GUTTER, AXIS, ROW, PLOT, GAP] = [150, 24, 17, 30, 8];
const [scroller, canvas] = [byId("scroller"), byId("lanes")];
const pen = canvas.getContext("2d");
let placed = [];
let colours = {};

const xOf = time => GUTTER + (time - chosen.from) / (chosen.to - chosen.from) * (scroller.clientWidth - GUTTER);
const timeOf = x => chosen.from + (x - GUTTER) / (scroller.clientWidth - GUTTER) * (chosen.to - chosen.from);
const colour = name => colours[name] ??= getComputedStyle(canvas).getPropertyValue("--" + name);

function layOut() {
  const wanted = byId("find-actor").value.toLowerCase();
  let top = AXIS;
  placed = chosen.machine.lanes.filter(lane => lane.name.toLowerCase().includes(wanted)).map(lane => {
    const rows = lane.folded ? [...lane.rows[LIFE], ...lane.rows[ABILITY].slice(0, 1)] : lane.rows.flat();
    const plots = lane.plots.filter(plot => plot.name === chosen.plot || !lane.folded && plot.points.length > 1);
    const height = Math.max(1, rows.length) * ROW + plots.length * PLOT + GAP;
    top += height;
    return { lane, rows, plots, top: top - height, height };
  });
  byId("spacer").style.height = Math.max(0, top - scroller.clientHeight) + "px";
}

/** Text cut off at a width. */
function write(text, x, y, width, ink = "ink", weight = "") {
  pen.save();
  pen.beginPath();
  pen.rect(x, y, width, ROW);
  pen.clip();
  pen.font = `${weight} 11px system-ui, sans-serif`;
  pen.fillStyle = colour(ink);
  pen.fillText(text, x, y + 12);
  pen.restore();
}

function fill(name, x, y, width, height) {
  pen.fillStyle = colour(name);
  pen.fillRect(x, y, width, height);
}

/** Visits the items on screen, skipping those that fall on a pixel which `visit` says it has covered. */
function eachVisible(items, visit) {
  let index = Math.max(0, indexAt(items, chosen.from));
  while (index < items.length && items[index].at <= chosen.to) {
    index = Math.max(index + 1, indexAt(items, timeOf(visit(items[index]))));
  }
}

function barColour(bar) {
  if (bar.kind !== LIFE) return ["", "ability", "effect", "tag"][bar.kind];
  return words[bar.label] === "alive" ? "alive" : /dead|between/i.test(words[bar.label]) ? "gone" : "hurt";
}

function drawRow(row, y) {
  eachVisible(row, bar => {
    if (bar.until < chosen.from) return GUTTER;
    const x = Math.max(GUTTER, xOf(bar.at));
    const width = Math.max(2, xOf(Math.min(bar.until, chosen.to)) - x - 1);
    fill(barColour(bar), x, y + 1, width, ROW - 2);
    const next = row[indexAt(row, bar.at) + 1];
    const room = bar.until > bar.at ? width : xOf(next?.at ?? chosen.to) - x;
    if (room > 28) write(words[bar.label], x + 4, y, room - 6);
    return x + width;
  });
}

function drawPlot(plot, lane, y) {
  const yOf = value => y + PLOT - 3 - (value - plot.low) / (plot.high - plot.low || 1) * (PLOT - 6);
  const until = Math.min(chosen.to, lane.rows[LIFE][0]?.at(-1).until ?? Infinity);
  if (until < chosen.from || plot.points[0].at > chosen.to) return;
  let index = Math.max(0, indexAt(plot.points, chosen.from));
  let [left, level] = [Math.max(GUTTER, xOf(plot.points[index].at)), yOf(plot.points[index].value)];
  const first = left;
  pen.beginPath();
  pen.moveTo(left, level);
  for (index++; index < plot.points.length && plot.points[index].at <= until;) {
    // All the points in one pixel become one upright stroke, so that no peak is lost.
    left = Math.round(xOf(plot.points[index].at));
    pen.lineTo(left, level);
    const next = Math.min(until, Math.max(timeOf(left + 0.5), plot.points[index].at));
    let [top, bottom] = [level, level];
    for (; index < plot.points.length && plot.points[index].at <= next; index++) {
      level = yOf(plot.points[index].value);
      [top, bottom] = [Math.min(top, level), Math.max(bottom, level)];
    }
    for (const height of [top, bottom, level]) pen.lineTo(left, height);
  }
  pen.lineTo(xOf(until), level);
  pen.strokeStyle = pen.fillStyle = colour("plot");
  pen.stroke();
  pen.lineTo(xOf(until), yOf(0));
  pen.lineTo(first, yOf(0));
  pen.globalAlpha = 0.12;
  pen.fill();
  pen.globalAlpha = 1;
}

function drawLane({ lane, rows, plots, top, height }, index) {
  let y = top - scroller.scrollTop;
  if (y + height < 0 || y > scroller.clientHeight) return;
  fill(lane === chosen.lane ? "chosen" : index % 2 ? "band" : "page", 0, y, scroller.clientWidth, height);
  y += GAP / 2;
  write((lane.folded ? "▸ " : "▾ ") + lane.name, 8, y, GUTTER - 12, "ink", "bold");
  if (rows.length > 1) write(lane.archetype, 20, y + ROW, GUTTER - 24, "faint");
  rows.forEach((row, place) => drawRow(row, y + place * ROW));
  eachVisible(lane.marks, mark => {
    if (mark.at >= chosen.from) fill(mark.tone === FAILURE ? "cursor" : "faint", xOf(mark.at) - 1, y - 2, 2, 5);
    return xOf(mark.at) + 3;
  });
  y += Math.max(1, rows.length) * ROW;
  for (const plot of plots) {
    const value = plot.points[indexAt(plot.points, chosen.at)]?.value ?? "";
    write(`${words[plot.name]} ${value}`, 20, y + 7, GUTTER - 24, "plot");
    drawPlot(plot, lane, y);
    y += PLOT;
  }
}

function drawAxis() {
  fill("page", 0, 0, scroller.clientWidth, AXIS);
  fill("rule", 0, AXIS - 1, scroller.clientWidth, 1);
  const least = Math.max(1, timeOf(80) - timeOf(0));
  const step = [1, 2, 5, 10].map(it => it * 10 ** Math.floor(Math.log10(least))).find(it => it >= least);
  for (let time = Math.max(0, Math.ceil(chosen.from / step) * step); time <= chosen.to; time += step) {
    fill("faint", xOf(time), AXIS - 6, 1, 6);
    write(`${time / 1000} s`, xOf(time) + 4, 4, 76, "faint");
  }
}

function drawLanes() {
  const [width, height, scale] = [scroller.clientWidth, scroller.clientHeight, devicePixelRatio];
  if (width <= GUTTER) return;
  Object.assign(canvas, { width: width * scale, height: height * scale });
  Object.assign(canvas.style, { width: width + "px", height: height + "px" });
  pen.scale(scale, scale);
  colours = {};
  placed.forEach(drawLane);
  drawAxis();
  if (chosen.at >= chosen.from) fill("cursor", xOf(chosen.at) - 0.5, 0, 1.5, height);
}

/** Shows a stretch of this length, with `time` at this share of the width. */
function frame(length, time, share) {
  length = clamp(length, Math.min(20, end - start), end - start + 2 * margin);
  chosen.from = clamp(time - share * length, start - margin, end + margin - length);
  chosen.to = chosen.from + length;
  update();
}

function zoom(factor, time) {
  const length = chosen.to - chosen.from;
  frame(length * factor, time, clamp((time - chosen.from) / length, 0, 1));
}

const placeAt = event => placed.findLast(place => place.top <= event.offsetY + scroller.scrollTop);

canvas.onpointerdown = event => {
  const lane = event.offsetY > AXIS && placeAt(event)?.lane;
  if (lane) chosen.lane = lane;
  if (event.offsetX >= GUTTER) {
    canvas.setPointerCapture(event.pointerId);
    return point(event);
  }
  if (lane) lane.folded = !lane.folded;
  layOut();
  update();
};

canvas.onpointermove = event => {
  if (canvas.hasPointerCapture(event.pointerId)) return point(event);
  const place = placeAt(event);
  const row = place?.rows[Math.floor((event.offsetY + scroller.scrollTop - place.top - GAP / 2) / ROW)];
  const bar = row?.[indexAt(row, timeOf(event.offsetX + 1))];
  const over = bar && event.offsetX >= GUTTER && bar.until >= timeOf(event.offsetX - 3);
  canvas.title = over ? `${words[bar.label]}, ${describe(bar)}` : "";
};

/** Moves the cursor to the pointer, or to an event within a few pixels of it. */
function point(event) {
  const log = chosen.machine.log;
  const near = log[indexAt(log, timeOf(event.offsetX + 3))];
  moveCursor(near?.at >= timeOf(event.offsetX - 3) ? near.at : timeOf(event.offsetX));
}

canvas.addEventListener("wheel", event => {
  const sideways = event.shiftKey ? event.deltaX + event.deltaY : Math.abs(event.deltaX) > Math.abs(event.deltaY) && event.deltaX;
  if (event.ctrlKey || event.metaKey) zoom(Math.exp(clamp(event.deltaY, -50, 50) / 100), timeOf(event.offsetX));
  else if (sideways) frame(chosen.to - chosen.from, timeOf(GUTTER + sideways), 0);
  else return;
  event.preventDefault();
}, { passive: false });
