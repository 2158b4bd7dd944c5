// What was typed and not saved outlasts the page: it is kept for this tab, and put back when its form is next shown.
const forms = [...document.querySelectorAll('form[method="post"]')];
const loaded = new Map(forms.flatMap(fieldsOf).map((field) => [field, valueOf(field)]));
const settled = new WeakSet();

function fieldsOf(form) {
  return [...form.querySelectorAll('input:not([type="hidden"]), textarea, select')];
}

function valueOf(field) {
  return field.type === "checkbox" ? field.checked : field.value;
}

function keyOf(form) {
  const id = form.querySelector('[name="id"]')?.value;
  return `draft ${form.getAttribute("action")} ${id || form.dataset.draft || ""}`;
}

export function noticeWith(tone, text, label, act) {
  const notice = Object.assign(document.createElement("p"), { className: `notice ${tone}`, textContent: text });
  if (label) notice.append(Object.assign(document.createElement("button"), { type: "button", textContent: label, onclick: act }));
  return notice;
}

export function forgetDraft(form) {
  settled.add(form);
  sessionStorage.removeItem(keyOf(form));
}

function keep(form) {
  const typed = fieldsOf(form).filter((field) => valueOf(field) !== loaded.get(field));
  const draft = Object.fromEntries(typed.map((field) => [field.name, { value: valueOf(field), was: loaded.get(field) }]));
  if (typed.length) sessionStorage.setItem(keyOf(form), JSON.stringify(draft));
  else sessionStorage.removeItem(keyOf(form));
}

function restore(form) {
  const draft = JSON.parse(sessionStorage.getItem(keyOf(form)) ?? "{}");
  const fields = fieldsOf(form).filter((field) => field.name in draft && draft[field.name].value !== valueOf(field));
  if (!fields.length) return;
  let text = "What you typed here is not saved yet.";
  for (const field of fields) {
    const { value, was } = draft[field.name];
    if (was !== valueOf(field)) text += ` It would replace a change made meanwhile: “${valueOf(field)}”`;
    field[field.type === "checkbox" ? "checked" : "value"] = value;
    field.closest("details")?.setAttribute("open", "");
  }
  const discard = () => {
    forgetDraft(form);
    location.reload();
  };
  (form.closest(".columns") ?? form).before(noticeWith("warn draft", text, "Discard it", discard));
}

const withFields = forms.filter((form) => fieldsOf(form).length);
withFields.forEach(restore);
addEventListener("pagehide", () => withFields.filter((form) => !settled.has(form)).forEach(keep));
for (const link of document.querySelectorAll("[data-cancel]")) {
  link.addEventListener("click", () => forgetDraft(link.closest("form")));
}
