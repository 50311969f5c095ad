// The server renders every view. This module listens to the keyboard and the forms.

// Fava serves this one file, so the others come from an endpoint of the extension.
import { lineOfParty, listenToSelection } from "../extension/Recon/booking.js";
import { listenForPauses } from "../extension/Recon/checking.js";
import { $, $$, currentItem, screen } from "../extension/Recon/dom.js";
import { editorKey, listenToEditors } from "../extension/Recon/editor.js";
import { closePicker, listenToPickers, openPicker, pickerKey } from "../extension/Recon/picker.js";
import { checked, hushOwnChange, insist, newRule, post, submit, undoLast } from "../extension/Recon/saving.js";
import { state } from "../extension/Recon/state.js";
import { showTicks, tick } from "../extension/Recon/ticks.js";
import { dropError, listenForCorrections, say } from "../extension/Recon/toast.js";
import { dropTypedText, listenToTyping } from "../extension/Recon/typing.js";
import { answerFile, drag } from "../extension/Recon/upload.js";
import { addressWith, arrive, move, refresh, scroller, select } from "../extension/Recon/view.js";

let lastKey = "";

function keydown(event) {
  const [before, { key, target }] = [lastKey, event];
  if (!screen() || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (target !== document.body && !target.closest("article")) return;
  if (target.matches("input:not([type=checkbox], [type=file]), select, textarea")) return fieldKey(event);
  lastKey = before === "g" || before === "f" ? "" : key;
  if (before === "g" || before === "f") return; // those begin Fava's own
  const { view } = screen().dataset;
  const searches = key === "/" && $("#recon-search");
  if (view !== "reconcile" && view !== "book" && !searches && !(key === "u" && state.notice?.undo?.length)) return;
  const item = currentItem()?.inert ? null : currentItem();
  const boxes = $$(":not(.candidate) > .entry > [data-row]", item);
  const moves = { j: () => move(1), k: () => move(-1) };
  const answers = {
    u: undoLast,
    t() {
      dropError();
      tick(boxes, boxes.some((box) => !box.checked));
    },
    Escape: () => $(".pairing")?.reset(),
  };
  if (view === "book") {
    const toParty = (step) => () => lineOfParty(step) && select(lineOfParty(step), true);
    Object.assign(moves, { J: toParty(1), K: toParty(-1) });
    Object.assign(answers, { t: null, Escape: () => $(".selection")?.reset() });
  }
  const usual = event.shiftKey ? "[data-action=book-alike]:not([hidden])" : ".primary";
  if (!target.matches("a, button, summary")) answers.Enter = () => $(usual, item)?.click();
  const shortcut = `[data-shortcut="${CSS.escape(key)}"]:not([hidden])`;
  const ofParty = $(`.heading ${shortcut}`, item?.closest(".party") ?? null);
  const control = $(shortcut, item) ?? ofParty ?? $(`${shortcut}:not(.item *, .party *)`, screen());
  const action = moves[key] ?? answers[key] ?? (control && (() => use(control)));
  if (!action && key === "b") dropTypedText();
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || moves[key]) action(); // a key that is held down must not answer item after item
}

function use(control) {
  const picker = $("[role=combobox]", control.matches("[value=book]") ? control.closest(".booking") : null);
  const field = control.matches("[type=search]") ? control : picker;
  if (!field) return control.click();
  field.focus();
  if (document.activeElement !== field) return dropTypedText(); // it is hidden
  field.select();
  if (field !== control) openPicker(field);
}

function fieldKey(event) {
  const { key, target } = event;
  const isPicker = target.matches("[role=combobox]");
  if (key === "Escape" || (key === "Enter" && target.matches("[type=search]"))) {
    event.preventDefault();
    return leave(target);
  }
  if (editorKey(event)) return;
  // Enter would press a form's first button, which is right only if it has no other.
  const choices = $$("button:not([type=reset])", target.form).length > 1 || target.closest(".upload");
  if (key === "Enter" && !target.matches("textarea") && (isPicker || choices)) {
    event.preventDefault();
    if (event.repeat) return;
    if (!isPicker) leave(target);
  }
  if (isPicker) pickerKey(event);
  if (isPicker && key === "Enter") $("button", target.closest(".booking"))?.click();
}

