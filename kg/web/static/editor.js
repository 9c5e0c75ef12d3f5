// The query editor.

import { line, post, say } from "./session.js";

const LONGEST_LINK = 6000;
const form = document.querySelector("#editor");
const results = document.querySelector("#results");
let running;
let shown;

async function run() {
  running?.abort(); // The server stops a query whose client has left.
  const { signal } = (running = new AbortController());
  const fields = Object.fromEntries(new FormData(form));
  const link = `?${new URLSearchParams(fields)}`;
  if (link.length < LONGEST_LINK) history.replaceState(null, "", link);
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
    if (response.ok) results.innerHTML = text;
    else if (response.headers.has("x-line")) pointAt(response.headers, text);
    else results.replaceChildren(line("failure", text));
  } catch {
    if (!signal.aborted) results.replaceChildren(line("failure", "The server does not answer."));
  }
}

// A syntax error puts the cursor at its place. Columns count code points.
function pointAt(headers, message) {
  results.replaceChildren(line("failure code", message, "pre"));
  const box = form.elements.query;
  const lines = box.value.split("\n").slice(0, headers.get("x-line"));
  lines.push([...lines.pop()].slice(0, headers.get("x-column") - 1).join(""));
  const at = lines.join("\n").length;
  box.focus();
  box.setSelectionRange(at, at);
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
  // A link from a result asks what is said of one node, which is always quick.
  const given = new URLSearchParams(location.search);
  if (given.get("example") === "describe" && given.get("set.subject")) run();
}
