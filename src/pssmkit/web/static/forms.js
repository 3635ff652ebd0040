"use strict";
// Listeners sit on the document, because a refused form is replaced by the server's answer.
const $ = (selector, within = document) => within.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];
const on = (type, selector, handle) =>
  document.addEventListener(type, (event) => event.target.closest?.(selector) && handle(event.target.closest(selector), event));

// Show only the fields and choices that go with the chosen task or model. The others are not sent.
function fit() {
  const fitting = $("#form option[data-fields]:checked")?.dataset.fields.split(" ");
  if (!fitting) return;
  for (const field of $$("#form [data-field]")) {
    const name = field.dataset.field;
    field.hidden = !fitting.includes(name);
    for (const control of $$("input, select, textarea", field)) control.disabled = field.hidden;
    if (!fitting.some((word) => word.startsWith(`${name}=`))) continue;
    for (const option of $$("option", field)) {
      option.hidden = Boolean(option.value) && !fitting.includes(`${name}=${option.value}`);
    }
  }
  for (const section of $$("#form section")) section.hidden = !$("[data-field]:not([hidden])", section);
}
on("change", "#task, #model", fit);
addEventListener("pageshow", () => {
  fit();
  delete $("#form")?.dataset.sending;
});

// Where only one file can count, a new one visibly takes the place of the kept one.
on("input", "[data-single] :is(textarea, [type=file], select)", (control) => {
  if (control.value) for (const kept of $$("input[name$=_kept]", control.closest("[data-single]"))) kept.checked = false;
});

on("keydown", "#filter", (_, event) => event.key === "Enter" && event.preventDefault());
on("input", "#filter", async (filter) => {
  const query = filter.value;
  const { names } = await (await fetch(`${filter.dataset.url}?${new URLSearchParams({ q: query })}`)).json();
  if (query !== filter.value) return;
  for (const row of $$(".descriptor")) {
    row.hidden = !names.includes(row.dataset.name);
    row.style.order = query ? names.indexOf(row.dataset.name) : "";
  }
  const unseen = $$(".descriptor[hidden] [type=checkbox]:checked").length;
  const found = names.length ? `${names.length} found.` : "No descriptor goes by that name. Try fewer words.";
  $("#filtered").textContent = query && found + (unseen ? ` Also ticked: ${unseen} that this search hides.` : "");
});

on("input", ".descriptor", async (row) => {
  const settings = () => `${new URLSearchParams($$(".parameters [name]", row).map((each) => [each.name, each.value]))}`;
  const asked = settings();
  const { size } = await (await fetch(`${$("#filter").dataset.url}/${row.dataset.name}?${asked}`)).json();
  if (asked === settings()) $(".size", row).textContent = size;
});

function refuse(message) {
  $("#error")?.remove();
  const error = Object.assign(document.createElement("div"), { id: "error", className: "error", textContent: message });
  error.role = "alert";
  $("#form").before(error);
  scrollTo(0, 0);
}

function pastLimit(form) {
  const { bytes, pasted, files } = form.dataset;
  const chosen = $$("[type=file]:enabled", form).flatMap((field) => [...field.files]);
  if (chosen.length > files || chosen.reduce((total, file) => total + file.size, 0) > bytes) {
    return `The limit is ${bytes / 2 ** 20} MB in ${files} files. Upload a zip, or divide the files among several jobs.`;
  }
  if ($$("textarea", form).some((box) => box.value.length > pasted)) {
    return `The limit is ${pasted / 2 ** 20} MB of pasted text. Upload it as a file.`;
  }
}

// The server keeps nothing of a refused form, so the chosen files move over into the form that it sends back.
function showRefusal(text, status) {
  const page = new DOMParser().parseFromString(text, "text/html");
  if (!$("#form", page)) return refuse($(".lead", page)?.textContent ?? `The server refused the form (${status}).`);
  const fields = $$("[type=file]");
  $("#lost-files", page)?.remove();
  $("main").replaceWith($("main", page));
  for (const field of fields) {
    document.getElementById(field.id)?.replaceWith(field);
    if (field.files.length) field.closest("details")?.setAttribute("open", "");
  }
  fit();
  scrollTo(0, 0);
}

on("submit", "#form", async (form, event) => {
  event.preventDefault();
  if (form.dataset.sending) return;
  if (pastLimit(form)) return refuse(pastLimit(form));
  form.dataset.sending = "true";
  try {
    const response = await fetch(form.action, { method: "POST", body: new FormData(form, event.submitter) });
    if (response.ok) return location.assign(response.url);
    showRefusal(await response.text(), response.status);
  } catch {
    refuse("The form could not be sent: the server does not answer, or a chosen file has changed. Choose it again.");
  }
  delete form.dataset.sending;
});

on("submit", "[data-confirm]", (form, event) => confirm(form.dataset.confirm) || event.preventDefault());
