// What is typed into a field with `data-draft` stays in this browser until its form is saved.
// The attribute's value says what the text is about, such as a term, and is unique in its page.

const fieldsOf = (part) => [...part.querySelectorAll("[data-draft]")];
const keyOf = (field) => `ontoloom-draft ${location.pathname} ${field.name} ${field.dataset.draft}`;

function isUntouched(field) {
  if (!field.options) return field.value === field.defaultValue;
  return field.selectedIndex === Math.max(0, [...field.options].findIndex((o) => o.defaultSelected));
}

export function dropDrafts(form) {
  for (const field of fieldsOf(form)) localStorage.removeItem(keyOf(field));
}

export function restoreDrafts(part) {
  for (const field of fieldsOf(part)) {
    const draft = localStorage.getItem(keyOf(field));
    if (draft === null) continue;
    field.value = draft;
    if (field.selectedIndex < 0) field.selectedIndex = 0;
    field.closest("details")?.setAttribute("open", "");
  }
}

// A form's fields are kept together, since a hidden one may name what the others are based on.
document.addEventListener("input", ({ target }) => {
  if (!target.matches("[data-draft]")) return;
  const fields = fieldsOf(target.form);
  if (fields.every(isUntouched)) return dropDrafts(target.form);
  for (const field of fields) localStorage.setItem(keyOf(field), field.value);
});
