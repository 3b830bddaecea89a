// Shows passages from the notes while a question is typed. The server renders and escapes them.
const question = document.getElementById("question");
const [status, shown] = document.getElementById("instant").children;
const LONGEST_QUERY = 1000;
let isSearching = false;

// Returns a line that says what was found, and the elements that show it.
async function search(text) {
  if (!/[\p{L}\p{N}]/u.test(text) || text.length > LONGEST_QUERY) return [""];
  const query = new URLSearchParams({ q: text, limit: 5, instant: true });
  const reply = await fetch(`/search?${query}`, { headers: { Accept: "text/html" } });
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  const list = page.querySelector(".results");
  if (!list) return [page.querySelector(".error")?.textContent ?? "Your notes could not be searched. Reload the page."];
  const more = document.createElement("a");
  more.href = `/search?${new URLSearchParams({ q: text })}`;
  more.textContent = "Search by meaning";
  if (!list.children.length) return ["No note has these words. Enter starts the research.", more];
  return ["In your notes. ↓ goes to them, and Enter starts the research.", list, more];
}

// One request at a time: what is typed meanwhile is searched next.
async function update() {
  if (isSearching) return;
  isSearching = true;
  for (let text = null; text !== question.value; ) {
    text = question.value;
    const [line, ...elements] = await search(text).catch(() => ["The server does not answer."]);
    // Only a change is put in, since a screen reader announces each.
    if (status.textContent !== line) status.textContent = line;
    shown.replaceChildren(...elements);
  }
  isSearching = false;
}

function move(event) {
  const stops = [question, ...shown.querySelectorAll("summary")];
  const place = stops.indexOf(event.target.closest("li")?.querySelector("summary") ?? event.target);
  const next = { ArrowDown: stops[place + 1], ArrowUp: stops[place - 1], Escape: question }[event.key];
  const isEditing = event.target === question && question.selectionStart < question.value.length;
  if (!next || isEditing || event.isComposing) return;
  event.preventDefault();
  next.focus();
}

question.addEventListener("input", update);
question.addEventListener("keydown", move);
shown.addEventListener("keydown", move);
update();
