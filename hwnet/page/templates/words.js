// A query in the words of `hwnet run`. `fields` maps the name of each input to its control.
const isBit = (field) => field?.type === "checkbox";

function bitOf(text) {
  const [, one, zero] = text.trim().match(/^(?:(true|yes|on|\+?(?:0[xb])?0*1(?:\.00?)?)|(false|no|off|[+−-]?(?:0[xb])?0+(?:\.00?)?))$/i) ?? [];
  return one ? true : zero ? false : undefined;
}

const lists = (field, value) => [...(field.options ?? [])].some((option) => option.value === value);

// The name and the value that a word stands for. Either may hold "=", so the last that fits parts them.
function readingOfWord(fields, word) {
  const splits = [...word.matchAll(/=/g)].map(({ index }) => [word.slice(0, index), word.slice(index + 1)]);
  const readings = [...splits.reverse(), [word]].flatMap(([spelling, value]) => {
    const name = [spelling, spelling.normalize("NFC")].find((each) => fields.has(each));
    return name !== undefined && (value !== undefined || isBit(fields.get(name))) ? [[name, value ?? "1"]] : [];
  });
  const fits = ([name, value]) => !isBit(fields.get(name)) || bitOf(value) !== undefined;
  return readings.find(([name, value]) => lists(fields.get(name), value)) ?? readings.find(fits) ?? readings[0];
}

function wordsOf(fields) {
  const words = [...fields].flatMap(([name, field]) => {
    if (isBit(field)) return !field.checked ? [] : readingOfWord(fields, name)[0] === name ? name : `${name}=1`;
    const isGiven = field.options ? field.selectedIndex >= 0 : field.value.trim() || "takesGaps" in field.dataset;
    return isGiven ? `${name}=${field.options ? field.value : field.value.trim()}` : [];
  });
  if (words.some((word) => word.startsWith("-"))) words.unshift("--");
  const quoted = (word) => (/^[\p{L}\p{N}_@%+=:,./-]+$/u.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`);
  return words.map(quoted).join(" ");
}

// As a shell splits a line.
function splitWords(line) {
  const piece = /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)|([^ \t\n'"\\]+)/gs;
  if (line.replace(piece, "").trim()) refuse("A quote is not closed.", byId("words"));
  const words = line.match(new RegExp(`(?:${piece.source})+`, "gs")) ?? [];
  const unquoted = (_, single, double, escaped, plain) => single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped ?? plain;
  return words.slice(words[0] === "--").map((word) => word.replace(piece, unquoted));
}

// A word sets one input, or several bits with commas between them.
function pairsOf(fields, word) {
  const reading = readingOfWord(fields, word);
  if (reading) {
    // A category is also a bit of its own, as in kind=vane=1.
    const [name, value] = reading;
    const [, category, bit] = value.match(/^(.*)=(.*)$/s) ?? [];
    if (lists(fields.get(name), value) || !lists(fields.get(name), category)) return [reading];
    return (bitOf(bit) ?? refuse(`${name}=${category} takes 0 or 1, not ${bit}.`, byId("words"))) ? [[name, category]] : [];
  }
  const names = word.split(",").map((name) => name.trim().normalize("NFC")).filter(Boolean);
  if (names.length && names.every((name) => isBit(fields.get(name)))) return names.map((name) => [name, "1"]);
  refuse(fields.has(word) ? `Write ${word}=VALUE.` : `There is no input for ${word}.`, byId("words"));
}

// An input that is left out is 0. A list picks its entry by `valueFor`.
function fillFromWords(fields, line) {
  const given = new Map();
  for (const [name, value] of splitWords(line).flatMap((word) => pairsOf(fields, word))) {
    if (given.has(name) && given.get(name) !== value) refuse(`${name} is given twice.`, byId("words"));
    given.set(name, value);
  }
  for (const [name, field] of fields) {
    const text = given.get(name);
    if (isBit(field)) field.checked = bitOf(text ?? "0") ?? refuse(`${name} takes 0 or 1, not ${text}.`, byId("words"));
    else if (field.options && text === undefined) field.selectedIndex = -1;
    else if (field.options) field.value = field.valueFor(text);
    else if ("takesGaps" in field.dataset) field.value = text ?? "0";
    else field.value = text?.trim() === "" ? refuse(`Write ${name}=VALUE.`, byId("words")) : (text ?? "");
  }
}
