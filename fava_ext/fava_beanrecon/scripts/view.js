// Replacing the view without losing the reader's place.

import { showSelection } from "./booking.js";
import { planCheck } from "./checking.js";
import { $, $$, currentItem, screen } from "./dom.js";
import { keepEditors } from "./editor.js";
import { closePicker, markNewAccounts, rememberList } from "./picker.js";
import { state } from "./state.js";
import { showTicks } from "./ticks.js";
import { dropErrorIfOutdated } from "./toast.js";
import { betweenGestures, isTextField } from "./typing.js";
import { preview } from "./upload.js";

export async function refresh({ onlyIfChanged = false } = {}) {
  const address = new URL(location.href);
  const turn = ++state.turn;
  if (!screen()) return;
  address.searchParams.set("partial", "true");
  address.searchParams.set("suggest", "true");
  const asked = location.href;
  const html = await fetch(address).then((response) => response.text(), () => "");
  await betweenGestures();
  const fresh = $(".recon .screen", new DOMParser().parseFromString(html, "text/html"));
  if (!fresh || !screen() || turn !== state.turn || asked !== location.href || state.queue.length) return;
  const shown = fresh.dataset.version + fresh.innerHTML;
  if (onlyIfChanged && shown === state.shown) return;
  state.shown = shown;
  swap(fresh);
}

function swap(fresh) {
  const old = screen();
  const sameView = old.dataset.view === fresh.dataset.view;
  const items = $$(".item", old);
  const at = Math.max(items.indexOf(currentItem()), 0);
  const nearest = [...items.slice(at), ...items.slice(0, at).reverse()];
  const anchor = nearest.find((item) => $(`#${item.id}`, fresh));
  const top = anchor?.getBoundingClientRect().top;
  const focused = old.contains(document.activeElement) ? document.activeElement : null;
  // A field that was empty or wholly selected is so again, so that typing replaces a new suggestion.
  const isWhole = focused?.selectionStart === 0 && focused.selectionEnd === focused.value.length;
  const caret = isWhole ? [0, 1e4] : [focused?.selectionStart, focused?.selectionEnd];
  const back = state.returning?.from === currentItem()?.id ? state.returning?.id : null;
  const reopenList = rememberList();
  const popover = $(":popover-open", old);

  closePicker();
  old.replaceWith(fresh);
  if (popover) document.getElementById(popover.id)?.showPopover();
  if ($(".upload [type=file]", old)?.files.length && $("#recon-preview")) {
    $("#recon-preview").replaceWith(Object.assign($("#recon-preview", old), { shown: null })); // with its answers
  }
  const twin = (element) => {
    const form = element.form && document.getElementById(element.form.getAttribute("id"));
    return element.id ? document.getElementById(element.id) : $(`[name="${element.name}"]:not(button)`, form);
  };
  keepEditors(old);
  for (const details of $$("details[id]", old)) twin(details)?.toggleAttribute("open", details.open);
  for (const field of $$("input:not([type=hidden]), textarea", old)) carryOver(field, twin(field), field === focused && !isWhole);
  markNewAccounts();
  arrive(anchor?.id);
  if (!sameView) scroller().scroll(0, 0);
  else if (anchor) scroller().scrollBy(0, twin(anchor).getBoundingClientRect().top - top);
  const target = focused && (twin(focused) ?? currentItem());
  target?.focus({ preventScroll: true });
  if (target?.selectionStart != null) target.setSelectionRange(...caret);
  reopenList(target);
  if (back && document.getElementById(back) && !isTextField(target)) select(document.getElementById(back), true);
  if (document.activeElement === document.body) holdFocus(document.getElementById(state.lastFocus));
  Object.assign(state, { returning: null, lastFocus: "" });
  preview();
}

// When the control that had the focus is gone, Tab goes on from where it was and not from the top.
export function holdFocus(element) {
  element?.setAttribute("tabindex", "-1");
  element?.focus({ preventScroll: true });
}

function carryOver(field, twin, isBeingTyped) {
  if (!twin) return;
  if ("touched" in field.dataset) twin.dataset.touched = "true";
  if (field.type === "file") twin.files = field.files;
  else if (field.type === "checkbox") twin.checked = field.checked;
  else if (isBeingTyped || field.value !== field.defaultValue) twin.value = field.value;
}

export function scroller() {
  const article = $("article");
  return getComputedStyle(article).overflowY === "visible" ? document.scrollingElement : article;
}

export function arrive(id) {
  const { version, endpoints, checkAfter } = screen().dataset;
  if (!state.queue.length) {
    state.version = version;
    dropErrorIfOutdated(version);
    planCheck(`${endpoints}check`, checkAfter);
  }
  if (isNarrow() && state.place.address !== location.href) for (const proof of $$(".proof")) proof.open = false;
  state.place.address = location.href;
  select(document.getElementById(id) ?? $(".item", screen()));
  showTicks();
  showSelection();
  $(".recon .grid")?.parentElement.scrollBy(1e5, 0); // the latest month matters most
}

const isNarrow = () => screen().clientWidth < 940;

export function select(item, reveal = false) {
  currentItem()?.classList.remove("current");
  if (!item) return;
  item.classList.add("current");
  state.place.id = item.id;
  for (const proof of $$(".proof", screen())) {
    const relevant = proof.classList.toggle("relevant", proof.dataset.bank === item.dataset.bank);
    if (!isNarrow()) proof.open = relevant;
  }
  if (reveal) {
    item.focus({ preventScroll: true });
    item.scrollIntoView({ block: "nearest" });
  }
}

export function move(step) {
  const items = $$(".item", screen());
  const at = items.indexOf(currentItem());
  const ahead = step > 0 ? items.slice(at + 1) : items.slice(0, Math.max(at, 0)).reverse();
  const next = ahead.find((item) => !item.inert);
  if (next) select(next, true);
  return Boolean(next);
}

export function addressWith(name, value) {
  const address = new URL(location.href);
  for (const key of [name, "page", "lines", "postings"]) address.searchParams.delete(key);
  if (value) address.searchParams.set(name, value);
  return address;
}