function leave(field) {
  closePicker();
  field.blur();
  currentItem()?.focus({ preventScroll: true });
}

function click({ target }) {
  if (!target.closest?.(".recon")) return;
  const item = target.closest(".item") ?? firstUnderHeading(target);
  if (item && item !== currentItem()) selectInPlace(item);
  if (target.closest("[data-toast=undo]")) undoLast();
  else if (target.id === "new-rule") newRule();
  else if (target.closest("[data-toast=anyway]")) insist();
  else if (target.closest("[data-toast=close]")) say(null);
  else if (target.dataset.reveal) document.getElementById(target.dataset.reveal).scrollIntoView({ block: "center" });
  else if (target.matches(".ask > summary")) {
    setTimeout(() => $("form input:not([type=hidden])", target.parentElement)?.focus());
  } else if (target.dataset.field) {
    const field = target.form.elements[target.dataset.field];
    field.value = target.value;
    answerFile(field);
  }
}

// A click on a party's name turns the keys to that party.
function firstUnderHeading(target) {
  const party = target.closest("a, button, input, label, summary") ? null : target.closest(".case > .heading")?.parentElement;
  return party && !party.contains(currentItem()) ? $(".item:not([inert])", party) : null;
}

// The item above may fold up, and must not pull this one away from under the pointer.
function selectInPlace(item) {
  const top = item.getBoundingClientRect().top;
  select(item);
  scroller().scrollBy(0, item.getBoundingClientRect().top - top);
}

function focusin({ target }) {
  const item = target.closest?.(".recon .item");
  // Only for the keyboard: between a button's press and its release, nothing may move.
  if (item && item !== currentItem() && target.matches(":focus-visible:not(:active, [type=text])")) select(item);
}

// Text that was carried over into a new preview raises no change event.
function focusout({ target }) {
  if (target.dataset?.unsent) setTimeout(() => target.isConnected && answerFile(target));
}

let searchTimer = 0;

function input({ target }) {
  if (target.matches("#recon-search")) {
    clearTimeout(searchTimer);
    searchTimer = setTimeout(() => {
      if (!$("#recon-search")) return;
      history.replaceState(null, "", addressWith("q", $("#recon-search").value.trim()));
      refresh();
    }, 200);
  }
}

function change({ target }) {
  if (target.matches(".recon [data-row]")) tick([target], target.checked);
  else if (target.matches(".recon .upload *")) answerFile(target);
  else if (target.matches(".recon [data-parameter]")) {
    history.pushState(null, "", addressWith(target.dataset.parameter, target.value));
    refresh();
  }
}

function reset({ target }) {
  if (target.matches(".recon .pairing")) {
    state.ticks.clear();
    showTicks();
  } else if (target.matches(".recon .upload") && !state.queue.length) {
    Object.assign($("#recon-preview"), { shown: null }).replaceChildren();
    setTimeout(refresh);
  }
}

export default {
  init() {
    const drags = { dragover: drag, dragleave: drag, drop: drag };
    const listeners = { submit, keydown, click, focusin, focusout, input, change, reset, ...drags };
    for (const [type, listener] of Object.entries(listeners)) document.addEventListener(type, listener);
    listenToTyping();
    listenToPickers();
    listenForCorrections();
    listenForPauses(post, checked);
    listenToEditors();
    listenToSelection();
    window.addEventListener("beforeunload", (event) => state.queue.length && event.preventDefault());
    hushOwnChange();
  },

  onExtensionPageLoad() {
    if (!screen()) return;
    const reloaded = state.place.address === location.href;
    if (screen().dataset.view !== "reconcile") state.ticks.clear();
    state.shown = "";
    arrive(reloaded ? state.place.id : "");
    say(state.notice);
    $(".recon").dataset.ready = "true";
    if ($("[data-pending]", screen())) refresh();
  },
};
