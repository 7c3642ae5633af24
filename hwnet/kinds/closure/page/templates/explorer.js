// The form, and all that follows its ticks.
const form = byId("query");
const boxes = [...form.querySelectorAll("[type=checkbox]")];
const namesOf = (attributes) => attributes.map((attribute) => netlist.attributes[attribute]);
const MOST_NEIGHBOURS = 40;
let shownQuery;

function tick(attributes) {
  const wanted = new Set(attributes);
  boxes.forEach((box, attribute) => (box.checked = wanted.has(attribute)));
  update();
}

function showAnswer() {
  const folded = (text) => text.normalize("NFKC").toLowerCase();
  const wanted = folded(byId("filter")?.value ?? "").trim();
  boxes.forEach((box, attribute) => {
    box.parentElement.hidden = !box.checked && !folded(netlist.attributes[attribute]).includes(wanted);
  });
  const ticked = everything.filter((attribute) => boxes[attribute].checked);
  // A key in the search leaves the answer alone, which may take long to work out.
  if (String(ticked) !== shownQuery || byId("conflict").textContent === "?") answer(ticked);
  shownQuery = String(ticked);
}

function answer(ticked) {
  const vectors = evaluate(netlist.layers, { x: boxes.map((box) => Number(box.checked)) });
  const closed = everything.filter((attribute) => vectors.y[attribute]);
  const reason = knowledge.rules ? "a rule concludes false" : "no object fits";
  byId("conflict").textContent = vectors.conflict[0] ? `yes: ${reason}, so everything follows` : "no";
  byId("conflict").classList.toggle("on", vectors.conflict[0] === 1);
  showNames(byId("ticked"), namesOf(ticked));
  showNames(byId("closure"), namesOf(closed));
  showNames(byId("active"), netlist.hidden.filter(([vector, at]) => vectors[vector][at]).map(([, , name]) => name));
  if (knowledge.objects) {
    const extent = extentOf(ticked);
    byId("support").textContent = `${grouped(extent.length)} of ${grouped(rows.length)}`;
    showNames(byId("extent"), extent.map((object) => knowledge.objects[object]));
    vectors.extent = Object.fromEntries(extent.map((object) => [object, 1]));
  }
  if (knowledge.rules) {
    const lines = chain(ticked).steps.map(stepText);
    byId("fired").replaceChildren(...(lines.length ? lines : ["no rule adds anything"]).map((line) => element("li", line)));
  }
  light(vectors);
  if (intents) markConcept(closed);
  if (byId("neighbours")) showNeighbours(closed);
}

const intents = knowledge.intents?.map(flagsOf).map((flags) => everything.filter((attribute) => flags[attribute]));
const concepts = [...document.querySelectorAll("#lattice .concept")];
concepts.forEach((concept, index) => concept.addEventListener("click", () => tick(intents[index])));

// The lines up from the concept lead to all of its attributes.
function markConcept(closed) {
  const own = new Set(closed);
  const isAbove = intents.map((intent) => intent.every((attribute) => own.has(attribute)));
  const marked = isAbove.lastIndexOf(true);
  concepts.forEach((concept, index) => concept.classList.toggle("marked", index === marked));
  const figure = byId("lattice");
  figure.querySelectorAll("line").forEach((line, edge) => line.classList.toggle("on", isAbove[knowledge.lowerEnds[edge]]));
  const [node, frame] = [concepts[marked], figure].map((shown) => shown.getBoundingClientRect());
  figure.scrollLeft += (node.left + node.right - frame.left - frame.right) / 2;
}

function showNeighbours(closed) {
  const own = new Set(closed);
  showNames(byId("intent"), namesOf(closed));
  showCovers(byId("lower"), lowerCovers(closed), "with", (cover) => cover.filter((a) => !own.has(a)));
  if (rows) {
    showCovers(byId("upper"), upperCovers(closed, MOST_NEIGHBOURS), "without", (cover) => closed.filter((a) => !cover.includes(a)));
  }
}

function showCovers(list, covers, word, differenceOf) {
  const sized = covers.map((cover) => ({ cover, support: knowledge.objects && extentOf(cover).length }));
  if (knowledge.objects) sized.sort((a, b) => b.support - a.support);
  const items = sized.slice(0, MOST_NEIGHBOURS).map(({ cover, support }) => {
    const difference = differenceOf(cover);
    const names = difference.slice(0, 6).map((attribute) => knowledge.spellings[attribute]).join(", ");
    const button = element("button", `${word} ${names}${difference.length > 6 ? ` and ${difference.length - 6} more` : ""}`);
    if (knowledge.objects) button.append(element("small", ` ${grouped(support)} object${support === 1 ? "" : "s"}`));
    button.addEventListener("click", () => tick(cover));
    const item = element("li", "");
    item.append(button);
    return item;
  });
  if (!items.length || covers.length > items.length) items.push(element("li", items.length ? "and more" : "none", "aside"));
  list.replaceChildren(...items);
}

const update = follow(form, new Map(boxes.map((box, attribute) => [netlist.attributes[attribute], box])), showAnswer);
