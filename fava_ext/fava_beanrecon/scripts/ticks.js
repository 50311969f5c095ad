// Ticked rows. Sums are exact: amounts are whole numbers of their smallest decimal place.

import { $, $$, screen } from "./dom.js";
import { state } from "./state.js";

export function showTicks() {
  for (const box of $$("[data-row]", screen())) box.checked = state.ticks.has(box.dataset.row);
  const bar = $(".recon .pairing");
  if (!bar) return;
  const rows = [...state.ticks.values()];
  const onePlace = new Set(rows.map((row) => row.place)).size === 1;
  const places = Math.max(0, ...rows.map((row) => row.amount?.split(".")[1]?.length ?? 0));
  const sum = (side) =>
    rows.filter((row) => row.side === side).reduce((total, row) => total + units(row.amount, places), 0n);
  const hidden = rows.some((row) => row.amount === undefined);
  const sums = { bank: () => sum("bank"), books: () => sum("books"), difference: () => sum("bank") - sum("books") };
  for (const [name, total] of Object.entries(sums)) {
    $(`[data-sum=${name}]`, bar).textContent = hidden ? "hidden" : onePlace ? money(total(), places) : "–";
  }
  const difference = $("[data-sum=difference]", bar);
  if (!onePlace) difference.textContent = "several accounts";
  difference.className = `amount ${hidden ? "" : onePlace && sums.difference() === 0n ? "good" : "warn"}`;
  $(".primary", bar).disabled = rows.length < 2 || !onePlace;
  bar.classList.toggle("active", rows.length > 0);
  const bothSides = onePlace && new Set(rows.map((row) => row.side)).size === 2;
  askAboutDifference(bar, rows, bothSides && !hidden && sums.difference() !== 0n);
}

// Rows that differ are paired by one of two buttons, which say where the difference goes.
function askAboutDifference(bar, rows, differs) {
  const [question, pair] = [$("[data-difference]", bar), $(".primary", bar)];
  const [field, book] = [$("[role=combobox]", question), $(".primary", question)];
  question.hidden = field.disabled = !differs;
  pair.hidden = field.required = differs;
  book.hidden = !differs; // so that the key goes to the button in view
  field.placeholder = `Where does ${$("[data-sum=difference]", bar).textContent} go?`; // the open list covers the sums
  field.dataset.suggested = [...new Set(rows.map((row) => row.others))].join(" ");
}

function units(amount, places) {
  const [whole, decimals = ""] = amount.replaceAll(",", "").split(".");
  return BigInt(whole + decimals.padEnd(places, "0"));
}

function money(total, places) {
  const digits = (total < 0n ? -total : total).toString().padStart(places + 1, "0");
  const whole = BigInt(digits.slice(0, digits.length - places)).toLocaleString("en-US");
  return `${total < 0n ? "-" : ""}${whole}${places ? `.${digits.slice(-places)}` : ""}`;
}

export function tick(boxes, on) {
  for (const { dataset } of boxes) {
    if (on) state.ticks.set(dataset.row, { ...dataset });
    else state.ticks.delete(dataset.row);
  }
  showTicks();
}
