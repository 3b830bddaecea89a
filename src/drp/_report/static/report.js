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
  content.replaceChildren(support ?? "The source could not be loaded. Check that the server is still running.");
  remember(statement);
  pane.hidden = false;
  scrollBy(0, statement.getBoundingClientRect().top - top); // the pane narrows the text, which moves it
  statement.scrollIntoView({ block: "nearest" });
  scrollToQuote();
  if (!pane.contains(document.activeElement)) content.focus({ preventScroll: true });
}

// The open pane is an entry of the history, so that Back closes it.
function remember(statement) {
  const state = { statement: statements.indexOf(statement) };
  if (history.state) return history.replaceState(state, "");
  history.scrollRestoration = "manual"; // closing returns to the statement last read, not to the first
  history.pushState(state, "");
}

const heightOf = (selector) => content.querySelector(selector)?.offsetHeight ?? 0;
const pinnedHeight = () => heightOf(".verdict") + heightOf(".name");

function scrollToQuote() {
  content.style.setProperty("--verdict-height", `${heightOf(".verdict")}px`);
  content.scrollTop = 0;
  const mark = content.querySelector("mark");
  if (!mark) return;
  const above = pinnedHeight() + (content.clientHeight - pinnedHeight()) / 4;
  content.scrollTop = mark.getBoundingClientRect().top - content.getBoundingClientRect().top - above;
}

function step(by) {
  const next = statements[statements.indexOf(current) + by];
  if (next) show(next);
}

function close() {
  pane.hidden = true;
  current?.removeAttribute("aria-current");
  current?.focus();
  setTimeout(() => (history.scrollRestoration = "auto"));
}

function followHistory() {
  const statement = statements[history.state?.statement];
  if (statement) show(statement);
  else if (!pane.hidden) close();
}

const dismiss = () => (history.state ? history.back() : close());
addEventListener("popstate", followHistory);
followHistory();

document.addEventListener("click", (event) => {
  const passage = getSelection().isCollapsed ? event.target.closest(".passage") : null; // dragging selects text to copy
  const statement = event.target.closest("a.statement") ?? passage?.querySelector("a.statement");
  if (statement && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    show(statement);
  } else if (event.target.matches("[data-step]")) step(Number(event.target.dataset.step));
  else if (event.target.matches("[data-close]")) dismiss();
});

document.addEventListener("keydown", (event) => {
  if (pane.hidden || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea, select")) return;
  if (event.key === "Escape") dismiss();
  else if (event.key === "j") step(1);
  else if (event.key === "k") step(-1);
  else if (event.key === "PageDown" || event.key === "PageUp") {
    event.preventDefault(); // or the report would scroll, once the source has no further to go
    const distance = 0.9 * (content.clientHeight - pinnedHeight());
    content.scrollBy(0, event.key === "PageDown" ? distance : -distance);
  }
});

addEventListener("beforeprint", () => document.querySelectorAll(".report > details").forEach((part) => (part.open = true)));
