// Keys, confirmations, and one change at a time.

let isSending = false; // a second key must not decide the pair that is still on show

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  if (isSending || (form.dataset.confirm && !confirm(form.dataset.confirm))) return event.preventDefault();
  isSending = true;
  form.setAttribute("aria-busy", "true");
});

addEventListener("pageshow", (event) => event.persisted && location.reload());

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || isSending) return;
  if (event.target.matches("input") || document.querySelector("dialog[open]")) return;
  const control = [...document.querySelectorAll("[data-key]")].find((it) => it.dataset.key === event.key.toLowerCase());
  if (!control) return;
  event.preventDefault();
  control.matches("input") ? control.select() : control.click();
});

document.addEventListener("click", (event) => {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (event.target.closest("summary")?.parentNode !== menu) menu.open = false;
  }
});
