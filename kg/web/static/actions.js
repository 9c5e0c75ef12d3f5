// What the pages' attributes mean:
//   data-action  a form that writes, after which the page is drawn again
//   data-swap    a link or a form that changes the page without a reload, and what to focus then
//   data-load    a part that is fetched once the page is shown; data-reload fetches another
//   data-again   a page that asks again until its work is done
//   data-key     the key that presses or focuses it (keys.js)
//   data-draft   a field whose text is kept until its form is saved or reset (drafts.js)
// HTML only ever comes from the server's templates, which escape all text.

import { dropDrafts, restoreDrafts } from "./drafts.js";
import { typeEarlyKeys } from "./keys.js";
import { forgetToken, line, post, say, signAs, token } from "./session.js";

const READ_AT_A_GLANCE = 60;
const main = document.querySelector("main");
const dialog = document.querySelector("#dialog");
const isBusy = () => main.ariaBusy === "true";
let focusedBefore;
let formInQuestion;
let parametersIfKept;

// One thing at a time: a key pressed early must not answer a term that is not on screen yet.
async function alone(work) {
  if (isBusy()) return;
  main.ariaBusy = "true";
  focusedBefore = document.activeElement;
  try {
    await work();
  } catch {
    say("The server does not answer. Reload the page to see whether that was saved.", { error: true });
  } finally {
    main.ariaBusy = "false";
    if (!dialog.open) typeEarlyKeys();
  }
}

async function draw(url) {
  const response = await fetch(url, { headers: { accept: "text/html" } });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const open = [...main.querySelectorAll("details[id][open]")].map((details) => details.id);
  const entered = document.activeElement !== focusedBefore && document.activeElement;
  const wasHere = entered && main.contains(entered);
  main.replaceChildren(...page.querySelector("main").childNodes);
  for (const id of open) document.getElementById(id)?.setAttribute("open", "");
  history.replaceState(null, "", url);
  main.focus({ preventScroll: true });
  prepare();
  // A field that was clicked meanwhile keeps the keys, which would otherwise be shortcuts.
  const fields = wasHere ? main.querySelectorAll("input:not([type=hidden]), textarea") : [];
  [...fields].find((field) => field.name === entered.name && field.id === entered.id)?.focus();
}

function addressWith(parameters) {
  const url = new URL(location);
  for (const [name, value] of Object.entries(parameters ?? {})) {
    value ? url.searchParams.set(name, value) : url.searchParams.delete(name);
  }
  return url;
}

async function act(form, submitter) {
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) return;
  say(form.dataset.wait ?? "", { stay: true });
  const fields = Object.fromEntries(new FormData(form, submitter));
  const headers = { authorization: `Bearer ${token() ?? ""}` };
  if (!dialog.contains(form)) formInQuestion = form;
  const response = await post(form.dataset.action, fields, { headers });
  if (dialog.open) dialog.close("answered");
  if (!response.headers.get("content-type")?.includes("json")) {
    if (response.status === 401) forgetToken();
    prepare();
    return say(await response.text(), { error: true });
  }
  const outcome = await response.json();
  if (outcome.dialog) {
    dialog.innerHTML = outcome.dialog;
    parametersIfKept = outcome.parameters;
    dialog.returnValue = "";
    return dialog.showModal();
  }
  if (!outcome.failed) dropDrafts(formInQuestion);
  if (outcome.location) return location.assign(outcome.location);
  await draw(addressWith(outcome.parameters));
  const error = Boolean(outcome.failed);
  say(outcome.message, { error, stay: error || outcome.message.length > READ_AT_A_GLANCE });
}

async function load(part, url) {
  part.dataset.load = url;
  const response = await fetch(url).catch(() => null);
  const text = response ? await response.text() : "The server does not answer.";
  if (part.dataset.load !== url || !part.isConnected) return;
  if (response?.status === 200) {
    const focused = part.contains(document.activeElement);
    part.innerHTML = text;
    if (focused) part.querySelector("[aria-current]")?.focus();
  } else if (response?.status === 202) {
    part.replaceChildren(line("working", text));
    setTimeout(load, 500, part, url);
  } else {
    part.replaceChildren(line("failure", text));
  }
}

function prepare() {
  restoreDrafts(main);
  if (main.querySelector("[data-again]")) setTimeout(() => location.reload(), 700);
  for (const part of main.querySelectorAll("[data-load]")) load(part, part.dataset.load);
  for (const note of main.querySelectorAll(".locked")) note.hidden = Boolean(token());
  for (const own of main.querySelectorAll(".drawing [aria-current]")) {
    const frame = own.closest(".drawing");
    const offset = own.getBoundingClientRect().left - frame.getBoundingClientRect().left;
    frame.scrollLeft += offset - frame.clientWidth / 2 + 60;
  }
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.dataset.action) {
    event.preventDefault();
    alone(() => act(form, event.submitter));
  } else if ("swap" in form.dataset) {
    event.preventDefault();
    alone(async () => {
      await draw(`?${new URLSearchParams(new FormData(form))}`);
      if (form.dataset.swap) main.querySelector(form.dataset.swap)?.focus();
    });
  }
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-swap]");
  const tab = event.target.closest("[data-reload]");
  if (link && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
    event.preventDefault();
    alone(async () => {
      await draw(link.href);
      if (main.querySelector("#question")?.getBoundingClientRect().top < 0) scrollTo(0, 0);
    });
  } else if (tab) {
    load(tab.closest("[data-load]"), tab.dataset.reload);
  } else if (event.target.id === "toast") {
    say("");
  }
});

document.addEventListener("change", (event) => {
  if (event.target.id === "curator" && event.target.value.trim()) signAs(event.target.value.trim());
});

document.addEventListener("reset", (event) => {
  dropDrafts(event.target);
  alone(() => draw(location.href));
});

// Keeping the earlier answer: show the term as it now stands.
dialog.addEventListener("close", () => {
  if (dialog.open || dialog.returnValue === "answered") return;
  alone(() => draw(addressWith(parametersIfKept)));
});

prepare();
