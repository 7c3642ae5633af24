// The classifier by its definition. Its words are those of `hwnet predict --explain`.
const model = dataOf("model");
const clip = (value, low, high) => Math.min(Math.max(value, low), high);

function roundHalfToEven(value) {
  const nearest = Math.round(value);
  return nearest - value === 0.5 && nearest % 2 ? nearest - 1 : nearest;
}

// Each step is rounded to float32, as in the ONNX file.
function codeOf({ offset, scale, span, missing, edges }, raw) {
  if (Number.isNaN(raw)) return missing ?? span[0];
  const value = model.double && edges ? raw : Math.fround(raw);
  const position = edges ? edges.filter((edge) => edge <= value).length : Math.fround(Math.fround(value - offset) * scale);
  return roundHalfToEven(clip(position, ...span));
}

// Of equal ones, the first.
function best(items, valueOf) {
  return items.reduce((kept, item) => (valueOf(item) > valueOf(kept) ? item : kept));
}

function scoresOfNeurons(codes, firing) {
  const levels = codes.map((code, feature) => {
    const window = model.features[feature].window;
    return window ? clip((code >> window[0]) - window[1], 0, model.top) : code;
  });
  const signed = (excitatory, value) => (excitatory ? value : -value);
  const marginOf = ([feature, weight, excitatory]) => signed(excitatory, levels[feature] + weight);
  return model.neurons.map((neuron) => {
    const dendrites = neuron.dendrites.map(({ excitatory, synapses, rule }) => {
      const synapse = best(synapses, (synapse) => -marginOf(synapse));
      return { rule, synapse, tau: signed(excitatory, marginOf(synapse)) };
    });
    dendrites.forEach(({ tau }) => firing.push(tau >= 0));
    const { rule, synapse, tau } = best(dendrites, ({ tau }) => signed(neuron.combine === "max", tau));
    const [feature, , isLower] = synapse;
    const { name, category } = model.features[feature];
    const steps = Math.abs(marginOf(synapse));
    const side = marginOf(synapse) >= 0 === isLower ? "above" : "below";
    const cause = category
      ? category[Number(levels[feature] > 0)]
      : `${name} is ${steps} step${steps === 1 ? "" : "s"} ${side} its ${isLower ? "lower" : "upper"} bound`;
    return { score: signed(neuron.excitatory, tau), reasons: [`by its rule ${rule}`, `as ${cause}`] };
  });
}

function scoresOfMembers(codes) {
  const withSign = (vote) => (vote < 0 ? `${vote}` : `+${vote}`);
  const tallies = model.biases.map((bias) => ({ score: bias, reasons: bias ? [`${withSign(bias)} to start with`] : [] }));
  for (const { boxes, votes } of model.members) {
    const box = boxes.find(({ bounds }) => bounds.every(([feature, low, high]) => low <= codes[feature] && codes[feature] <= high));
    for (const [label, vote] of box ? votes : []) {
      tallies[label].score += vote;
      tallies[label].reasons.push(`${withSign(vote)} as ${box.rule}`);
    }
  }
  return tallies;
}

const form = byId("sample");
const inputs = form.querySelectorAll(".fields input, .fields select");
const columns = model.columns.map((column, place) => ({ ...column, input: inputs[place] }));
const fields = new Map(columns.map(({ name, input }) => [name, input]));
for (const column of columns.filter(({ categories }) => categories.length)) {
  // HTML would change a carriage return in a value.
  [...column.categories, column.another].forEach((value, choice) => (column.input.options[choice].value = value));
  column.input.valueFor = (text) => categoryOf(column, text);
}

