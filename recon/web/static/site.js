// The keyboard, dialogs, and forms that stay on screen when refused. Pages opt in by data- attributes.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const arrived = performance.now();
// A key pressed twice must not decide the next invoice, which nobody has seen yet.
const UNSEEN_MS = 350;

// data-key="a": that key clicks the element, or enters the field.
document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("input:not([type=checkbox]), select, textarea");
  if (typing && event.key === "Escape") event.target.blur();
  if (typing || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  const target = all("[data-key]").find((each) => each.dataset.key === event.key && !each.disabled);
  if (target) {
    event.preventDefault();
    const decides = target.form && target.type === "submit";
    if (event.repeat || (decides && performance.now() - arrived < UNSEEN_MS)) return;
    target.matches("input, select") ? target.focus() : target.click();
  } else if (event.key === "q") {
    location.assign("/queue");
  } else {
    moveInList(event);
  }
});

// <tr data-row>: its first link opens it.
function moveInList(event) {
  const rows = all("[data-row]");
  const at = rows.findIndex((row) => row.contains(document.activeElement));
  const step = { j: 1, k: -1 }[event.key];
  if (step) rows[Math.max(0, Math.min(rows.length - 1, at + step))]?.querySelector("a").focus();
  if (event.key === "x") rows[at]?.querySelector("[type=checkbox]")?.click();
}

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-opens]");
  if (opener) document.getElementById(opener.dataset.opens).showModal();
  if (target.closest("[data-closes]")) target.closest("dialog").close();
  if (!target.closest("a, input, button, label, select") && getSelection().isCollapsed) {
    target.closest("[data-row]")?.querySelector("a").click();
  }
});

document.addEventListener("change", ({ target }) => {
  if (target.closest("form[data-filters]")) target.form.requestSubmit();
  if (target.matches("[data-selects-all]")) all("[name=chosen]").forEach((box) => (box.checked = target.checked));
  const count = all("[name=chosen]:checked").length;
  all("[data-chosen-count]").forEach((each) => (each.textContent = count));
  all("[data-needs-choice]").forEach((each) => (each.hidden = !count));
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.getAttribute("method") !== "post" || form.getAttribute("action") === "/sign-in") return;
  if (document.getElementById("who") && !form.elements.by) {
    event.preventDefault();
    askName(form, event.submitter);
  } else if (form.matches("[data-stays]")) {
    event.preventDefault();
    send(form, event.submitter);
  }
});

function askName(form, button) {
  const dialog = document.getElementById("who");
  const asking = dialog.querySelector("form");
  asking.onsubmit = () => {
    form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "by", value: asking.by.value }));
    setTimeout(() => form.requestSubmit(button));
  };
  dialog.showModal();
}

// <form data-stays>: a refusal is shown in the form, and what was typed is kept.
async function send(form, button) {
  if (document.body.ariaBusy) return;
  document.body.ariaBusy = "true";
  let answer;
  try {
    const body = new URLSearchParams(new FormData(form, button));
    const address = button?.getAttribute("formaction") ?? form.getAttribute("action");
    answer = await (await fetch(address, { method: "POST", body, headers: { Accept: "application/json" } })).json();
  } catch {
    answer = { problem: "The site gave no answer. Open the page again to see whether the decision was made." };
  }
  if (answer.location) return location.assign(answer.location);
  document.body.ariaBusy = null;
  form.querySelector("[role=alert]")?.remove();
  const alert = Object.assign(document.createElement("p"), { className: "notice bad lines", role: "alert" });
  alert.textContent = answer.problem;
  (form.querySelector("[data-refusal]") ?? form).append(alert);
  // A choice that matters only after a certain refusal.
  all("[data-after]", form).forEach((each) => (each.hidden &&= !answer.problem.includes(each.dataset.after)));
  alert.scrollIntoView({ block: "nearest" });
}

// A page that Back brings out of the browser's memory is out of date.
window.addEventListener("pageshow", (event) => event.persisted && location.reload());
