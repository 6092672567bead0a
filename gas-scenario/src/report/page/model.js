"use strict";
// The page's data, and what is chosen. Text from the data only ever goes to textContent or a canvas.

const byId = id => document.getElementById(id);
const report = JSON.parse(byId("data").textContent);
const words = report.words;

const [LIFE, ABILITY, EFFECT, TAG] = [0, 1, 2, 3];
const [STORY, DETAIL, STEP, FAILURE, MILESTONE] = [0, 1, 2, 3, 4];
const start = Math.min(...report.machines.map(machine => machine.start ?? 0));
const end = Math.max(start + 1, ...report.machines.map(machine => machine.end));
const margin = (end - start) / 50;

for (const machine of report.machines) {
  machine.log = machine.log
    .map(([at, lane, text, cause, tone]) => ({ at, lane: machine.lanes[lane], text, cause, tone }))
    .sort((a, b) => a.at - b.at);
  for (const lane of machine.lanes) {
    lane.rows = pack(lane.bars);
    lane.marks = [];
    lane.folded = machine.lanes.length > 8;
    for (const plot of lane.plots) {
      plot.points = plot.points.map(([at, value, base, why]) => ({ at, value, base, why }));
      plot.low = plot.points.reduce((low, point) => Math.min(low, point.value), 0);
      plot.high = plot.points.reduce((high, point) => Math.max(high, point.value), 0);
    }
  }
  for (const line of machine.log) {
    if (line.tone === MILESTONE || line.tone === FAILURE) line.lane?.marks.push(line);
  }
}

const chosen = { machine: report.machines[0], lane: null, plot: -1, at: start, from: start - margin, to: end + margin };

/** For each kind of bar, rows in which none overlap. */
function pack(bars) {
  const kinds = [[], [], [], []];
  for (const [kind, label, note, at, ended] of bars) {
    const bar = { kind, label, note, at, until: ended ?? Infinity };
    const free = kinds[kind].find(row => row.at(-1).until <= at);
    if (free) free.push(bar); else kinds[kind].push([bar]);
  }
  return kinds;
}

/** The index of the last item at or before a time, or -1. */
function indexAt(items, time) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (items[middle].at <= time) low = middle + 1; else high = middle;
  }
  return low - 1;
}

function barAt(row, time) {
  const bar = row[indexAt(row, time)];
  return bar && (time < bar.until || time === bar.at) ? bar : null;
}

const seconds = time => (time / 1000).toFixed(3);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
