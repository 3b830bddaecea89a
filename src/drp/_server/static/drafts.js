// Keeps what is typed in a form with data-draft for as long as the tab lives: through Back, a reload or a cancelled run.
export function keep(name, value) {
  try {
    sessionStorage.setItem(name, JSON.stringify(value));
  } catch {
    forget(name); // too large to keep, and an older value would be wrong
  }
}

export const kept = (name) => JSON.parse(sessionStorage.getItem(name));
export const forget = (name) => sessionStorage.removeItem(name);

for (const form of document.querySelectorAll("[data-draft]")) {
  const fields = [...form.querySelectorAll("textarea, input:not([type])")];
  const texts = kept(form.dataset.draft) ?? [];
  fields.forEach((field, number) => (field.value = texts[number] ?? field.value));
  form.addEventListener("input", () => keep(form.dataset.draft, fields.map((field) => field.value)));
}

document.querySelector("#sign-out")?.addEventListener("submit", () => sessionStorage.clear());