// The codes of the form's features, and why the answer is not accepted whatever the scores are.
function readForm() {
  const codes = [];
  let doubt;
  for (const column of columns) {
    const { name, features, input, categories, isRaw } = column;
    const [choice, text] = [input.selectedIndex, input.value.trim()];
    const isUnknown = choice === categories.length && !model.takesAnyCategory;
    const values = categories.length ? features.map((_, at) => (isUnknown ? NaN : Number(at === choice))) : [numberOf(column, text)];
    const [[value], { span }] = [values, model.features[features[0]]];
    if (isRaw && (value % 1 || value < span[0] || value > span[1])) refuse(`${name} takes a whole number from ${span.join(" to ")}.`, input);
    features.forEach((feature, at) => (codes[feature] = codeOf(model.features[feature], values[at])));
    const isMissing = Number.isNaN(value);
    if (isMissing && features.some((feature) => model.features[feature].missing === null)) {
      doubt ??= `${name} has ${categories.length ? "another" : "no"} value, and training never saw that`;
    }
    const reading = isMissing ? "missing, " : Number(text) === value ? "" : `${value}, `;
    if (!categories.length) input.nextElementSibling.textContent = `${reading}code ${codes[features[0]]}`;
  }
  return { codes, doubt };
}

function showAnswer() {
  const { codes, doubt } = readForm();
  const firing = [];
  const tallies = model.neurons ? scoresOfNeurons(codes, firing) : scoresOfMembers(codes);
  const order = [...tallies.keys()].sort((a, b) => tallies[b].score - tallies[a].score);
  const [winner, ...others] = order;
  const tied = others.filter((label) => tallies[label].score === tallies[winner].score).map((label) => model.classes[label]);
  const lines = [`${model.classes[winner]} has the highest score${tied.length ? `, and comes before ${tied.join(", ")}` : ""}`];
  const { readout } = model;
  const value = readout && clip(tallies[0].score >> readout.shift, 0, 2 ** readout.bits - 1);
  if (readout) lines[0] = `value is ${value}`;
  const isClose = model.margin > 0 && tallies[winner].score - tallies[others[0]].score < model.margin;
  const closeness = isClose && `it is less than ${model.margin} ahead`;
  if (isClose) lines[0] += `, but is not accepted, as ${closeness}`;
  for (const label of order) {
    lines.push(`  ${model.classes[label]} scores ${tallies[label].score}`);
    tallies[label].reasons.forEach((reason) => lines.push(`    ${reason}`));
  }
  const refusal = doubt ?? (closeness || (!readout && tallies[winner].score < 0 && "every score is below 0"));
  byId("label").textContent = readout ? value * readout.scale + readout.offset : model.classes[winner];
  byId("accepted").textContent = refusal ? `no: ${refusal}` : "yes";
  byId("reasons").textContent = lines.join("\n");
  light({ dendrite: firing, [model.output]: { [winner]: true } });
}

const update = follow(form, fields, showAnswer);

// A row that is pasted into any field fills them all. One cell is left to the browser.
form.addEventListener("paste", (event) => {
  const text = event.clipboardData.getData("text").replace(/\r\n?/g, "\n").replace(/^[\n\ufeff]+|\n+$/g, "");
  const isWords = columns.some(({ name }) => text.includes(`${name}=`)) && !/[\t\n]/.test(text);
  const isNumber = marksOf(text.trim()).length > 0 && !text.includes("\t");
  const mayBeRow = isNumber && columns.length > 1 && text.split(",").length === columns.length;
  const isCell = (isNumber && !mayBeRow) || !/[\t;,"\n]/.test(text);
  if (event.target.id === "words" ? isWords || isCell : isCell && !isWords) return;
  event.preventDefault();
  update(() => {
    if (isWords) return fillFromWords(fields, text);
    if (mayBeRow) refuse(`${text} may be one number or a row. Type the number, or put a space after each comma of the row.`);
    const separator = ["\t", ";"].find((sign) => text.replace(/"[^"]*"/g, "").includes(sign)) ?? ",";
    const rows = rowsOf(text, separator);
    const isOne = rows.flat().length === 1;
    const chosen = isOne ? columns.filter(({ input }) => input === event.target) : columns;
    const cells = cellsOf(rows, chosen, model.classes);
    // All are read before any is shown, and then have a decimal point, which leaves no doubt.
    const texts = chosen.map((column, place) => {
      if (column.categories.length) return categoryOf(column, cells[place]);
      const value = numberOf(column, cells[place], rows.at(-1), separator === ";" ? "," : ".");
      return Number.isNaN(value) ? "" : String(value);
    });
    chosen.forEach(({ input }, place) => (input.value = texts[place]));
  });
});
