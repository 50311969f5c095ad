// The message in the corner. News goes after a while. An error stays until it is about something else than what
// the reader sees: another list, a changed ledger, or a form that has been edited since.

import { $ } from "./dom.js";
import { state } from "./state.js";

const NEWS_LASTS = 10000; // milliseconds

export function say(notice) {
  state.notice = notice;
  if (notice) notice.address ??= location.href;
  const toast = $(".recon .toast");
  if (!toast) return;
  toast.hidden = !notice;
  if (!notice) return;
  toast.setAttribute("role", notice.failed ? "alert" : "status");
  $("span", toast).textContent = notice.message;
  $("[data-toast=undo]", toast).hidden = !notice.undo?.length;
  $("[data-toast=anyway]", toast).hidden = !notice.doubtful;
  if (!notice.failed && !notice.busy) setTimeout(() => state.notice === notice && say(null), NEWS_LASTS);
}

export function dropError() {
  if (state.notice?.failed) say(null);
}

// Called with each view that is shown. The first one after an error is the one that the error is about.
export function dropErrorIfOutdated(version) {
  const { notice } = state;
  if (!notice?.failed) return;
  notice.version ??= version;
  if (notice.address !== location.href || notice.version !== version) say(null);
}

// Typing in another item leaves the error, since a fast reader is there before it arrives.
export function listenForCorrections() {
  function corrected({ target }) {
    if (!target.closest?.(".recon")) return;
    const failedForm = state.notice?.job?.form?.getAttribute("id");
    const form = target.closest("form");
    const isTick = target.matches("[data-row], [data-tick]");
    if (isTick || form?.matches(".upload") || (failedForm && form?.getAttribute("id") === failedForm)) dropError();
  }
  for (const type of ["input", "picked", "reset"]) document.addEventListener(type, corrected);
}
