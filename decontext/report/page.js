"use strict";
const PAGE = 40;
const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");
const run = JSON.parse(byId("data").textContent);
const { totals, sample } = run;

// Strings become text nodes, never markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children) made.append(child);
  return made;
}

function bar(dimension, share, title) {
  const made = element("div", { className: "bar", title });
  made.style[dimension] = `${100 * share}%`;
  return made;
}

function showSummary() {
  document.title = byId("title").textContent = `Edits in ${run.input}`;
  const limits = Object.entries(run.min_confidence).map(([kind, value]) => `${value} for ${kind.replace("_", " ")}s`);
  byId("settings").textContent = [
    run.resolver + (run.model ? ` (${run.model})` : ""),
    `${run.mode} mode${run.verbatim ? ", verbatim" : ""}`,
    limits.length ? `minimum confidence ${limits.join(", ")}` : "every link applied",
  ].join(" · ");
  const figures = { Answers: totals.rows, Changed: totals.rows_changed, Edits: totals.edits, Words: totals.words, Failed: totals.rows_failed };
  for (const [name, value] of Object.entries(figures)) {
    byId("totals").append(element("div", {}, element("dt", {}, name), element("dd", {}, number(value))));
  }
  for (const [word, count] of sample.words) {
    byId("words").append(element("span", {}, word), bar("width", count / sample.words[0][1], ""), element("span", {}, number(count)));
  }
  const bins = sample.histogram.length;
  sample.histogram.forEach((count, index) => {
    const range = `${(index / bins).toFixed(2)} to ${((index + 1) / bins).toFixed(2)}`;
    byId("histogram").append(bar("height", count / Math.max(...sample.histogram, 1), `${range}: ${number(count)} edits`));
  });
  byId("sampled").textContent = [
    sample.rows < totals.rows ? `The charts count a sample of ${number(sample.rows)} answers.` : "",
    sample.answers.length < totals.rows_changed ? `Below is a sample of ${number(sample.answers.length)} changed answers.` : "",
    "Point at an edit, or tab to it, to see its antecedent.",
  ].join(" ").trim();
}

function showAnswer(answer, threshold) {
  const text = element("p", { dir: "auto" });
  const antecedents = answer.edits.map(() => []);
  for (const [original, index, sources] of answer.parts) {
    const edit = answer.edits[index];
    const part = element("span", {}, original);
    if (edit && edit.confidence >= threshold) {
      Object.assign(part, { className: "edit", tabIndex: 0, title: `${edit.kind.replace("_", " ")}, confidence ${edit.confidence}` });
      part.replaceChildren(element("del", {}, original), element("ins", {}, edit.text), element("sup", {}, edit.confidence.toFixed(2)));
      for (const [event, lit] of Object.entries({ mouseenter: true, focus: true, mouseleave: false, blur: false })) {
        part.addEventListener(event, () => antecedents[index].forEach((source) => source.classList.toggle("lit", lit)));
      }
    }
    sources.forEach((source) => antecedents[source].push(part));
    text.append(part);
  }
  return element("article", {}, answer.question ? element("h3", { dir: "auto" }, answer.question) : "", text);
}

let waiting = [];

function showMore() {
  byId("answers").append(...waiting.splice(0, PAGE).map((answer) => showAnswer(answer, byId("slider").valueAsNumber)));
  byId("more").hidden = !waiting.length;
}

function filter() {
  const threshold = byId("slider").valueAsNumber;
  const query = byId("search").value.trim().toLowerCase();
  const kept = (answer) => answer.edits.filter((edit) => edit.confidence >= threshold).length;
  waiting = sample.answers.filter((answer) => kept(answer) && answer.searched.includes(query));
  const edits = waiting.reduce((sum, answer) => sum + kept(answer), 0);
  const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
  byId("threshold").textContent = threshold.toFixed(2);
  byId("count").textContent = `${counted(edits, "edit")} in ${counted(waiting.length, "answer")}`;
  [...byId("histogram").children].forEach((bin, index, all) => bin.classList.toggle("below", (index + 1) / all.length <= threshold));
  byId("answers").replaceChildren();
  showMore();
}

for (const answer of sample.answers) {
  const before = answer.parts.map(([original]) => original).join("");
  const after = answer.parts.map(([original, index]) => answer.edits[index]?.text ?? original).join("");
  answer.searched = [answer.question, before, after].join("\n").toLowerCase();
}
showSummary();
filter();
byId("search").addEventListener("input", filter);
byId("slider").addEventListener("input", filter);
byId("more").addEventListener("click", showMore);
