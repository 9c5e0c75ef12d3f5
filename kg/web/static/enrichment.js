// The enrichment form. Lists and files are sent first, and the result's address names them.

import { say } from "./session.js";

const form = document.querySelector("#enrichment");

async function send(source) {
  const key = source.querySelector("[type=hidden]");
  const [file] = source.querySelector("[type=file]").files;
  const text = source.querySelector("textarea").value;
  if (!file && !text.trim()) return;
  if (file?.size > form.dataset.most * 2 ** 20) {
    throw new Error(`${file.name} is larger than ${form.dataset.most} MB. Leave out some columns, or gzip it.`);
  }
  const name = encodeURIComponent(file?.name ?? "");
  const response = await fetch(`${form.action}/upload?name=${name}`, { method: "POST", body: file ?? text });
  if (!response.ok) throw new Error(await response.text());
  key.value = await response.text();
}

async function run(event) {
  event.preventDefault();
  say("Sending.", { stay: true });
  try {
    for (const source of form.querySelectorAll(".source")) await send(source);
    if (!form.elements.genes.value) throw new Error("Paste some genes, or choose a file.");
    const filled = [...new FormData(form)].filter(([, value]) => value);
    say("");
    location.assign(`?${new URLSearchParams(filled)}`);
  } catch (error) {
    say(error instanceof TypeError ? "The server does not answer." : error.message, { error: true });
  }
}

// A source is its text or its file, whichever was given last.
function use(source, kept) {
  for (const field of source.querySelectorAll("input, textarea")) if (field !== kept) field.value = "";
  source.querySelector(".held")?.remove();
}

if (form) {
  form.addEventListener("submit", run);
  for (const source of form.querySelectorAll(".source")) {
    source.addEventListener("input", (event) => use(source, event.target));
    source.querySelector(".held button")?.addEventListener("click", () => use(source));
  }
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    const source = event.target.closest(".source") ?? form.querySelector(".source");
    const picker = source.querySelector("[type=file]");
    picker.files = event.dataTransfer.files;
    use(source, picker);
    if (source === form.querySelector(".source")) form.requestSubmit();
  });
}
