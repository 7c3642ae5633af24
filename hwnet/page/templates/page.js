"use strict";
// What the script of any kind of source may use. Users' names only ever become text nodes.
const byId = (id) => document.getElementById(id);
const dataOf = (id) => JSON.parse(byId(id).textContent);
const grouped = (count) => count.toLocaleString("en");

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

// Each name gets a box of its own, since a name may hold commas.
function showNames(list, names, most = 200) {
  const items = names.slice(0, most).map((name) => element("li", name));
  if (names.length > most) items.push(element("li", `and ${grouped(names.length - most)} more`, "aside"));
  list.replaceChildren(...(items.length ? items : [element("li", "none", "aside")]));
}

// Lights whatever shows a place of a vector, such as a neuron or a wire.
function light(vectors) {
  for (const shown of document.querySelectorAll("[data-value]")) {
    const [vector, index] = shown.dataset.value.split(" ");
    shown.classList.toggle("on", Boolean(vectors[vector]?.[index]));
  }
}

// An input that has no answer. Its message takes the answer's place.
class Refusal extends Error {}

function refuse(message, field) {
  field?.setAttribute("aria-invalid", true);
  throw new Refusal(message);
}

// Keeps the answer in step with a form, also when the browser restores the form after Back.
// The function that it returns does the same for a change that a script makes.
function follow(form, fields, showAnswer) {
  const words = byId("words");
  function update(change) {
    form.querySelectorAll("[aria-invalid]").forEach((field) => field.removeAttribute("aria-invalid"));
    byId("problem").textContent = "";
    try {
      change?.();
      if (change !== readWords) words.value = wordsOf(fields);
      showAnswer();
    } catch (error) {
      document.querySelectorAll(".result").forEach((result) => (result.textContent = "?"));
      document.querySelectorAll(".on, .marked").forEach((shown) => shown.classList.remove("on", "marked"));
      byId("problem").textContent = error.message;
      if (!(error instanceof Refusal)) throw error;
    }
  }
  const readWords = () => fillFromWords(fields, words.value);
  form.addEventListener("input", (event) => update(event.target === words ? readWords : null));
  form.addEventListener("submit", (event) => event.preventDefault());
  // The event comes before the form is cleared.
  form.addEventListener("reset", () => setTimeout(update));
  window.addEventListener("pageshow", () => setTimeout(update));
  update();
  return update;
}
