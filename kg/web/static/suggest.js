// Suggestions under the search box.

import { line } from "./session.js";

const box = document.querySelector("#search");
const list = document.querySelector("#suggestions");
let asking;
let chosen = -1;

function choose(place) {
  chosen = place;
  [...list.children].forEach((item, own) => (item.ariaSelected = String(own === place)));
  box.setAttribute("aria-activedescendant", list.children[place]?.id ?? "");
}

// A late answer must not take away what the reader has just chosen.
function show(hits) {
  const kept = list.children[chosen]?.dataset.url;
  list.replaceChildren(...hits.map(option));
  list.hidden = !hits.length;
  box.ariaExpanded = String(!list.hidden);
  choose(hits.findIndex((hit) => hit.url === kept));
}

function option(hit, place) {
  const item = Object.assign(document.createElement("li"), { id: `hit-${place}`, role: "option" });
  item.dataset.url = hit.url;
  item.append(line("", hit.label, "span"), line("id", hit.id, "span"));
  if (hit.tag) {
    item.appendChild(line("tag", hit.tag, "span")).dataset.tag = hit.tag.toLowerCase();
  }
  for (const text of [hit.note, hit.details]) if (text) item.append(line("muted", text, "div"));
  return item;
}

box.addEventListener("input", async () => {
  asking?.abort();
  choose(-1);
  const { signal } = (asking = new AbortController());
  const url = `${document.documentElement.dataset.root}suggest?${new URLSearchParams(new FormData(box.form))}`;
  try {
    show(await (await fetch(url, { signal })).json());
  } catch {
    if (!signal.aborted) show([]);
  }
});

box.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const count = list.children.length + 1;
  if (step) {
    event.preventDefault();
    choose(((chosen + 1 + step + count) % count) - 1);
  } else if (event.key === "Enter" && chosen >= 0) {
    event.preventDefault();
    location.assign(list.children[chosen].dataset.url);
  } else if (event.key === "Escape") {
    list.hidden ? box.blur() : show([]);
  }
});

box.addEventListener("blur", () => {
  asking?.abort();
  show([]);
});

// On mousedown, because a click would come after the box has lost its focus.
list.addEventListener("mousedown", (event) => {
  event.preventDefault();
  const item = event.target.closest("li");
  if (item) location.assign(item.dataset.url);
});
