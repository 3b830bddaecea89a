// Sends forms to the JSON API, and keeps a run's page up to date. The server renders everything.
import { forget, keep, kept } from "./drafts.js";

const UNREACHABLE = "The server does not answer. Check that it is still running, and try again.";
const AS_PAGE = { Accept: "text/html" }; // so that an error is worded for a browser

// A name that ends in [] is a list. The button that was pressed may add to one, or give a field as JSON.
function fieldsOf(form, button) {
  const fields = {};
  for (const input of form.querySelectorAll("input, textarea, select")) {
    const isBox = input.type === "checkbox";
    if (input.name.endsWith("[]")) (fields[input.name.slice(0, -2)] ??= []).push(...(isBox && !input.checked ? [] : [input.value]));
    else if (input.type === "number") fields[input.name] = input.value ? Number(input.value) : null;
    else fields[input.name] = isBox ? input.checked : input.value;
  }
  if (button?.name.endsWith("[]")) fields[button.name.slice(0, -2)].push(button.value);
  else if (button?.name) fields[button.name] = JSON.parse(button.value);
  return fields;
}

const parsed = (text) => new DOMParser().parseFromString(text, "text/html");

// Returns the text and links that say why a request was refused.
async function refusalIn(reply) {
  if (reply.status === 401) return ["You are signed out. Reload the page to sign in; what you typed is kept."];
  if (reply.headers.get("Content-Type").includes("json")) return [(await reply.json()).detail];
  return [...parsed(await reply.text()).querySelector(".error").childNodes];
}

// Fills an element from its namesake in a page.
function fill(element, page) {
  element.replaceChildren(...(page ? parsed(page).getElementById(element.id).childNodes : []));
}

// `post` and `download` return the refusal, if there was one.
async function post(form, button) {
  const shown = document.getElementById(form.dataset.shows);
  if (shown) {
    fill(shown, null);
    forget(`shown ${shown.id}`);
  }
  const body = JSON.stringify(fieldsOf(form, button));
  const reply = await fetch(form.action, { method: "POST", headers: { ...AS_PAGE, "Content-Type": "application/json" }, body });
  if (!reply.ok) return refusalIn(reply);
  if (shown) {
    const page = await reply.text();
    keep(`shown ${shown.id}`, page);
    fill(shown, page);
    return shown.focus();
  }
  forget(form.dataset.draft);
  if (button.dataset.done) keep(`done ${form.dataset.draft}`, button.dataset.done);
  location.assign(`/runs/${(await reply.json()).run_id}`);
}

async function download(form) {
  const warning = form.querySelector(".warning");
  warning.textContent = "";
  const reply = await fetch(`${form.action}?${new URLSearchParams(new FormData(form))}`, { headers: AS_PAGE });
  if (!reply.ok) return refusalIn(reply);
  warning.textContent = decodeURIComponent(reply.headers.get("Drp-Warning") ?? "");
  const link = document.createElement("a");
  link.download = decodeURIComponent(reply.headers.get("Content-Disposition").split("UTF-8''")[1]);
  link.href = URL.createObjectURL(await reply.blob());
  link.click();
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  const error = form.querySelector(".error");
  if (!error) return; // the browser sends the others itself
  event.preventDefault();
  if (form.ariaBusy) return;
  const button = event.submitter ?? form.querySelector("button");
  const label = button.textContent;
  const send = "downloads" in form.dataset ? download : post;
  form.ariaBusy = "true";
  button.textContent = button.dataset.busy ?? label;
  error.replaceChildren();
  error.append(...((await send(form, button).catch(() => [UNREACHABLE])) ?? []));
  button.textContent = label;
  form.ariaBusy = null;
});

for (const form of document.querySelectorAll("[data-shows]")) {
  fill(document.getElementById(form.dataset.shows), kept(`shown ${form.dataset.shows}`));
}

for (const sign of document.querySelectorAll(".done")) {
  const form = sign.closest("form");
  sign.textContent = kept(`done ${form.dataset.draft}`);
  forget(`done ${form.dataset.draft}`);
  form.addEventListener("input", () => sign.replaceChildren());
}

// A browser does not follow a link from a web page to a file, but opens the same address when it is pasted.
document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[href^='file:']");
  if (!link) return;
  event.preventDefault();
  try {
    await navigator.clipboard.writeText(link.href);
    link.textContent = "Address copied: paste it into a new tab";
  } catch {
    link.textContent = `Paste this into a new tab: ${link.href}`;
  }
});

// A thread opens at the report that was asked for. Back and reload keep the reader's place instead.
if (performance.getEntriesByType("navigation")[0].type === "navigate" && !location.hash) {
  document.querySelector("[data-current]")?.scrollIntoView();
}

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
      const reply = await fetch(location.pathname, { headers: AS_PAGE }).catch(() => null);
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
      location.replace(location.pathname);
    });
  }
  document.addEventListener("visibilitychange", listen);
  listen();
}

document.querySelectorAll("[data-events]").forEach(follow);
