// Shortcuts. A key that is pressed before its page has come never answers anything: text that was
// meant for a field waits for that field, and all else is dropped.

// Milliseconds without a key, after which the reader is taken to have seen the page.
const PAUSE = 500;
const main = document.querySelector("main");
const dialog = document.querySelector("#dialog");
const early = [];
let lastEarly = -Infinity;
let digits = "";

function keyed(key, part = document) {
  return [...part.querySelectorAll("[data-key]")].find((one) => one.dataset.key === key.toLowerCase());
}

const isField = (element) => Boolean(element?.matches("input, textarea, select"));
const ends = (key) => key === "Enter" || key === "Escape";

// A list takes the number of an option, and leaves the letters to the page.
function choose(list, number) {
  if (Number(number) >= list.length) return false;
  list.selectedIndex = Number(number);
  list.dispatchEvent(new Event("input", { bubbles: true }));
  return true;
}

function hold(key) {
  const last = early.at(-1);
  if (last?.open && (!last.isList || /^\d$/.test(key))) {
    if (ends(key)) last.open = false;
    else last.text = key === "Backspace" ? last.text.slice(0, -1) : last.text + key;
    return;
  }
  if (last) last.open = false;
  const target = keyed(key);
  if (isField(target)) early.push({ key, text: "", open: true, isList: target.matches("select") });
}

export function typeEarlyKeys() {
  for (const { key, text, open, isList } of early.splice(0)) {
    const field = keyed(key);
    if (!field) continue;
    if (open) field.focus();
    if (isList) {
      if (text) choose(field, (digits = text));
    } else {
      field.setRangeText(text, field.value.length, field.value.length, "end");
      field.dispatchEvent(new Event("input", { bubbles: true }));
    }
  }
}

function inField(event, field) {
  // Enter would press the form's first button, which is Yes.
  const done = event.key === "Enter" && field.matches("[data-aside], #curator, select[data-key]");
  if (done || (event.key === "Escape" && main.contains(field))) {
    event.preventDefault();
    main.focus({ preventScroll: true });
  }
}

document.addEventListener("focusin", () => (digits = ""));

document.addEventListener("keydown", (event) => {
  const { key, target, timeStamp } = event;
  const isBusy = main.ariaBusy === "true";
  const isList = target.matches("select[data-key]");
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (key.length > 1 && !ends(key) && key !== "Backspace") return;
  if (isBusy && target.dataset.key && isField(target) && main.contains(target)) {
    if (!early.length) hold(target.dataset.key);
  } else if (isField(target) && !(isList && key.length === 1)) {
    return inField(event, target);
  }
  if (isList && !isBusy && /^\d$/.test(key)) {
    event.preventDefault();
    if (!choose(target, (digits += key))) choose(target, (digits = key));
  } else if (isBusy || timeStamp - lastEarly < PAUSE) {
    event.preventDefault();
    lastEarly = timeStamp;
    hold(key);
    if (!isBusy && !dialog.open) typeEarlyKeys();
  } else if (!event.repeat) {
    const pressed = keyed(key, dialog.open ? dialog : document);
    if (!pressed) return;
    event.preventDefault();
    isField(pressed) ? pressed.focus() : pressed.click();
    // Typing goes on after a note that is already there.
    if (pressed.type === "text") pressed.setSelectionRange(pressed.value.length, pressed.value.length);
  }
});

// Leaving a field on purpose shows that the reader has caught up.
document.addEventListener("focusout", ({ target }) => {
  if (isField(target) && main.ariaBusy !== "true" && !dialog.open) lastEarly = -Infinity;
});
