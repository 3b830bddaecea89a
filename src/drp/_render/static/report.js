// Opens what a statement rests on beside the report. An exported file holds it; the web app fetches it.
const pane = document.querySelector("#pane");
const content = pane.querySelector(".content");
const statements = [...document.querySelectorAll("a.statement")];
let current = null;

async function supportOf(statement) {
  const address = statement.getAttribute("href");
  if (address.startsWith("#")) return document.getElementById(decodeURIComponent(address.slice(1))).cloneNode(true);
  try {
    const reply = await fetch(address, { headers: { Accept: "text/html" } });
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    return page.querySelector(".support, .error");
  } catch {
    return null;
  }
}

async function show(statement) {
  current?.removeAttribute("aria-current");
  current = statement;
  statement.setAttribute("aria-current", "true");
  const support = await supportOf(statement);
  if (current !== statement) return;
  support?.removeAttribute("id");
  const top = statement.getBoundingClientRect().top;
  content.replaceChildren(support ?? "The source could not be loaded. Is drp serve still running?");
  pane.hidden = false;
  scrollBy(0, statement.getBoundingClientRect().top - top); // the pane narrows the text, which moves it
  statement.scrollIntoView({ block: "nearest" });
  content.scrollTop = 0;
  const mark = content.querySelector("mark");
  if (mark) content.scrollTop = mark.getBoundingClientRect().top - content.getBoundingClientRect().top - content.clientHeight / 3;
  if (!pane.contains(document.activeElement)) pane.focus({ preventScroll: true });
}

function step(by) {
  const next = statements[statements.indexOf(current) + by];
  if (next) show(next);
}

function close() {
  pane.hidden = true;
  current?.removeAttribute("aria-current");
  current?.focus();
}

document.addEventListener("click", (event) => {
  const passage = getSelection().isCollapsed ? event.target.closest(".passage") : null; // dragging selects text to copy
  const statement = event.target.closest("a.statement") ?? passage?.querySelector("a.statement");
  if (statement && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    show(statement);
  } else if (event.target.matches("[data-step]")) step(Number(event.target.dataset.step));
  else if (event.target.matches("[data-close]")) close();
});

document.addEventListener("keydown", (event) => {
  if (pane.hidden || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea, select")) return;
  if (event.key === "Escape") close();
  else if (event.key === "j") step(1);
  else if (event.key === "k") step(-1);
});

addEventListener("beforeprint", () => document.querySelectorAll(".report > details").forEach((part) => (part.open = true)));
