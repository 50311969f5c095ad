// The files to import, their preview, and the answers to its questions.

import { $, $$, screen } from "./dom.js";
import { rememberList } from "./picker.js";
import { post } from "./saving.js";
import { say } from "./toast.js";
import { betweenGestures } from "./typing.js";
import { holdFocus, refresh } from "./view.js";

const chosenFiles = () => [...($(".recon .upload")?.elements.files.files ?? [])];
const previewFields = (form) => [...new FormData(form)].filter(([name]) => name !== "version").flat();

// Fields belong to a file by its position, so other files start afresh.
function chooseFiles() {
  $("#recon-preview").replaceChildren();
  preview();
}

export async function preview() {
  const form = $(".recon .upload");
  const files = chosenFiles();
  if (!files.length) return;
  const area = $("#recon-preview");
  const fields = previewFields(form);
  // Leaving a field reports a change that has been previewed already.
  if (area.shown?.length === fields.length && area.shown.every((value, index) => value === fields[index])) return;
  area.shown = fields;
  $("[data-names]", form).textContent = files.length > 4 ? `${files.length} files` : files.map((file) => file.name).join(", ");
  if (!area.firstChild) area.textContent = "Reading…";
  area.ariaBusy = "true";
  $(".confirm .primary", area)?.setAttribute("disabled", ""); // only what has been shown can be confirmed
  const body = new FormData(form);
  const answer = await post(`${screen().dataset.endpoints}preview`, body);
  await betweenGestures();
  if (area.shown !== fields) return;
  area.ariaBusy = "false";
  if (answer.ok) return showPreview(area, answer.html, body);
  area.shown = null;
  if (!area.firstElementChild) area.replaceChildren(); // answers that were given stay
  say({ message: answer.message, failed: true });
  if (!chosenFiles().length) refresh();
}

// The reader may have gone on to another field while the preview was on its way.
function showPreview(area, html, sent) {
  const focused = area.contains(document.activeElement) ? document.activeElement : null;
  const opened = $$("details[open]", area).map((details) => details.id);
  const typing = focused?.matches("[type=text]") && focused.value !== sent.get(focused.name);
  const reopenList = rememberList();
  area.innerHTML = html;
  area.shown = previewFields(area.closest("form"));
  for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
  if (!focused) return;
  const twin = focused.name ? $(`[name="${focused.name}"]`, area) : null;
  if (!twin) return holdFocus($(".file.waiting", area) ?? area);
  twin.focus({ preventScroll: true });
  if (typing) twin.value = focused.value;
  if (twin.type === "text" && twin.value === focused.value) twin.setSelectionRange(focused.selectionStart, focused.selectionEnd);
  else if (twin.type === "text") twin.select();
  reopenList(twin);
  if (!typing) return;
  twin.dataset.unsent = "true";
  $(".confirm .primary", area)?.setAttribute("disabled", "");
}

// Copy a file's answer to the files with the same question, if the reader has ticked that.
function shareAnswer(field) {
  const box = $("[data-similar]:checked", field.closest(".file"));
  const name = field.name.replace(/-\d+$/, "");
  if (box?.dataset.question !== name) return;
  for (const position of box.dataset.similar.split(" ")) field.form.elements[`${name}-${position}`].value = field.value;
}

export function answerFile(field) {
  if (field.type === "file") return chooseFiles();
  if (field.name) shareAnswer(field);
  preview();
}

// A browser refuses to send a file that has changed since it was chosen, and says only that the request failed.
export async function changedFile(body) {
  for (const file of body.getAll("files")) {
    if (await file.slice(0, 1).arrayBuffer().then(() => false, () => true)) return file;
  }
  return null;
}

export function drag(event) {
  const zone = $(".recon .drop");
  if (!zone || !event.dataTransfer.types.includes("Files") || !event.target.closest?.("article")) return;
  event.preventDefault();
  zone.classList.toggle("over", event.type === "dragover");
  if (event.type !== "drop") return;
  $("input", zone).files = event.dataTransfer.files;
  chooseFiles();
}
