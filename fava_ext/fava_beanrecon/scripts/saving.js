// Sending the forms, one after another, and telling the reader what came of each.

import { linesToBook } from "./booking.js";
import { isChecking, planCheck, postponeCheck } from "./checking.js";
import { $, $$, currentItem, screen } from "./dom.js";
import { askAboutRule } from "./rules.js";
import { state } from "./state.js";
import { tick } from "./ticks.js";
import { dropError, say } from "./toast.js";
import { isTextField } from "./typing.js";
import { changedFile } from "./upload.js";
import { move, refresh, select } from "./view.js";

export async function post(endpoint, body) {
  try {
    const response = await fetch(endpoint, { method: "POST", body });
    const isJson = response.headers.get("Content-Type")?.includes("json");
    const answer = isJson ? await response.json() : { message: `Fava answered ${response.status}.` };
    return { ...answer, ok: response.ok, stale: response.status === 409 };
  } catch {
    const file = await changedFile(body);
    if (file) {
      $(".recon .upload").elements.files.value = ""; // or choosing the same file again would raise no event
      return { ok: false, message: `${file.name} has changed on disk since its preview, so nothing was imported. Choose it again.` };
    }
    return { ok: false, stale: true, message: "Fava did not answer. Load the page again to see what was saved." };
  }
}

export function submit(event) {
  const form = event.target;
  if (!form.matches(".recon form[data-action]")) return;
  event.preventDefault();
  const body = new FormData(form, event.submitter);
  body.set("action", event.submitter?.dataset.action ?? form.dataset.action);
  // A rule books the party's other lines too, and shows which.
  if (body.has("rule") && body.get("action") === "book-alike") {
    body.set("action", "decide");
    body.set("answer", "book");
  }
  let items = screen().dataset.view === "book" ? linesToBook(form, body) : [form.closest(".item")].filter(Boolean);
  if (body.has("whole") && body.has("answer") && !body.get("answer").startsWith("pick")) {
    body.set("groups", form.closest(".case").dataset.groups);
    const offered = `[name=answer][value="${body.get("answer")}"]`;
    items = $$(".item", form.closest(".case")).filter((item) => $(offered, item));
  }
  if (form.matches(".pairing")) {
    body.set("rows", [...state.ticks.keys()].join(" "));
    items = $$("[data-row]:checked", screen()).map((box) => box.closest(".item"));
  }
  if (body.has("rule") && ["decide", "pair"].includes(body.get("action"))) writeWithRule({ body, form, items });
  else write({ body, form, items });
}

async function writeWithRule(job) {
  // Or closing the dialog would return to the account field, which would then take the next key as text.
  if (job.form?.contains(document.activeElement)) document.activeElement.blur();
  const body = await askAboutRule(job.body, post);
  if (!body) return;
  // The view may have been replaced while the dialog was open.
  const items = job.items.map((item) => document.getElementById(item?.id)).filter(Boolean);
  write({ ...job, body, items });
}

export function newRule() {
  const body = new FormData();
  body.set("action", "add-rule");
  writeWithRule({ body, items: [] });
}

// An answered item steps aside at once. Its write names the version that the one before it made, so it waits
// in line while the reader goes on.
function write(job) {
  postponeCheck();
  if (!state.queue.length) dropError();
  job.address = location.href;
  job.endpoint = `${screen().dataset.endpoints}act`;
  state.lastFocus = job.form?.closest("li[id], section[id]")?.id ?? "";
  for (const item of job.items) item.classList.add("answered");
  for (const each of [job.form, ...job.items]) each?.setAttribute("inert", "");
  if (document.activeElement.closest("[inert]")) document.activeElement.blur(); // or it would take the next key
  if (job.items.includes(currentItem())) move(1) || move(-1);
  if (!job.items.length) say({ message: "Saving…", busy: true });
  if (state.queue.push(job) === 1) drain();
}

async function drain() {
  let failure = null;
  while (state.queue.length) {
    const job = state.queue[0];
    // An undo that waited in line is for the answer before it. If that failed, there is nothing to undo.
    if (job.undoesLast && (failure || !nameLastWrite(job))) {
      state.queue.shift();
      say(failure ?? { message: "Nothing to undo here. The audit log has earlier decisions." });
      continue;
    }
    if (!job.body.has("version")) job.body.set("version", state.version);
    const answer = await post(job.endpoint, job.body);
    const ended = state.queue.splice(0, answer.stale ? Infinity : 1);
    if (answer.ok) {
      written(job, answer);
    } else {
      const message = answer.message + (ended[1] ? " The answers after it were not sent." : "");
      failure = { job, message, doubtful: answer.doubtful, failed: true };
      for (const each of ended) release(each);
    }
    say(failure ?? answer);
  }
  // Not in the middle of a word, whose other letters would then answer the item that failed.
  if (failure?.job.items[0]?.isConnected && !isTextField(document.activeElement)) select(failure.job.items[0], true);
  await refresh();
}

function written(job, answer) {
  state.version = answer.version;
  planCheck(job.endpoint.replace(/act$/, "check"), answer.checkAfter);
  state.lastWrite = performance.now();
  tick(job.items.flatMap((item) => $$("[data-row]", item)), false);
  if (answer.undo.length) state.undoable.push({ records: answer.undo, id: job.items[0]?.id });
  else if (job.body.get("action") !== "undo") state.undoable = []; // or `u` would reach past this write
  job.form?.closest("details.ask")?.removeAttribute("open");
  job.form?.closest("[popover]")?.hidePopover();
  job.form?.reset();
  const then = job.form?.dataset.then;
  if (then && location.href === job.address) history.pushState(null, "", then);
}

function release(job) {
  for (const item of job.items) item.classList.remove("answered");
  for (const each of [job.form, ...job.items]) each?.removeAttribute("inert");
}

export function undoLast() {
  const body = new FormData();
  body.set("action", "undo");
  write({ body, items: [], undoesLast: true });
}

function nameLastWrite(job) {
  const { records, id } = state.undoable.pop() ?? {};
  if (!records) return false;
  job.body.set("records", records.join(" "));
  state.returning = { id, from: currentItem()?.id };
  return true;
}

export function checked(reply) {
  state.lastWrite = performance.now();
  if (reply.message) say({ message: reply.message, failed: true });
  if (!reply.ok) return;
  state.undoable = state.undoable.filter(({ records }) => !records.some((id) => reply.undone.includes(id)));
  refresh({ onlyIfChanged: true });
}

export function insist() {
  const { body } = state.notice.job;
  body.set("anyway", "1");
  body.delete("version");
  write({ body, items: [] });
}

// Fava announces every change to the files. One that this page made, and already shows, is no news.
// It asks for changes every 5 s.
export function hushOwnChange() {
  const text = "File change detected. Click to reload.";
  const translated = JSON.parse($("#translations")?.textContent ?? "{}")[text] ?? text;
  new MutationObserver(() => {
    for (const notice of $$(".notifications .warning")) {
      const isOurs = state.queue.length || isChecking() || performance.now() - state.lastWrite < 7000;
      if (notice.textContent === translated && isOurs) notice.remove();
    }
  }).observe(document.body, { childList: true, subtree: true });
}
