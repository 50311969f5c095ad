// The account picker: a text field with a list of the accounts that fit what is typed. Whichever way the reader
// goes on, by key or by mouse, the highlighted account is the one that counts.

import { $, $$, create } from "./dom.js";

const MOST_OPTIONS = 200;
// As in beancount's grammar: a capital or a digit, then letters, digits and hyphens.
const COMPONENT = /^[A-Z0-9\p{Lu}\p{Lo}][A-Za-z0-9\p{L}\p{M}-]*$/u;

let search = null; // what the list is filtered by, even if nothing fits, and whether the arrows have been used

const openList = () => $("#recon-options");
const highlighted = () => $("[aria-selected=true]", openList());
const fieldOf = (element) => $("[role=combobox]", element.closest(".picker"));
const accounts = (which = "") => $$(`#recon-accounts option${which}`).map((option) => option.value);
const capitalized = (name) => name.replace(/(?<=^|:)\p{Ll}/gu, (letter) => letter.toUpperCase());

// Whether the server would open an account of this name.
function canOpen(name) {
  const [root, ...components] = name.split(":");
  const roots = $("#recon-accounts").dataset.roots.split(" ");
  const isWellFormed = roots.includes(root) && components.length > 0 && components.every((each) => COMPONENT.test(each));
  return isWellFormed && !accounts().includes(name);
}

const flagOf = (field) => $("[type=hidden]", field.closest(".picker"));
const isMarkedNew = (field) => flagOf(field).value === "1";

function markIfNew(field) {
  flagOf(field).value = canOpen(field.value.trim()) ? "1" : "";
}

// The import's preview is left out: it shows for itself which accounts it opens.
export function markNewAccounts() {
  for (const field of $$(".recon [role=combobox]:not(.upload *)")) if (isInUse(field) || isMarkedNew(field)) markIfNew(field);
}

// The likeliest first: what the field holds, the suggestions, then accounts under the same root. Closed ones are last.
function fittingAccounts(field, typed, suggested, closed) {
  const all = accounts();
  const root = suggested[0]?.split(":")[0] ?? field.dataset.root;
  const ordered = [...all.filter((name) => name === field.value.trim()), ...suggested, ...all.filter((name) => name.startsWith(`${root}:`)), ...all];
  const words = typed.toLowerCase().split(/\s+/);
  const fitting = [...new Set(ordered)].filter((name) => words.every((word) => name.toLowerCase().includes(word)));
  const startsWords = (name) => words.every((word) => `:${name.toLowerCase()}`.replaceAll("-", ":").includes(`:${word.replaceAll("-", ":")}`));
  const isLast = (name) => closed.includes(name) && name !== field.value.trim() && !suggested.includes(name);
  const names = [...new Set([...fitting.filter(startsWords), ...fitting])];
  return [...names.filter((name) => !isLast(name)), ...names.filter(isLast)].slice(0, MOST_OPTIONS);
}

export function openPicker(field, typed = "") {
  closePicker();
  search = { typed, moved: false };
  const suggested = field.dataset.suggested.split(" ").filter(Boolean);
  const held = field.value.trim();
  const closed = accounts("[data-closed]");
  const opens = [held, capitalized(held)].find(canOpen);
  const names = fittingAccounts(field, typed, suggested, closed).filter((name) => name !== opens);
  if (opens) names.splice(typed ? names.length : 0, 0, opens);
  if (!names.length) return;
  const list = create("ul", { id: "recon-options", role: "listbox", tabIndex: -1 });
  for (const [index, name] of names.entries()) {
    const option = create("li", { id: `recon-option-${index}`, role: "option", textContent: name });
    if (name === opens) option.dataset.note = "open a new account";
    else if (closed.includes(name)) option.dataset.note = "closed";
    else if (suggested.includes(name)) option.dataset.note = "suggested";
    list.append(option);
  }
  field.after(list);
  list.scrollIntoView({ block: "nearest" });
  field.setAttribute("aria-controls", list.id);
  field.ariaExpanded = "true";
  // A new name in small letters may be a slip in a search, so it has to be chosen.
  if (names[0] === held || (typed && names[0] !== opens)) highlight(list.firstChild);
}

// A function that opens the list again as it is now, on the field that takes this one's place in a new view.
export function rememberList() {
  const before = search;
  const name = before?.moved && highlighted()?.textContent;
  return (field) => {
    if (!before || field?.role !== "combobox") return;
    openPicker(field, before.typed);
    search.moved = before.moved;
    highlight($$("[role=option]", openList()).find((option) => option.textContent === name));
  };
}

export function closePicker() {
  search = null;
  const list = openList();
  if (!list) return;
  const field = fieldOf(list);
  list.remove();
  field.ariaExpanded = "false";
  field.removeAttribute("aria-activedescendant");
}

function highlight(option) {
  if (!option) return;
  for (const each of option.parentElement.children) each.ariaSelected = String(each === option);
  fieldOf(option).setAttribute("aria-activedescendant", option.id);
  option.scrollIntoView({ block: "nearest" });
}

function choose(option) {
  const field = fieldOf(option);
  const isAnother = field.value !== option.textContent;
  if (isAnother) field.dataset.touched = "true";
  field.value = option.textContent;
  markIfNew(field);
  closePicker();
  if (isAnother) field.dispatchEvent(new Event("picked", { bubbles: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

// Close the list, and take the account that is highlighted in it.
export function settlePicker() {
  const option = highlighted();
  if (option) choose(option);
  else closePicker();
}

export function pickerKey(event) {
  const { key, target } = event;
  if (key === "Enter" || key === "Tab") return settlePicker();
  if (key !== "ArrowDown" && key !== "ArrowUp") return;
  event.preventDefault();
  if (!openList()) return openPicker(target);
  const option = highlighted();
  const neighbour = key === "ArrowDown" ? option?.nextSibling : option?.previousSibling;
  highlight(option ? neighbour : openList().firstChild);
  search.moved = true;
  target.dataset.touched = "true";
}

// Whether the reader has typed in a picker, or used its list.
export const isInUse = (field) => field?.role === "combobox" && "touched" in field.dataset;

export function listenToPickers() {
  document.addEventListener("reset", () => setTimeout(markNewAccounts));
  document.addEventListener("input", ({ target }) => {
    if (!target.matches(".recon [role=combobox]")) return;
    target.dataset.touched = "true";
    markIfNew(target);
    openPicker(target, target.value.trim());
  });
  document.addEventListener("focusin", ({ target }) => target.ariaExpanded === "true" || settlePicker());
  document.addEventListener("mousedown", (event) => {
    if (event.target.closest?.("#recon-options")) event.preventDefault(); // the focus stays in the field
  });
  document.addEventListener("click", ({ target }) => {
    if (target.matches?.(".recon [role=option]")) choose(target);
    else if (!target.closest?.(".picker")) settlePicker();
    else if (target.matches("[role=combobox]") && !openList()) openPicker(target);
  });
}
