const source = dataOf("source");
const form = byId("query");
const fields = new Map(source.inputs.map(({ name }, place) => [name, form.querySelector(`[data-input="${place}"]`)]));
const MOST_FIRED = 50;

// The state before the next step, in a program with time.
let memory = source.operators?.map(() => 0);

function holds([kind, operand, low, high], values, state) {
  if (kind === "past") return looksBack(operand, values, state);
  if (kind === "name") return values[operand] === 1n;
  if (kind === "bit") return ((values[operand] >> BigInt(low)) & 1n) === 1n;
  if (kind === "not") return !holds(operand, values, state);
  const total =
    kind === "count"
      ? operand.filter((vote) => holds(vote, values, state)).length
      : operand.reduce((sum, [place, factor]) => sum + BigInt(factor) * values[place], 0n);
  return BigInt(low) <= total && total <= BigInt(high);
}

function runProgram(inputs, state = memory) {
  const values = Array.from({ length: source.names }, (_, place) => inputs[place] ?? 0n);
  for (const [names, rules] of source.strata) {
    for (let changed = true; changed; ) {
      changed = false;
      for (const [condition, conclusions] of rules.map((index) => source.rules[index])) {
        if (!holds(condition, values, state)) continue;
        for (const name of conclusions.filter((name) => names.includes(name) && !values[name])) {
          values[name] = 1n;
          changed = true;
        }
      }
    }
  }
  return {
    values,
    outputs: source.results.map((place) => values[place]),
    fired: source.rules.flatMap(([condition], index) => (holds(condition, values, state) ? [index] : [])),
    claims: source.claims.map((condition) => holds(condition, values, state)),
  };
}

function runTable(inputs) {
  const fits = (cell, place) =>
    cell.some(([low, high]) => BigInt(low) <= inputs[place] && inputs[place] <= BigInt(high));
  const row = source.rows.findIndex(([cells]) => cells.every(fits));
  if (row < 0) return { outputs: source.outputs.map(() => 0n), fired: [], claims: [] };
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

// A number as a count of its type's last decimal place, and whether that count is exact.
function amountOf(text, { places }) {
  const whole = wholeNumberOf(text);
  if (whole !== null) return [whole * 10n ** BigInt(places), true];
  const [, sign, before, after = "", exponent = 0] = text.match(/^([+−-]?)(?=[.,]?\d)(\d*)(?:[.,](\d+))?(?:e-(\d\d?))?$/i) ?? [];
  if (!places || sign === undefined || /^[+−-]?[1-9]\d{0,2},\d{3}$/.test(text)) return [null, false];
  const digits = BigInt(before + after) * 10n ** BigInt(places) * (sign && sign !== "+" ? -1n : 1n);
  const unit = 10n ** BigInt(after.length + Number(exponent));
  return [digits / unit, digits % unit === 0n];
}

function decimalText(amount, places) {
  const digits = `${amount < 0 ? -amount : amount}`.padStart(places + 1, "0");
  const point = digits.length - places;
  return `${amount < 0 ? "-" : ""}${digits.slice(0, point)}.${digits.slice(point)}`.replace(/\.?0*$/, "");
}

function rawOf(text, type) {
  const [amount, isExact] = amountOf(text, type);
  if (!isExact) return null;
  const [steps, scale] = [amount - BigInt(type.offset), BigInt(type.scale)];
  return steps % scale === 0n ? steps / scale : null;
}

function codeOf(text, { words, hasNumerals }) {
  if (!text) return words[0] ? 0n : null;
  const word = words.includes(text) ? text : text.replace(/^"([^"]+)"$/, "$1");
  const alike = words.includes(word) ? [word] : words.filter((known) => known.toLowerCase() === word.toLowerCase());
  if (alike.length === 1) return BigInt(words.indexOf(alike[0]));
  return hasNumerals && !text.includes("x") ? null : wholeNumberOf(text);
}

function rawValue(text, type) {
  if (type.words.length) return codeOf(text, type);
  if (type.isBoolean && /^[a-z]+$/i.test(text) && bitOf(text) !== undefined) return BigInt(bitOf(text));
  return (type.isAddress ? addressOf(text) : null) ?? rawOf(text || "0", type);
}

function wanted({ isAddress, words, span, places }) {
  if (isAddress) return "an address such as 10.0.0.1";
  if (words.length) return `one of ${span}`;
  return `a ${places ? "" : "whole "}number from ${span}`;
}

function typedValue(type) {
  const field = fields.get(type.name);
  if (isBit(field)) return BigInt(field.checked);
  const value = rawValue(field.value.trim(), type);
  if (value !== null && BigInt(type.low) <= value && value <= BigInt(type.high)) return value;
  refuse(`${type.name} takes ${wanted(type)}.`, field);
}

function showAnswer() {
  for (const field of fields.values()) field.parentElement.classList.toggle("on", field.checked);
  const { outputs, fired, claims } = (source.rows ? runTable : runProgram)(source.inputs.map(typedValue));
  document.querySelectorAll("#outputs li").forEach((entry, place) => {
    const { words, scale, offset, places } = source.outputs[place];
    const word = fired.length ? words[outputs[place]] : undefined;
    const number = decimalText(outputs[place] * BigInt(scale) + BigInt(offset), places);
    entry.querySelector("b").textContent = `${number}${word ? ` (${word})` : ""}`;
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

const update = follow(form, fields, showAnswer);
