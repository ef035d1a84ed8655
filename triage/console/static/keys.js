// Keyboard use, selecting in bulk, and reloading a page that is being worked out. Every page works without this file.
"use strict";

const VERDICTS = ["threat", "false_alarm", "expected"];
const rows = [...document.querySelectorAll("[data-row]")];
const groups = [...document.querySelectorAll("input[name=group]")];
const all = document.querySelector("[data-all]");
const isField = (element) => element.matches("textarea, select, input:not([type=checkbox])");
const currentRow = () => document.activeElement.closest("[data-row]");

function move(step) {
  const row = rows[Math.min(Math.max(rows.indexOf(currentRow()) + step, 0), rows.length - 1)];
  (row?.querySelector("a.title") ?? row)?.focus();
}

function showSelection() {
  const chosen = groups.filter((box) => box.checked);
  const incidents = chosen.reduce((sum, box) => sum + box.value.split(" ").length, 0);
  all.checked = chosen.length === groups.length;
  all.indeterminate = chosen.length > 0 && !all.checked;
  document.querySelector("[data-selected]").value =
    `${chosen.length} of ${groups.length} groups, ${incidents} ${incidents === 1 ? "incident" : "incidents"}`;
  for (const button of all.form.querySelectorAll("button")) button.disabled = !chosen.length;
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") return document.activeElement.blur();
  if (event.ctrlKey || event.metaKey || event.altKey || isField(event.target)) return;
  const target = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === event.key);
  if (event.key === "j" || event.key === "k") move(event.key === "j" ? 1 : -1);
  else if (event.key === "x") currentRow()?.querySelector("input[type=checkbox]")?.click();
  else if (!target || event.repeat) return;
  // A verdict hides later alerts, so one stray key must not give it. Enter does.
  else if (isField(target) || VERDICTS.includes(target.value)) target.focus();
  else target.click();
  event.preventDefault();
});

if (all) {
  all.form.addEventListener("change", (event) => {
    if (event.target === all) for (const box of groups) box.checked = all.checked;
    showSelection();
  });
  showSelection();
}

if (document.querySelector("[data-reload]")) {
  // A reload would lose what has been typed.
  const timer = setTimeout(() => location.reload(), 1500);
  document.addEventListener("input", () => clearTimeout(timer));
}
