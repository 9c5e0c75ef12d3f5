// The query editor.

import { line, post, say } from "./session.js";

const LONGEST_LINK = 6000;
const form = document.querySelector("#editor");
const results = document.querySelector("#results");
const box = form?.elements.query;
const numbers = document.querySelector("#line-numbers");
const backdrop = document.querySelector("#error-mark");
let running;
let shown;

async function run() {
  running?.abort(); // The server stops a query whose client has left.
  const { signal } = (running = new AbortController());
  const fields = Object.fromEntries(new FormData(form));
  const link = `?${new URLSearchParams(fields)}`;
  history.replaceState({ fields }, "", link.length < LONGEST_LINK ? link : location.href);
  number();
  const stop = line("small", "Stop", "button");
  stop.addEventListener("click", () => {
    running.abort();
    results.hidden = true;
  });
  results.replaceChildren(line("working", "Running."), stop);
  results.hidden = false;
  try {
    const response = await post(form.dataset.run, fields, { signal });
    const text = await response.text();
    shown = fields;
    if (response.ok) {
      results.innerHTML = text;
      history.replaceState({ fields, shown, text }, "");
    } else if (response.headers.has("x-line")) pointAt(response.headers, text);
    else results.replaceChildren(line("failure", text));
  } catch {
    if (!signal.aborted) results.replaceChildren(line("failure", "The server does not answer."));
  }
}

// Numbers the lines. The mark of an error lies behind the text, until that is edited.
function number(faulty, at) {
  const lines = box.value.split("\n");
  numbers.replaceChildren(...lines.map((_, place) => line(place + 1 === faulty ? "faulty" : "", place + 1, "div")));
  const word = /^\S*/.exec(box.value.slice(at))[0] || " ";
  backdrop.replaceChildren(...(faulty ? [box.value.slice(0, at), line("", word, "mark")] : []));
  follow();
}

function follow() {
  numbers.scrollTop = box.scrollTop;
  backdrop.style.translate = `${-box.scrollLeft}px ${-box.scrollTop}px`;
}

// Back comes to the query as it was left, with its results.
function restore({ fields, ...last }) {
  for (const [name, value] of Object.entries(fields)) if (form.elements[name]) form.elements[name].value = value;
  if (!last.text) return;
  shown = last.shown;
  results.innerHTML = last.text;
  results.hidden = false;
}

// A syntax error is marked, and has the cursor. Columns count code points.
function pointAt(headers, message) {
  results.replaceChildren(line("failure code", message, "pre"));
  const lines = box.value.split("\n").slice(0, headers.get("x-line"));
  lines.push([...lines.pop()].slice(0, headers.get("x-column") - 1).join(""));
  const at = lines.join("\n").length;
  box.focus();
  box.setSelectionRange(at, at);
  const height = parseFloat(getComputedStyle(box).lineHeight);
  box.scrollTop = lines.length * height - box.clientHeight / 2;
  number(lines.length, at);
}

async function download(kind) {
  say("Preparing the file.", { stay: true });
  try {
    const response = await post(form.dataset.run, { ...shown, download: kind });
    if (!response.ok) return say(await response.text(), { error: true });
    const href = URL.createObjectURL(await response.blob());
    Object.assign(document.createElement("a"), { href, download: `results.${kind}` }).click();
    setTimeout(URL.revokeObjectURL, 60_000, href);
    say("");
  } catch {
    say("The download was cut off. Ask for fewer rows.", { error: true });
  }
}

if (form) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    run();
  });
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
  results.addEventListener("click", (event) => {
    if (event.target.dataset.download) download(event.target.dataset.download);
  });
  box.addEventListener("input", () => number());
  box.addEventListener("scroll", follow);
  const example = document.querySelector("#example");
  example.addEventListener("change", () => {
    history.replaceState({ ...history.state, fields: Object.fromEntries(new FormData(form)) }, "");
    example.form.submit();
  });
  const opened = example.querySelector("[selected]")?.value ?? "";
  addEventListener("pageshow", () => (example.value = opened));
  if (history.state?.fields) restore(history.state);
  number();
  // A link from a result asks what is said of one node, which is always quick.
  const given = new URLSearchParams(location.search);
  if (given.get("example") === "describe" && given.get("set.subject") && !shown) run();
}
