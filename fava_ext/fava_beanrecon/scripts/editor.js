// The entry editor: adding and removing legs, and its keys. The server works out the amounts and the remainder.

import { $, $$, screen } from "./dom.js";
import { isInUse, settlePicker } from "./picker.js";
import { betweenGestures } from "./typing.js";

const PAUSE = 120; // milliseconds without a key before the server is asked

const legsOf = (editor) => $$(".leg", editor);
const accountOf = (leg) => $("[role=combobox]", leg);
const shareOf = (leg) => $(".leg-share", leg);
const isBlank = (field) => !field.value.trim();
const timers = new WeakMap();
const latest = new WeakMap(); // the request whose answer an editor waits for

function addLeg(editor) {
  const legs = legsOf(editor);
  const number = Math.max(...legs.map((leg) => Number(shareOf(leg).name.split("-")[1] ?? 0))) + 1;
  const leg = legs[0].cloneNode(true);
  $("ul", leg)?.remove();
  const names = { "[role=combobox]": "account", ".leg-share": "share", "[type=hidden]": "open-account" };
  for (const [selector, name] of Object.entries(names)) {
    Object.assign($(selector, leg), { name: `${name}-${number}`, defaultValue: "", value: "" });
  }
  Object.assign(accountOf(leg), { ariaExpanded: "false" }).dataset.suggested = "";
  $("output", leg).textContent = "";
  $(".legs", editor).append(leg);
  return leg;
}

// The first leg stays, emptied, since its fields have the names that every form has.
function removeLeg(leg) {
  const editor = leg.closest(".editor");
  const [first, second] = legsOf(editor);
  if (leg === first) {
    for (const [index, field] of $$("input", first).entries()) field.value = $$("input", second)[index]?.value ?? "";
    second?.remove();
  } else {
    leg.remove();
  }
  changed(editor, "legs");
  accountOf(legsOf(editor).at(-1)).focus();
}

function changed(editor, what) {
  const edited = $("[name=edited]", editor);
  edited.value = [...new Set([...edited.value.split(" "), what])].join(" ").trim();
  editor.classList.add("edited");
  editor.classList.toggle("split", legsOf(editor).length > 1);
  offerBookingAlike(editor);
  latest.delete(editor);
  clearTimeout(timers.get(editor));
  timers.set(editor, setTimeout(() => update(editor), PAUSE));
}

// An amount suits one line only. The party's other lines learn from that one once it is booked.
function offerBookingAlike(editor) {
  const hasAmount = legsOf(editor).map(shareOf).some((share) => !isBlank(share) && !share.value.trim().endsWith("%"));
  $("[data-action=book-alike]", editor)?.toggleAttribute("hidden", hasAmount);
}

async function update(editor) {
  const form = editor.closest("form");
  if (!editor.isConnected || form.inert) return;
  if ($("#recon-options", editor)) return $(".balance.bad", editor)?.replaceChildren(); // half a name is no mistake yet
  const request = fetch(`${screen().dataset.endpoints}entry`, { method: "POST", body: new FormData(form) });
  latest.set(editor, request);
  const answer = await request.then((response) => response.json()).catch(() => ({ message: "Fava did not answer." }));
  await betweenGestures();
  if (latest.get(editor) === request) show(editor, answer);
}

function show(editor, { amounts = {}, rest = "", status, tone = "bad", message, wording = {}, loan, sides = {} }) {
  const open = legsOf(editor).filter((leg) => isBlank(shareOf(leg)));
  const takesRest = open.find((leg) => !isBlank(accountOf(leg))) ?? open[0];
  for (const leg of legsOf(editor)) {
    const share = shareOf(leg);
    const amount = amounts[share.name] ?? (leg === takesRest ? rest : "");
    $("output", leg).textContent = amount.replaceAll(",", "") === share.value.replaceAll(",", "") ? "" : amount;
  }
  Object.assign($(".balance", editor), { textContent: status ?? message, className: `small balance ${tone}` });
  offerOtherSides(editor, sides);
  if (loan !== undefined) {
    $("[data-loan]", editor).textContent = loan;
    $(".owed", editor).hidden = $("[name=owed]", editor).disabled = !loan;
  }
  const edited = $("[name=edited]", editor).value.split(" ");
  for (const [name, text] of Object.entries(wording)) {
    const field = $(`[name=${name}]`, editor);
    if (edited.includes(name) || field.value === text) continue;
    field[field.hasAttribute("placeholder") ? "placeholder" : "value"] = text;
    if (field === document.activeElement) field.select();
  }
}

// Where several lines of the chosen account could be the other side of a conversion, the reader says which.
function offerOtherSides(editor, sides) {
  const select = $("[name=with]", editor);
  const options = Object.entries(sides).map(([id, text]) => new Option(text, id, false, id === select.value));
  select.replaceChildren(new Option("Choose a line", ""), ...options);
  select.disabled = select.parentElement.hidden = !options.length;
}

function edit({ target }) {
  const editor = target.closest?.(".recon .editor");
  if (!editor) return;
  const needsLeg = target.matches(".leg-share") && !legsOf(editor).map(shareOf).some(isBlank);
  if (needsLeg) addLeg(editor); // for the rest; it counts only once it has an account
  changed(editor, target.closest(".leg") ? "legs" : target.name);
}

// Enter books the line, and Shift+Enter all of its party's. In a leg that lacks its amount, Enter goes there.
export function editorKey(event) {
  const editor = event.target.closest(".editor");
  if (!editor || event.key !== "Enter") return false;
  event.preventDefault();
  if (event.repeat) return true;
  settlePicker();
  const leg = event.target.closest(".leg");
  const unstated = legsOf(editor).filter((each) => !isBlank(accountOf(each)) && isBlank(shareOf(each)));
  const alike = event.shiftKey ? $("[data-action=book-alike]:not([hidden])", editor) : null;
  if (unstated.length > 1) shareOf(unstated.includes(leg) ? leg : unstated[0]).focus();
  else (alike ?? $("[value=book]", editor)).click();
  return true;
}

// An editor that the reader has changed goes into the new view as it is, with the new view's buttons.
export function keepEditors(old) {
  for (const editor of $$(".editor.edited", old)) {
    const fresh = document.getElementById(editor.id);
    if (!fresh) continue;
    $(".buttons", editor).replaceWith($(".buttons", fresh));
    fresh.replaceWith(editor);
    offerBookingAlike(editor);
  }
}

export function listenToEditors() {
  document.addEventListener("input", edit);
  document.addEventListener("change", (event) => isInUse(event.target) && edit(event));
  document.addEventListener("click", ({ target }) => {
    const button = target.closest?.(".recon [data-editor]");
    const editor = button?.closest(".editor");
    if (button?.dataset.editor === "remove") removeLeg(button.closest(".leg"));
    if (button?.dataset.editor !== "add") return;
    const leg = legsOf(editor).find((each) => isBlank(accountOf(each))) ?? addLeg(editor);
    changed(editor, "legs");
    accountOf(leg).focus();
  });
}
