// Stepping a program, and its timing diagram. A hold is some steps with the same inputs.
const MOST_COLUMNS = 300;
const MOST_ROWS = 200;
const MOST_WORK = 200000;
const moments = [];

function looksBack(place, values, state) {
  const [kind, operand, other, low, high] = source.operators[place];
  const now = (condition) => holds(condition, values, state);
  const before = state[place];
  if (kind === "was") return before > 0;
  if (kind === "rise") return before > 0 && now(operand);
  if (kind === "since") return now(other) || (before > 0 && now(operand));
  if (kind === "for") return before >= other && now(operand);
  if (kind === "within") return (before > 0 && before <= other) || now(operand);
  const count = remembered(source.operators[place], place, values, state);
  return low <= count && count <= (high ?? Infinity);
}

function valueText({ words, scale, offset, places }, raw) {
  return words[raw] || decimalText(raw * BigInt(scale) + BigInt(offset), places);
}

// What an operator remembers at the next step.
function remembered([kind, operand, other], place, values, state) {
  const now = (condition) => holds(condition, values, state);
  const before = state[place];
  if (kind === "was") return Number(now(operand));
  if (kind === "rise") return Number(!now(operand));
  if (kind === "since") return Number(now(["past", place]));
  if (kind === "for") return now(operand) ? before + 1 : 0;
  if (kind === "within") return now(operand) ? 1 : before + (before > 0);
  return now(other) ? 0 : before + now(operand);
}

// Where only counters move, steps are alike until one of them reaches an edge.
function stepsAlike(state, next) {
  return Math.min(
    ...state.map((before, place) => {
      if (next[place] === before) return Infinity;
      if (before < 2 || next[place] !== before + 1) return 1;
      return (source.edges[place].find((edge) => edge > before) ?? Infinity) - before;
    }),
  );
}

// A column lasts as long as nothing in it changes.
function played({ state, step, columns }, inputs, length) {
  columns = [...columns];
  for (let work = 0, end = step + length; step < end; work++) {
    if (work > MOST_WORK) refuse("Too much happens in that time for this page; use hwnet run --table.");
    const { values, claims } = runProgram(inputs, state);
    const next = source.operators.map((operator, place) => remembered(operator, place, values, state));
    const steps = Math.min(end - step, stepsAlike(state, next));
    const levels = [...values, ...claims];
    if (columns.at(-1)?.levels.join() !== levels.join()) columns.push({ step, levels });
    if (columns.length > MOST_COLUMNS) columns.shift();
    state = state.map((before, place) => before + steps * (next[place] - before));
    step += steps;
  }
  return { state, step, columns };
}

const beforeStart = { state: source.operators.map(() => 0), step: 0, columns: [] };
const present = () => moments.at(-1) ?? beforeStart;

function timeOf(step) {
  const seconds = (step * source.tick[0]) / source.tick[1];
  const [scale, unit] = seconds >= 1 || !step ? [1, "s"] : seconds >= 1e-3 ? [1e3, "ms"] : [1e6, "µs"];
  return `${Number((seconds * scale).toPrecision(14))} ${unit}`;
}

function drawWaves(table, { step, columns }) {
  const row = (heading, className) => {
    const added = Object.assign(table.insertRow(), { className });
    added.append(Object.assign(element("th", heading), { title: heading }));
    return added;
  };
  table.replaceChildren();
  if (!step) return;
  const axis = (heading, text) => row(heading, "axis").append(...columns.map((column) => element("td", text(column.step))));
  axis("from step", grouped);
  if (source.tick) axis("time", timeOf);
  for (const [name, place, role] of source.waves.slice(0, MOST_ROWS)) {
    const cells = columns.map(({ levels }, index) => {
      const level = levels[place];
      const isEdge = index > 0 && columns[index - 1].levels[place] !== level;
      const shape = role === "number" ? "bus" : role === "claim" ? (level ? "kept" : "broken") : level ? "high" : "low";
      const text = shape === "broken" ? "broken" : shape === "bus" ? valueText(source.inputs[place], level) : "";
      const cell = element("td", isEdge || !index ? text : "", `${shape}${isEdge ? " edge" : ""}`);
      cell.ariaLabel = text || (shape === "kept" ? "holds" : String(level));
      return cell;
    });
    row(name, role).append(...cells);
  }
  if (source.waves.length > MOST_ROWS) row(`and ${grouped(source.waves.length - MOST_ROWS)} more`, "axis");
  table.parentElement.scrollLeft = table.scrollWidth;
}

function stepsTyped() {
  const [, whole, decimals = "", unit] = byId("duration").value.trim().match(/^(\d{1,15})(?:\.(\d{1,15}))?\s*(\S*)$/) ?? [];
  const seconds = unit ? Object.hasOwn(source.units, unit) && source.tick && source.units[unit] : [1, 1];
  if (whole && seconds) {
    const tick = unit ? source.tick : [1, 1];
    const above = BigInt(whole + decimals) * BigInt(seconds[0]) * BigInt(tick[1]);
    const below = 10n ** BigInt(decimals.length) * BigInt(seconds[1]) * BigInt(tick[0]);
    if (above && above % below === 0n && above / below < 2n ** 48n) return Number(above / below);
  }
  refuse(`Hold for a whole number of steps${source.tick ? `, each of ${timeOf(1)}` : ""}.`, byId("duration"));
}

function act(change) {
  const moment = byId("moment");
  byId("duration").removeAttribute("aria-invalid");
  try {
    change();
    const { step } = present();
    moment.textContent = `The next is step ${grouped(step)}${source.tick ? `, at ${timeOf(step)}` : ""}.`;
    if (step) moment.textContent += " A column lasts until something changes.";
    moment.className = "note";
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    Object.assign(moment, { textContent: error.message, className: "fail" });
  }
  memory = present().state;
  drawWaves(byId("waves"), present());
  update();
}

const hold = (steps) => moments.push(played(present(), source.inputs.map(typedValue), steps));
byId("step").addEventListener("click", () => act(() => hold(1)));
byId("undo").addEventListener("click", () => act(() => moments.pop()));
byId("restart").addEventListener("click", () => act(() => moments.splice(0)));
byId("stepper").addEventListener("submit", (event) => {
  event.preventDefault();
  act(() => hold(stepsTyped()));
});
act(() => {});

// A report's trace, with the source's answers to it.
for (const figure of document.querySelectorAll("[data-trace]")) {
  const [names, given] = JSON.parse(figure.dataset.trace);
  try {
    const inputsOf = (texts) => source.inputs.map((input) => rawValue(texts[names.indexOf(input.name)] ?? "", input) ?? refuse(`The trace has no value of ${input.name}.`));
    drawWaves(figure, given.reduce((past, [texts, steps]) => played(past, inputsOf(texts), steps), beforeStart));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    figure.replaceWith(element("p", error.message, "note"));
  }
}
