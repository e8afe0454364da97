// What is typed into a form lasts until it is sent, through reloads of the tab.

const key = (field) => `${location.pathname} ${field.form.id} ${field.name}`;
const kept = (field) => field.name && field.form?.id && field.type !== "file";
const property = (field) => (field.type === "checkbox" ? "checked" : "value");

export function saveDraft(field) {
  if (kept(field)) sessionStorage.setItem(key(field), JSON.stringify(field[property(field)]));
}

export function restoreDrafts(part) {
  for (const field of [...part.querySelectorAll("input, textarea")].filter(kept)) {
    const draft = JSON.parse(sessionStorage.getItem(key(field)));
    if (draft === null) continue;
    field[property(field)] = draft;
    field.closest("details")?.setAttribute("open", "");
  }
}

export function clearDrafts(form) {
  for (const field of [...form.elements].filter(kept)) sessionStorage.removeItem(key(field));
  form.reset();
}
