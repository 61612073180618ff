"use strict";
// The address says what is shown, as in #3/diff. Text reaches the page only through textContent.

const CONTEXT = 3; // Unchanged lines shown around a change.
const CHUNK = 200; // Lines in one element; the browser lays out only the chunks in view.
const LONG = 30; // A shorter line does not wrap.

const byId = (id) => document.getElementById(id);
const steps = JSON.parse(byId("steps").textContent);
const rows = [...document.querySelectorAll("nav a")];
const buttons = [...document.querySelectorAll("#views button")];
let current = 0;
let view = "diff";

function element(tag, className = "", text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

async function embedded(id) {
  const template = byId(id);
  let text = template.content.textContent;
  if (template.hasAttribute("data-packed")) {
    const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
    text = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
  }
  return text;
}

const linesOf = async (number) => (await embedded(`text${number}`)).split("\n");

// `columns` are where each marked stretch starts and ends, in code points.
function line(text, number, columns) {
  const made = element("div", "", columns ? "" : text);
  made.dataset.number = number;
  if (text.length > LONG) made.style.setProperty("--indent", `${text.search(/[^ ]|$/)}ch`);
  if (columns) {
    const characters = [...text];
    [0, ...columns].forEach((start, at) => {
      const part = characters.slice(start, columns[at]).join("");
      made.append(at % 2 ? element("mark", "", part) : part);
    });
  }
  return made;
}

function chunks(lines, start, end, kind = "", marks = {}) {
  const fragment = new DocumentFragment();
  for (let first = start; first < end; first += CHUNK) {
    const last = Math.min(first + CHUNK, end);
    const chunk = element("div", `lines ${kind}`);
    chunk.style.setProperty("--lines", last - first);
    for (let at = first; at < last; at++) chunk.append(line(lines[at], at + 1, marks[at]));
    fragment.append(chunk);
  }
  return fragment;
}

async function irView(step) {
  if (step.after === null) return element("p", "", step.error ? "There is no IR to show." : "This step works outside MLIR, so only its time is known.");
  const lines = await linesOf(step.after);
  const code = element("div", "code");
  code.append(chunks(lines, 0, lines.length));
  return code;
}

async function diffView(step) {
  if (step.before === null) return irView(step);
  if (step.diff === null) return element("p", "", "This step changed nothing.");
  const [before, after] = await Promise.all([linesOf(step.before), linesOf(step.after)]);
  const code = element("div", "code");
  const { same, removed, added } = JSON.parse(await embedded(`diff${step.diff}`));
  let [i, j] = [0, 0];
  for (const [oldStart, start, length] of [...same, [before.length, after.length, 0]]) {
    code.append(chunks(before, i, oldStart, "removed", removed), chunks(after, j, start, "added", added));
    [i, j] = [oldStart + length, start + length];
    const from = oldStart + start === 0 ? start : start + CONTEXT;
    const to = i === before.length && j === after.length ? j : j - CONTEXT;
    if (to - from <= CONTEXT) {
      code.append(chunks(after, start, j));
      continue;
    }
    const gap = element("button", "gap", `Show ${(to - from).toLocaleString("en")} unchanged lines`);
    gap.onclick = () => gap.replaceWith(chunks(after, from, to));
    code.append(chunks(after, start, from), gap, chunks(after, to, j));
  }
  return code;
}

function table(headings, entries) {
  const made = element("table");
  made.insertRow().append(...headings.map((heading) => element("th", "", heading)));
  for (const cells of entries) {
    made.insertRow().append(...cells.map((cell) => element("td", "", cell.toLocaleString("en"))));
  }
  return made;
}

function opsView(step) {
  if (step.before === null) return table(["Op", "Count"], step.ops.map(([name, , count]) => [name, count]));
  const change = (by) => (by ? by.toLocaleString("en", { signDisplay: "always" }) : "");
  return table(["Op", "Before", "After", "Change"], step.ops.map((row) => [...row, change(row[2] - row[1])]));
}

function rulesView(step) {
  return step.rules.length ? table(["Fold or pattern", "Times"], step.rules) : element("p", "", "No fold or pattern fired.");
}

const VIEWS = new Map([["diff", diffView], ["ir", irView], ["ops", opsView], ["rules", rulesView]]);

async function show() {
  const address = location.hash;
  const [number, named] = address.slice(1).split("/");
  current = number && steps[+number] ? +number : +document.body.dataset.start;
  view = VIEWS.has(named) ? named : view;
  const step = steps[current];
  document.querySelector("nav [aria-current]")?.removeAttribute("aria-current");
  rows[current].setAttribute("aria-current", "true");
  rows[current].scrollIntoView({ block: "nearest" });
  for (const button of buttons) button.setAttribute("aria-pressed", button.value === view);
  document.querySelector("h1").textContent = step.title;
  byId("summary").textContent = step.detail;
  Object.assign(byId("error"), { textContent: step.error ?? "", hidden: !step.error });
  const content = await VIEWS.get(view)(step);
  if (location.hash !== address) return; // Another step was chosen meanwhile.
  byId("content").replaceChildren(content);
  byId("content").scrollTo(0, 0);
}

for (const button of buttons) button.onclick = () => (location.hash = `${current}/${button.value}`);
addEventListener("keydown", (event) => {
  const next = current + { j: 1, k: -1 }[event.key];
  if (steps[next] && !event.ctrlKey && !event.metaKey && !event.altKey) location.hash = `${next}/${view}`;
});
addEventListener("hashchange", show);
if (steps.length) show();
