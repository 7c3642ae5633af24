const source = dataOf("source");
const form = byId("query");
const fields = new Map(source.inputs.map(({ name }, place) => [name, form.querySelector(`[data-input="${place}"]`)]));
const MOST_FIRED = 50;

function holds([kind, operand, low, high], values) {
  if (kind === "name") return values[operand] === 1n;
  if (kind === "not") return !holds(operand, values);
  const total =
    kind === "count"
      ? operand.filter((vote) => holds(vote, values)).length
      : operand.reduce((sum, [place, factor]) => sum + BigInt(factor) * values[place], 0n);
  return BigInt(low) <= total && total <= BigInt(high);
}

function runProgram(inputs) {
  const values = Array.from({ length: source.names }, (_, place) => inputs[place] ?? 0n);
  for (const [names, rules] of source.strata) {
    for (let changed = true; changed; ) {
      changed = false;
      for (const [condition, conclusions] of rules.map((index) => source.rules[index])) {
        if (!holds(condition, values)) continue;
        for (const name of conclusions.filter((name) => names.includes(name) && !values[name])) {
          values[name] = 1n;
          changed = true;
        }
      }
    }
  }
  return {
    outputs: source.results.map((place) => values[place]),
    fired: source.rules.flatMap(([condition], index) => (holds(condition, values) ? [index] : [])),
    claims: source.claims.map((condition) => holds(condition, values)),
  };
}

function runTable(inputs) {
  const fits = (cell, place) =>
    cell.some(([low, high]) => BigInt(low) <= inputs[place] && inputs[place] <= BigInt(high));
  const row = source.rows.findIndex(([cells]) => cells.every(fits));
  if (row < 0) return { outputs: source.words.map(() => 0n), fired: [], claims: [] };
  return { outputs: [1, row, ...source.rows[row][1]].map(BigInt), fired: [row], claims: [] };
}

function addressOf(text) {
  const bytes = text.split(".");
  if (bytes.length !== 4 || !bytes.every((byte) => /^(0|[1-9]\d*)$/.test(byte) && byte < 256)) return null;
  return bytes.reduce((sum, byte) => sum * 256n + BigInt(byte), 0n);
}

// Spreadsheets may write 22 as 22.0, but 22.000 could be thousands.
function wholeNumberOf(text) {
  const [, sign, prefixed, decimal] = text.match(/^([+−-]?)(?:(0x[\da-f]+|0b[01]+)|(\d+)(?:\.00?)?)$/i) ?? [];
  return sign === undefined ? null : BigInt(prefixed ?? decimal) * (sign && sign !== "+" ? -1n : 1n);
}

function typedValue({ name, low, high, isAddress }) {
  const field = fields.get(name);
  if (isBit(field)) return BigInt(field.checked);
  const text = field.value.trim() || "0";
  const truth = BigInt(high) - BigInt(low) === 1n && /^[a-z]+$/i.test(text) && bitOf(text) !== undefined ? BigInt(bitOf(text)) : null;
  const value = truth ?? (isAddress ? addressOf(text) : null) ?? wholeNumberOf(text);
  if (value !== null && BigInt(low) <= value && value <= BigInt(high)) return value;
  refuse(`${name} takes ${isAddress ? "an address such as 10.0.0.1" : `a whole number from ${low} to ${high}`}.`, field);
}

function showAnswer() {
  for (const field of fields.values()) field.parentElement.classList.toggle("on", field.checked);
  const { outputs, fired, claims } = (source.rows ? runTable : runProgram)(source.inputs.map(typedValue));
  document.querySelectorAll("#outputs li").forEach((entry, place) => {
    const word = fired.length ? source.words[place][outputs[place]] : undefined;
    entry.querySelector("b").textContent = `${outputs[place]}${word ? ` (${word})` : ""}`;
    entry.classList.toggle("on", Boolean(outputs[place]));
  });
  const lines = fired.slice(0, MOST_FIRED).map((index) => source.texts[index].join(": "));
  if (fired.length > MOST_FIRED) lines.push(`and ${fired.length - MOST_FIRED} more`);
  if (!fired.length) lines.push(source.rows ? "No row fits." : "No rule fires.");
  byId("firing").replaceChildren(...lines.map((line) => element("li", line)));
  const lit = new Set(fired);
  document.querySelectorAll("#rules tr").forEach((row, index) => row.classList.toggle("on", lit.has(index)));
  document.querySelectorAll("#claims td:last-child").forEach((cell, index) => {
    cell.textContent = claims[index] ? "holds" : "broken";
    cell.className = `result ${claims[index] ? "pass" : "fail"}`;
  });
}

follow(form, fields, showAnswer);
