
// The side panel, the controls, and the start.

const LINES = 80;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const faint = text => element("span", "faint", text);
const pair = (name, ...value) => element("div", "pair", element("span", "", name), element("span", "", ...value));

function describe(bar) {
  const time = bar.until === bar.at ? `at ${bar.at / 1000}`
    : bar.until === Infinity ? `since ${bar.at / 1000}` : `${bar.at / 1000} to ${bar.until / 1000}`;
  return [`${time} s`, words[bar.note]].filter(Boolean).join(", ");
}

function showState() {
  const { lane, at } = chosen;
  if (!lane) return byId("state").replaceChildren(faint("There are no actors."));
  const held = lane.rows.map(rows => rows.map(row => barAt(row, at)).filter(Boolean));
  const parts = [element("h2", "", lane.name, faint(` ${lane.archetype} at ${seconds(at)} s`))];
  if (!held[LIFE].length) return byId("state").replaceChildren(...parts, faint("is not in the world"));
  for (const bar of held.flat()) {
    parts.push(pair(faint(["life", "ability", "effect", "tag"][bar.kind]), words[bar.label], faint(" " + describe(bar))));
  }
  // What changes or has modifiers comes first.
  const values = lane.plots.map(plot => ({ plot, point: plot.points[indexAt(plot.points, at)] })).filter(it => it.point);
  const interest = ({ plot, point }) => (point.base !== point.value) + (plot.points.length > 1);
  for (const { plot, point } of values.sort((a, b) => interest(b) - interest(a))) {
    const why = words[point.why];
    const modified = point.base !== point.value || why && !why.startsWith("at its");
    parts.push(pair(words[plot.name], element("b", "", String(point.value)), faint(modified ? ` base ${point.base}\n${why}` : " " + why)));
  }
  byId("state").replaceChildren(...parts);
}

/** Up to `count` lines that pass the filters, going one way from an index. */
function linesFrom(index, direction, count) {
  const [log, found] = [chosen.machine.log, []];
  const [wanted, own, details] = [byId("find-event").value.toLowerCase(), byId("only-actor").checked, byId("details").checked];
  const matching = new Map();
  const matches = text => matching.get(text) ?? matching.set(text, text.toLowerCase().includes(wanted)).get(text);
  for (; log[index] && found.length < count; index += direction) {
    const line = log[index];
    if (line.tone === DETAIL && !details || own && line.lane !== chosen.lane) continue;
    if (!wanted || matches(words[line.text]) || line.lane && matches(line.lane.name)) found.push(line);
  }
  return found;
}

function showLine(line) {
  const text = element("span", { [STEP]: "step", [FAILURE]: "failure" }[line.tone] ?? "", `${line.lane?.name ?? ">"} ${words[line.text]}`);
  if (line.cause !== null) text.append(faint(` ← ${words[line.cause]}`));
  const row = element("div", "line " + (line.at > chosen.at ? "later" : line.at === chosen.at ? "now" : ""), faint(seconds(line.at)), text);
  row.onclick = () => {
    chosen.lane = line.lane ?? chosen.lane;
    moveCursor(line.at);
  };
  return row;
}

function showLog() {
  const index = indexAt(chosen.machine.log, chosen.at);
  const before = linesFrom(index, -1, LINES).reverse().map(showLine);
  const log = byId("log");
  log.replaceChildren(...before, ...linesFrom(index + 1, 1, LINES).map(showLine));
  log.scrollTop = (before.at(-1)?.offsetTop ?? 0) - log.clientHeight * 0.7;
}

function update() {
  if (document.activeElement !== byId("time")) byId("time").value = seconds(chosen.at);
  drawLanes();
  showState();
  showLog();
}

function moveCursor(time) {
  chosen.at = clamp(Math.round(time), start, end);
  if (chosen.at < chosen.from || chosen.at > chosen.to) frame(chosen.to - chosen.from, chosen.at, 0.5); else update();
}

function chooseMachine(index, actor) {
  chosen.machine = report.machines[index];
  chosen.lane = chosen.machine.lanes.find(lane => lane.name === actor) ?? chosen.machine.lanes[0];
  byId("machine").selectedIndex = index;
  layOut();
}

function begin() {
  document.title = byId("title").textContent = report.title;
  if (report.cut) byId("cut").textContent = "The match goes on past the events that a page can hold.";
  byId("machine").append(...report.machines.map(machine => new Option(machine.name)));
  byId("machine-label").hidden = report.machines.length === 1;

  const changes = new Map();
  for (const plot of report.machines[0].lanes.flatMap(lane => lane.plots)) {
    changes.set(plot.name, (changes.get(plot.name) ?? 0) + plot.points.length);
  }
  const plots = [...changes.keys()].sort((a, b) => changes.get(b) - changes.get(a));
  chosen.plot = plots.find(name => words[name] === "Health") ?? plots[0];
  byId("plot").append(...plots.map(name => new Option(words[name], name, false, name === chosen.plot)));

  const redo = () => { layOut(); update(); };
  byId("plot").onchange = event => { chosen.plot = Number(event.target.value); redo(); };
  byId("machine").onchange = event => { chooseMachine(event.target.selectedIndex, chosen.lane?.name); update(); };
  byId("find-actor").oninput = onresize = matchMedia("(prefers-color-scheme: dark)").onchange = redo;
  byId("find-event").oninput = byId("only-actor").onchange = byId("details").onchange = showLog;
  byId("time").oninput = event => moveCursor(1000 * Number(event.target.value));
  byId("zoom-in").onclick = () => zoom(1 / 2, chosen.at);
  byId("zoom-out").onclick = () => zoom(2, chosen.at);
  byId("zoom-all").onclick = () => zoom(Infinity, chosen.at);
  scroller.onscroll = drawLanes;
  onkeydown = event => {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!direction || event.target.matches?.("select, input:not([type=checkbox])")) return;
    const log = chosen.machine.log;
    const [next] = linesFrom(direction > 0 ? indexAt(log, chosen.at) + 1 : indexAt(log, chosen.at - 1), direction, 1);
    if (next) moveCursor(next.at);
  };

  // A link can say where to look: report.html#at=12.5&actor=ann&machine=bob
  const link = new URLSearchParams(location.hash.slice(1));
  chooseMachine(Math.max(0, report.machines.findIndex(it => it.name === link.get("machine"))), link.get("actor"));
  const failure = chosen.machine.log.find(line => line.tone === FAILURE);
  moveCursor(link.has("at") ? 1000 * Number(link.get("at")) || 0 : failure?.at ?? start);
}

begin();
