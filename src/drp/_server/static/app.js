// Sends forms to the JSON API, and keeps a run's page up to date. The server renders everything.
const UNREACHABLE = "The server does not answer. Is drp serve still running?";

// A name that ends in [] is a list. The button that was pressed may give a field, as JSON.
function fieldsOf(form, button) {
  const fields = {};
  for (const input of form.querySelectorAll("input, textarea, select")) {
    const isBox = input.type === "checkbox";
    if (input.name.endsWith("[]")) (fields[input.name.slice(0, -2)] ??= []).push(...(isBox && !input.checked ? [] : [input.value]));
    else if (input.type === "number") fields[input.name] = input.value ? Number(input.value) : null;
    else fields[input.name] = isBox ? input.checked : input.value;
  }
  return button?.name ? { ...fields, [button.name]: JSON.parse(button.value) } : fields;
}

const parsed = (text) => new DOMParser().parseFromString(text, "text/html");

// Returns what went wrong, if anything did.
async function send(form, button) {
  const shown = document.getElementById(form.dataset.shows);
  const reply = await fetch(form.action, {
    method: "POST",
    headers: { "Content-Type": "application/json", Accept: shown ? "text/html" : "application/json" },
    body: JSON.stringify(fieldsOf(form, button)),
  });
  const isJson = reply.headers.get("Content-Type").includes("json");
  const answer = isJson ? await reply.json() : parsed(await reply.text());
  if (!reply.ok) return isJson ? answer.detail : answer.querySelector(".error").textContent;
  if (!shown) return location.assign(`/runs/${answer.run_id}`);
  shown.replaceChildren(...answer.getElementById(shown.id).childNodes);
  shown.focus();
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  if (form.ariaBusy) return;
  const button = event.submitter ?? form.querySelector("button");
  const label = button.textContent;
  form.ariaBusy = "true";
  button.textContent = button.dataset.busy ?? label;
  form.querySelector(".error").textContent = (await send(form, button).catch(() => UNREACHABLE)) ?? "";
  button.textContent = label;
  form.ariaBusy = null;
});

document.querySelector("[data-submits]")?.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  event.target.form.requestSubmit();
});

function follow(live) {
  const [status, progress] = live.children;
  let stream, seen = 0, isStale = false, isRedrawing = false;

  async function redraw() {
    isStale = true;
    if (isRedrawing) return;
    for (isRedrawing = true; isStale; await new Promise((done) => setTimeout(done, 300))) {
      isStale = false;
      const reply = await fetch(location.pathname, { headers: { Accept: "text/html" } }).catch(() => null);
      const fresh = reply && parsed(await reply.text()).querySelector("[data-events]");
      if (!fresh) continue;
      // Only a change is put in, since a screen reader announces each.
      if (fresh.children[0].textContent !== status.textContent) status.replaceChildren(...fresh.children[0].childNodes);
      progress.replaceChildren(...fresh.children[1].childNodes);
    }
    isRedrawing = false;
  }

  // A browser opens six connections to one server at most, so a hidden tab gives up its own.
  function listen() {
    stream?.close();
    if (document.hidden) return;
    stream = new EventSource(`${live.dataset.events}?after=${seen}`);
    stream.onmessage = (event) => ((seen = event.lastEventId), redraw());
    stream.onerror = () => (status.textContent = "The connection to the server is lost. Trying again…");
    stream.addEventListener("status", (event) => {
      if (JSON.parse(event.data).is_going) return redraw();
      stream.close();
      location.reload();
    });
  }
  document.addEventListener("visibilitychange", listen);
  listen();
}

document.querySelectorAll("[data-events]").forEach(follow);
