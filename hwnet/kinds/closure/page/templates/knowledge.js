// What the source itself says of a query. A set of attributes is a rising list of their numbers.
const knowledge = dataOf("knowledge");
const everything = netlist.attributes.map((_, attribute) => attribute);

// A hexadecimal digit holds four attributes, the first of them in its lowest bit.
function flagsOf(digits) {
  const nibbles = Array.from(digits, (digit) => parseInt(digit, 16));
  return Uint8Array.from(everything, (attribute) => (nibbles[attribute >> 2] >> (attribute & 3)) & 1);
}

const rows = knowledge.rows?.map(flagsOf);
const allObjects = rows?.map((_, object) => object);

function extentOf(attributes, among = allObjects) {
  return among.filter((object) => attributes.every((attribute) => rows[object][attribute]));
}

function intentOf(objects) {
  return objects.reduce((shared, object) => shared.filter((a) => rows[object][a]), everything);
}

const rulesWaitingFor = everything.map(() => []);
knowledge.rules?.forEach(({ premise }, rule) => premise.forEach((a) => rulesWaitingFor[a].push(rule)));
const premiseSizes = Int32Array.from(knowledge.rules ?? [], ({ premise }) => premise.length);
const facts = [...premiseSizes.keys()].filter((rule) => !premiseSizes[rule]);

// Forward chaining, in the order of `hwnet closure --explain`: the rules that gave something new.
function chain(given) {
  const known = new Set();
  const missing = premiseSizes.slice();
  const ready = [...facts];
  const learn = (attribute) => {
    known.add(attribute);
    for (const rule of rulesWaitingFor[attribute]) if (!--missing[rule]) ready.push(rule);
  };
  given.forEach(learn);
  const steps = [];
  for (const number of ready) {
    const rule = knowledge.rules[number];
    if (!rule.conclusion) return { closed: everything, steps: leadingTo(rule, steps) };
    const gives = rule.conclusion.filter((attribute) => !known.has(attribute));
    if (gives.length) steps.push({ rule, gives });
    gives.forEach(learn);
  }
  return { closed: [...known].sort((a, b) => a - b), steps };
}

function leadingTo(contradiction, steps) {
  const needed = new Set(contradiction.premise);
  const kept = [{ rule: contradiction, gives: [] }];
  for (const { rule, gives } of steps.reverse()) {
    const used = gives.filter((attribute) => needed.has(attribute));
    if (used.length) {
      kept.push({ rule, gives: used });
      rule.premise.forEach((attribute) => needed.add(attribute));
    }
  }
  return kept.reverse();
}

function stepText({ rule, gives }) {
  const spelt = (attributes) => attributes.map((attribute) => knowledge.spellings[attribute]).join(", ");
  const text = `${spelt(rule.premise)} -> ${rule.conclusion ? spelt(rule.conclusion) : "false"}`;
  return `${spelt(gives) || "conflict"}  by  ${text.trimStart()}`;
}

// Lindig's test: adding an attribute leads to a cover if it brings along no other that still may.
function lowerCovers(intent) {
  const extent = rows && extentOf(intent);
  const own = new Set(intent);
  const may = new Set(everything.filter((attribute) => !own.has(attribute)));
  const covers = [];
  for (const attribute of [...may]) {
    const closed = rows ? intentOf(extentOf([attribute], extent)) : chain([...intent, attribute]).closed;
    if (closed.some((other) => other !== attribute && may.has(other))) may.delete(attribute);
    else covers.push(closed);
  }
  return covers;
}

// The largest of the parts of the intent that other objects have; up to `most` and one more.
function upperCovers(intent, most) {
  const parts = rows.map((row) => intent.filter((attribute) => row[attribute]));
  const covers = [];
  for (const part of parts.filter((part) => part.length < intent.length).sort((a, b) => b.length - a.length)) {
    if (!covers.some((cover) => part.every((attribute) => cover.has(attribute)))) covers.push(new Set(part));
    if (covers.length > most) break;
  }
  return covers.map((cover) => [...cover]);
}
