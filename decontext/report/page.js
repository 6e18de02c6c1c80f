"use strict";
const PAGE = 40;
const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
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
  document.title = byId("title").textContent = `${sample.chunks ? "Chunks and edits" : "Edits"} in ${run.input}`;
  const limits = Object.entries(run.min_confidence).map(([kind, value]) => `${value} for ${kind.replace("_", " ")}s`);
  byId("settings").textContent = [
    run.resolver + (run.model ? ` (${run.model})` : ""),
    `${run.mode} mode${run.verbatim ? ", verbatim" : ""}`,
    limits.length ? `minimum confidence ${limits.join(", ")}` : "every link applied",
    ...(run.chunk_words ? [`chunks of at most ${counted(run.chunk_words, "word")}`] : []),
  ].join(" · ");
  const figures = { Answers: totals.rows, Changed: totals.rows_changed, Edits: totals.edits, Words: totals.words, Failed: totals.rows_failed };
  if (sample.chunks) figures.Chunks = totals.chunks;
  for (const [name, value] of Object.entries(figures)) {
    byId("totals").append(element("div", {}, element("dt", {}, name), element("dd", {}, number(value))));
  }
}

function showCharts(bars, histogram, noun) {
  const most = Math.max(...bars.map(([, count]) => count), 1);
  byId("words").replaceChildren(
    ...bars.flatMap(([name, count]) => [element("span", {}, name), bar("width", count / most, ""), element("span", {}, number(count))]),
  );
  byId("histogram").replaceChildren(
    ...histogram.map((count, index) => {
      const range = `${(index / histogram.length).toFixed(2)} to ${((index + 1) / histogram.length).toFixed(2)}`;
      return bar("height", count / Math.max(...histogram, 1), `${range}: ${counted(count, noun)}`);
    }),
  );
}

function showAnswer(answer, threshold) {
  const antecedents = answer.edits.map(() => []);
  const showPart = ([original, index, sources]) => {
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
    return part;
  };
  const question = answer.question.length ? element("h3", { dir: "auto" }, ...answer.question.map(showPart)) : "";
  const text = element("p", { dir: "auto" });
  for (const part of answer.parts) text.append(showPart(part));
  return element("article", {}, question, text);
}

function showChunk(chunk) {
  const text = element("p", { dir: "auto" });
  for (const [kind, original, pasted] of chunk.parts) {
    const content = pasted === null ? [original] : [element("del", {}, original), element("ins", {}, pasted)];
    text.append(element("span", { className: kind }, ...content));
  }
  const probability = element("span", { className: "probability quiet" }, `stands alone: ${chunk.stands_alone.toFixed(2)}`);
  return element("article", {}, probability, element("h3", { dir: "auto" }, chunk.title || "No title"), text);
}

// A view says what the page lists, and how the slider filters that.
const keptEdits = (answer, threshold) => answer.edits.filter((edit) => edit.confidence >= threshold).length;
const chartsNote = sample.rows < totals.rows ? `The charts count a sample of ${number(sample.rows)} answers.` : "";
const VIEWS = {
  edits: {
    headings: ["Edits by pronoun", "Edits by confidence", "Minimum confidence"],
    charts: () => showCharts(sample.words, sample.histogram, "edit"),
    notes: () => [
      sample.answers.length < totals.rows_changed ? `Below is a sample of ${number(sample.answers.length)} changed answers.` : "",
      "Point at an edit, or tab to it, to see its antecedent.",
    ],
    items: () => sample.answers,
    passes: keptEdits,
    count: (answers, threshold) => {
      const edits = answers.reduce((sum, answer) => sum + keptEdits(answer, threshold), 0);
      return `${counted(edits, "edit")} in ${counted(answers.length, "answer")}`;
    },
    show: showAnswer,
  },
  chunks: {
    headings: ["Chunks by what was done to them", "Chunks by probability of standing alone", "Minimum probability"],
    charts: () => showCharts(Object.entries(sample.chunks.mended), sample.chunks.histogram, "chunk"),
    notes: () => [
      sample.chunks.shown.length < totals.chunks ? `Below is a sample of ${number(sample.chunks.shown.length)} chunks.` : "",
      "Those least likely to stand alone come first.",
    ],
    items: () => sample.chunks.shown,
    passes: (chunk, threshold) => chunk.stands_alone >= threshold,
    count: (chunks) => counted(chunks.length, "chunk"),
    show: showChunk,
  },
};

let view;
let waiting = [];

function showMore() {
  byId("answers").append(...waiting.splice(0, PAGE).map((item) => view.show(item, byId("slider").valueAsNumber)));
  byId("more").hidden = !waiting.length;
}

function filter() {
  const threshold = byId("slider").valueAsNumber;
  const query = byId("search").value.trim().toLowerCase();
  waiting = view.items().filter((item) => view.passes(item, threshold) && item.searched.includes(query));
  byId("threshold").textContent = threshold.toFixed(2);
  byId("count").textContent = view.count(waiting, threshold);
  [...byId("histogram").children].forEach((bin, index, all) => bin.classList.toggle("below", (index + 1) / all.length <= threshold));
  byId("answers").replaceChildren();
  showMore();
}

function openView(name) {
  view = VIEWS[name];
  for (const other of Object.keys(VIEWS)) byId(`view-${other}`).setAttribute("aria-pressed", other === name);
  ["bars-heading", "histogram-heading", "slider-label"].forEach((id, index) => (byId(id).textContent = view.headings[index]));
  byId("sampled").textContent = [chartsNote, ...view.notes()].filter(Boolean).join(" ");
  byId("legend").hidden = name !== "chunks";
  byId("slider").value = 0;
  view.charts();
  filter();
}

for (const answer of sample.answers) {
  const [question, before] = [answer.question, answer.parts].map((parts) => parts.map(([original]) => original).join(""));
  const after = answer.parts.map(([original, index]) => answer.edits[index]?.text ?? original).join("");
  answer.searched = [question, before, after].join("\n").toLowerCase();
}
for (const chunk of sample.chunks?.shown ?? []) {
  const after = chunk.parts.map(([kind, original, pasted]) => (kind === "left-out" ? " " : (pasted ?? original))).join("");
  chunk.searched = `${chunk.title}\n${after}`.toLowerCase();
}
showSummary();
byId("views").hidden = !sample.chunks;
openView(sample.chunks ? "chunks" : "edits");
for (const name of Object.keys(VIEWS)) byId(`view-${name}`).addEventListener("click", () => openView(name));
byId("search").addEventListener("input", filter);
byId("slider").addEventListener("input", filter);
byId("more").addEventListener("click", showMore);
